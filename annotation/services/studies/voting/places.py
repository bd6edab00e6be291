"""The places under a link's cap. Call what changes them with the study locked.

A person keeps a place while they vote, and for good once they complete. As with a pair, the place
of someone who has gone quiet passes on only when another person needs it.
"""

from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from annotation.models.studies import Annotator, Invitation, Study, StudyEvent
from annotation.services.studies.voting.endings import Ending, Outcome, end_people
from annotation.services.studies.voting.voters import Voter


def _holders(invitation: Invitation) -> QuerySet[Annotator]:
    # A platform sends a replacement for someone who failed the checks.
    kept = ["", Outcome.COMPLETED, *([] if invitation.crowd else [Outcome.FAILED_CHECKS])]
    return invitation.annotators.filter(joined_by_link=True, excluded=False, outcome__in=kept)


def _gone_quiet(study: Study) -> Q:
    """Time in which nobody could vote is held against nobody."""
    since = timezone.now() - timedelta(minutes=study.lease_minutes)
    resumed = study.events.filter(action=StudyEvent.Action.OPENED)[1:]
    if study.status != Study.Status.OPEN or any(event.created_at > since for event in resumed):
        return Q(pk__in=[])
    return Q(ending="") & (Q(active_at__lte=since.timestamp()) | Q(active_at=None))


def places_in_use(invitation: Invitation) -> int:
    return _holders(invitation).exclude(_gone_quiet(invitation.study)).count()


def is_full(invitation: Invitation) -> bool:
    return invitation.cap is not None and places_in_use(invitation) >= invitation.cap


def _shortfall(invitation: Invitation) -> int:
    """How many must give up their places before one more person fits."""
    return (
        0 if invitation.cap is None else max(_holders(invitation).count() + 1 - invitation.cap, 0)
    )


def make_room(invitation: Invitation) -> None:
    """For one more person on a link that is not full. Whoever was quiet longest times out."""
    if shortfall := _shortfall(invitation):
        quiet = _holders(invitation).filter(_gone_quiet(invitation.study)).order_by("active_at")
        longest = list(quiet.values_list("pk", flat=True)[:shortfall])
        end_people(Annotator.objects.filter(pk__in=longest), Ending.TIMED_OUT, invitation.study)


def _link_to_rejoin(voter: Voter) -> Invitation | None:
    """None if they need no place, or still have theirs."""
    person = Annotator.objects.filter(pk=voter.pk, joined_by_link=True)
    link = Invitation.objects.filter(pk__in=person.values("invitation")).first()
    return link if link and not _holders(link).filter(pk=voter.pk).exists() else None


def may_return(voter: Voter, *, displacing: bool = True) -> bool:
    """Whether someone whose voting has ended can have a place again."""
    link = _link_to_rejoin(voter)
    return not link or not (is_full(link) if displacing else _shortfall(link))


def returned(voter: Voter) -> Voter:
    if not voter.ending:
        return voter
    if link := _link_to_rejoin(voter):
        make_room(link)
    Annotator.objects.filter(pk=voter.pk).update(ending="", outcome="", ended_at=None)
    return voter._replace(ending="", outcome="")


def end_everyone(study: Study) -> None:
    """Call just before the study stops or closes."""
    end_people(study.annotators.filter(_gone_quiet(study)), Ending.TIMED_OUT, study)
    end_people(study.annotators.all(), Ending.CLOSED, study)
