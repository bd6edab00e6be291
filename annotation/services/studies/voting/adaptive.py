"""Serves the match-ups that a study's verdict still needs. Call these with the study locked.

The study's focus is worked out from its votes every so often, and stored. It steers only which
pair is offered, so one that is a few votes old is never wrong, and an undo needs no repair.
"""

import json
from dataclasses import asdict, replace
from random import Random

from annotation.models.studies import Study
from annotation.services.studies.results import focus_now
from annotation.services.studies.voting.sql import first_row
from annotation.services.studies.voting.voters import Voter
from modeling.stats.adaptive import Focus, votes_between_looks

# As a count, because PostgreSQL may plan NOT EXISTS as a pass over all their votes.
NEW_TO_THEM = (
    "(SELECT COUNT(*) FROM annotation_vote WHERE annotator_id = %s AND pair_id = p.id) = 0"
)


def refocus(study: Study) -> Focus:
    focus = focus_now(study)
    # People who are asked for a number of votes, or for votes past a verdict, get any pair.
    if study.votes_per_person or not study.stop_early or study.was_resumed or not focus.contenders:
        focus = replace(focus, contenders=list(range(len(study.schemes))))
    study.focus = asdict(focus)
    study.next_look = study.revision + votes_between_looks(study.revision)
    study.save(update_fields=["focus", "next_look"])
    return focus


def pair_for(voter: Voter) -> int | None:
    """Of a drawn match-up, or else of any that the leader needs, or else of any contender's."""
    stored, schemes = first_row(
        "SELECT focus, schemes FROM annotation_study WHERE id = %s", voter.study_id
    )
    focus = Focus(**json.loads(stored))
    random = Random(f"{voter.seed} {voter.study_seed} {voter.position}")
    one, other, second_vote = focus.draw(len(json.loads(schemes)), random)
    return (
        (_least_voted(voter, one, [other], from_votes=1) if second_vote else None)
        or _least_voted(voter, one, [other])
        or _least_voted(voter, focus.leader, focus.rivals)
        or _next_in_turn(voter, focus.contenders)
    )


def _least_voted(voter: Voter, one: int, others: list[int], from_votes: int = 0) -> int | None:
    """A fresh pair tells more than another vote on an old one."""
    study = f"study_id = {voter.study_id:d}"
    sides = (
        f"{study} AND {own} = {one:d} AND {theirs} IN ({_listed(some)})"
        for own, theirs, some in (
            ("scheme_a", "scheme_b", [other for other in others if other > one]),
            ("scheme_b", "scheme_a", [other for other in others if other < one]),
        )
        if some
    )
    where = f"({' OR '.join(sides)}) AND taken >= {from_votes:d} AND taken < {voter.pair_limit:d}"
    return _first(voter, where, "taken, turn")


def _next_in_turn(voter: Voter, contenders: list[int]) -> int | None:
    listed = _listed(contenders)
    either = f"(scheme_a IN ({listed}) OR scheme_b IN ({listed}))"
    return _first(voter, f"study_id = {voter.study_id:d} AND filled = FALSE AND {either}", "turn")


def _first(voter: Voter, where: str, order: str) -> int | None:
    statement = f"SELECT id FROM annotation_pair p WHERE {where} AND {NEW_TO_THEM}"
    row = first_row(f"{statement} ORDER BY {order} LIMIT 1", voter.pk)
    return row[0] if row else None


def _listed(schemes: list[int]) -> str:
    return ", ".join(f"{one:d}" for one in schemes)
