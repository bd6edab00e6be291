"""How each person's voting ended, and what they take back to a crowd platform."""

from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

from django.db.models import Case, Count, QuerySet, Value, When
from django.utils import timezone

from annotation.models.studies import Annotator, Check, CheckAnswer, Hold, Study
from annotation.services.studies.voting.voters import Voter, most_shown, voter_of
from modeling.common.errors import InputError
from modeling.stats.conduct import minutes_for

Ending = Annotator.Ending
Outcome = Annotator.Outcome

# Prolific lets one failed attention check count against someone only in a shorter study.
_MINUTES_FOR_A_SECOND_CHANCE = 5
_CODE_PARAMETER = "cc"  # of Prolific's completion URL


class Receipt(NamedTuple):
    code: str = ""
    url: str = ""


def failures_to_fail(design: Study | Voter) -> int:
    minutes = minutes_for(most_shown(design), design.mean_length, len(design.questions))
    return 1 if minutes < _MINUTES_FOR_A_SECOND_CHANCE else 2


def end_people(people: QuerySet[Annotator], ending: Ending, design: Study | Voter) -> None:
    """Those of them who are still voting. Call with the study locked."""
    people = people.filter(ending="")
    Hold.objects.filter(annotator__in=people).update(until=0)
    failures = CheckAnswer.objects.filter(
        annotator__in=people, asked__kind=Check.Kind.ATTENTION, passed=False
    )
    counts = failures.values("annotator").annotate(count=Count("*"))
    failed = counts.filter(count__gte=failures_to_fail(design)).values("annotator")
    # With no number of votes asked of each person, running out of pairs is the usual end.
    whole = ending == Ending.DONE or (ending == Ending.NO_PAIRS and not design.votes_per_person)
    outcome = Case(
        When(pk__in=failed, then=Value(Outcome.FAILED_CHECKS)),
        When(vote_count=0, then=Value(Outcome.NO_VOTES)),
        default=Value(Outcome.COMPLETED if whole else Outcome.CUT_SHORT),
    )
    people.update(ending=ending, outcome=outcome, ended_at=timezone.now())


def ended(voter: Voter, ending: Ending) -> Voter:
    if voter.ending:
        return voter
    end_people(Annotator.objects.filter(pk=voter.pk), ending, voter)
    return voter_of(voter)


def receipt_of(voter: Voter) -> Receipt:
    """Nothing for someone who is still voting, or who ended with no votes."""
    if voter.outcome == Outcome.COMPLETED:
        return Receipt(voter.completion_code, voter.completion_url)
    if not voter.paid or voter.outcome in ("", Outcome.NO_VOTES):
        return Receipt()
    code = voter.cut_short_code if voter.outcome == Outcome.CUT_SHORT else voter.failed_checks_code
    address = urlsplit(voter.completion_url)
    query = dict(parse_qsl(address.query))
    # Any other address would itself say that the work was completed.
    if _CODE_PARAMETER not in query:
        return Receipt(code)
    return Receipt(
        code, address._replace(query=urlencode(query | {_CODE_PARAMETER: code})).geturl()
    )


def check_codes(study: Study) -> None:
    in_address = dict(parse_qsl(urlsplit(study.completion_url).query)).get(_CODE_PARAMETER, "")
    others = {study.failed_checks_code.casefold(), study.cut_short_code.casefold()}
    if len(others - {study.completion_code.casefold(), in_address.casefold()}) < 2:
        raise InputError(
            "Completed work, failed checks and work cut short each need their own code."
        )
