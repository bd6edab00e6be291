"""Shares out pairs that have a limit or are served adaptively. Call these with the study locked.

Taking a pair uses up one of its places, as a hold and then as a vote. Only an exclusion gives
places back: a lapsed hold passes straight to whoever finds the pool empty. So the limit is exact,
and a late vote counts unless someone had to be given its place.
"""

import time

from django.db.models import F, Q, QuerySet

from annotation.models.studies import Annotator, Hold, Pair, Vote
from annotation.services.studies.voting import adaptive
from annotation.services.studies.voting.sql import execute, first_row
from annotation.services.studies.voting.voters import Voter


def _until(voter: Voter) -> float:
    return time.time() + 60 * voter.lease_minutes


def held_pair(voter: Voter) -> int | None:
    """The newest hold, as after an undo they have two."""
    statement = "SELECT pair_id FROM annotation_hold WHERE annotator_id = %s ORDER BY id DESC"
    row = first_row(statement, voter.pk)
    return row[0] if row else None


def hold(voter: Voter, pair_id: int) -> None:
    statement = "INSERT INTO annotation_hold (annotator_id, pair_id, until) VALUES (%s, %s, %s)"
    execute(statement, voter.pk, pair_id, _until(voter))


def drop_hold(voter: Voter, pair_id: int) -> None:
    """For when a vote takes over its place."""
    statement = "DELETE FROM annotation_hold WHERE annotator_id = %s AND pair_id = %s"
    execute(statement, voter.pk, pair_id)


def take_pair(voter: Voter) -> int | None:
    if pair_id := held_pair(voter):
        statement = "UPDATE annotation_hold SET until = %s WHERE annotator_id = %s AND pair_id = %s"
        execute(statement, _until(voter), voter.pk, pair_id)
    elif pair_id := _take_fresh(voter) or _take_lapsed(voter):
        hold(voter, pair_id)
    return pair_id


def _take_fresh(voter: Voter) -> int | None:
    pair_id = adaptive.pair_for(voter) if voter.adaptive else _next_in_turn(voter)
    if pair_id:
        statement = (
            "UPDATE annotation_pair SET taken = taken + 1, filled = taken + 1 >= %s WHERE id = %s"
        )
        execute(statement, voter.pair_limit, pair_id)
    return pair_id


def _next_in_turn(voter: Voter) -> int | None:
    row = first_row(
        "SELECT id, turn FROM annotation_pair p WHERE study_id = %s AND filled = FALSE "
        f"AND turn >= %s AND {adaptive.NEW_TO_THEM} ORDER BY turn LIMIT 1",
        *(voter.study_id, voter.next_turn, voter.pk),
    )
    if row is None:
        return None
    pair_id, turn = row
    execute("UPDATE annotation_annotator SET next_turn = %s WHERE id = %s", turn + 1, voter.pk)
    return int(pair_id)


def _take_lapsed(voter: Voter) -> int | None:
    lapsed = others_holds(voter).filter(until__lte=time.time()).order_by("until").first()
    if lapsed is None:
        return None
    lapsed.delete()
    return lapsed.pair_id


def others_holds(voter: Voter) -> QuerySet[Hold]:
    """Those that could still pass to this annotator, who has none."""
    if not voter.votes_per_pair:  # a hold keeps nobody from its pair
        return Hold.objects.none()
    voted = Vote.objects.filter(annotator=voter.pk).values("pair")
    return Hold.objects.filter(annotator__study=voter.study_id).exclude(pair__in=voted)


def _count_places(pairs: QuerySet[Pair], change: int, limit: int) -> None:
    pairs.update(taken=F("taken") + change, filled=Q(taken__gte=limit - change))


def _voted_pairs(voter: Voter) -> QuerySet[Pair]:
    return Pair.objects.filter(pk__in=Vote.objects.filter(annotator=voter.pk).values("pair"))


def free_places(voter: Voter, limit: int) -> None:
    """Of an excluded person's votes. Everyone then looks through the pairs again."""
    _count_places(_voted_pairs(voter), -1, limit)
    Annotator.objects.filter(study=voter.study_id).update(next_turn=0)


def retake_places(voter: Voter, limit: int) -> None:
    """For a reinstated person's votes. Where others have voted instead, see Vote.surplus."""
    _count_places(_voted_pairs(voter), 1, limit)
    needless = Hold.objects.filter(pair__in=_voted_pairs(voter).filter(taken__gt=limit))
    for pair, newest in dict(needless.order_by("pk").values_list("pair", "pk")).items():
        Hold.objects.filter(pk=newest).delete()
        _count_places(Pair.objects.filter(pk=pair), -1, limit)
