"""How each annotator behaves, and leaving someone out of the results."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from django.db.models import Avg, Count, Q
from django.db.models.functions import Least

from annotation.models.studies import Annotator, Check, CheckAnswer, Study, StudyEvent, Vote
from annotation.services.studies.voting import adaptive, places, pool
from annotation.services.studies.voting.endings import Ending, ended
from annotation.services.studies.voting.sql import study_locked
from annotation.services.studies.voting.voters import Voter, voter_of
from modeling.common.batches import batched
from modeling.stats.conduct import LONGEST_COUNTED_SECONDS, Conduct

_PEOPLE_A_QUERY = 1000


def with_conduct(annotators: Iterable[Annotator]) -> Iterator[Annotator]:
    """Each with `conduct` set."""
    for some in batched(annotators, _PEOPLE_A_QUERY):
        figures: dict[int, dict[str, Any]] = defaultdict(dict)
        for row in _counts(some):
            figures[row.pop("annotator")].update(row)
        for annotator in some:
            annotator.conduct = Conduct(**figures[annotator.pk])
            yield annotator


def _counts(annotators: list[Annotator]) -> Iterator[Any]:
    votes = Vote.objects.filter(annotator__in=annotators).order_by().values("annotator")
    yield from votes.annotate(
        votes=Count("*"),
        first=Count("pk", filter=Q(answer=Vote.Answer.FIRST)),
        second=Count("pk", filter=Q(answer=Vote.Answer.SECOND)),
        rushed_votes=Count("pk", filter=Q(rushed=True)),
        mean_seconds=Avg(Least("seconds", LONGEST_COUNTED_SECONDS), filter=~Q(seconds=None)),
    )
    checks = CheckAnswer.objects.filter(annotator__in=annotators, asked__kind=Check.Kind.ATTENTION)
    yield from checks.values("annotator").annotate(
        checks=Count("*"), failed_checks=Count("pk", filter=Q(passed=False))
    )


def set_excluded(annotator: Annotator, excluded: bool, *, note: str = "", by: str = "") -> None:
    """Their votes stay, but leave the statistics and give up their places to other people."""
    with study_locked(annotator.study_id, revising=True):
        if Annotator.objects.filter(pk=annotator.pk, excluded=not excluded).update(
            excluded=excluded
        ):
            action = StudyEvent.Action.EXCLUDED if excluded else StudyEvent.Action.REINSTATED
            annotator.events.create(study_id=annotator.study_id, action=action, note=note, by=by)
            (_step_aside if excluded else _step_back_in)(voter_of(annotator))
            if study := Study.objects.filter(pk=annotator.study_id, adaptive=True).first():
                adaptive.refocus(study)
        annotator.refresh_from_db()


def _step_aside(voter: Voter) -> None:
    ended(voter, Ending.REMOVED)
    if voter.pooled:
        pool.free_places(voter, voter.pair_limit)


def _step_back_in(voter: Voter) -> None:
    if voter.pooled:
        pool.retake_places(voter, voter.pair_limit)
    running = voter.status in (Study.Status.OPEN, Study.Status.PAUSED)
    removed = voter.ending == Ending.REMOVED and not voter.dismissed
    if running and removed and places.may_return(voter, displacing=False):
        places.returned(voter)
