"""The annotator's pages.

Templates here get plain values and no model, so none can reach a scheme, score or study name.
"""

from collections.abc import Mapping
from dataclasses import asdict
from datetime import timedelta
from itertools import takewhile
from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import cache_control, never_cache
from django.views.decorators.http import require_POST, require_safe

from annotation.models.studies import Annotator, Invitation, Study, Vote
from annotation.models.studies.studies import lines_of
from annotation.services.accounts.throttles import Joins, TooManyAttemptsError, network_of
from annotation.services.errors import ConflictError
from annotation.services.studies.voting import (
    cast_vote,
    join_by_invitation,
    leave_study,
    next_screen,
    undo_vote,
)
from annotation.services.studies.voting.endings import receipt_of
from annotation.services.studies.voting.joining import (
    HandOff,
    Refusal,
    refusal_of,
    returning_annotator,
)
from annotation.services.studies.voting.screens import Screen, parts_about
from annotation.services.studies.voting.voters import Voter, find_voter, most_shown
from annotation.views.accounts.signing_in import too_many_attempts
from modeling.common.errors import InputError
from modeling.stats.conduct import minutes_for

_COOKIE = "annotator"
_COOKIE_LIFETIME = timedelta(days=365)
UNDO, LEAVE, SAVE = "undo", "leave", "save"
# As a dict, since a template finds an attribute only after an exception, on every vote.
_SHOWN_OF_A_VOTER = (
    *("token", "stamp", "position", "total", "answer_count", "vote_count", "practice_count"),
    *("may_answer", "ending", "outcome", "paid", "participant_id", "lease_minutes", "invented"),
    *("question", "more_questions", "questions", "noun", "markdown", "ask_comment"),
)
_LONG_PAIR = 700  # characters
_LONG_SITTING = 120  # minutes


class JoinForm(forms.Form):
    name = forms.CharField(
        label="Your name (optional)",
        max_length=60,
        required=False,
        help_text="Only the organiser sees it.",
        widget=forms.TextInput({"autocomplete": "name"}),
    )
    consented = forms.BooleanField(
        label="I have read this, and agree to take part.",
        error_messages={"required": "Agree to take part before you start."},
    )

    def __init__(self, data: Any, *, ask_name: bool, ask_consent: bool) -> None:
        super().__init__(data)
        if not ask_name:
            del self.fields["name"]
        if not ask_consent:
            del self.fields["consented"]


def _platform_id() -> forms.RegexField:
    # A placeholder that the platform did not fill in would make everyone the same person.
    # ASCII alone, as the databases differ on the case of other letters.
    return forms.RegexField(r"(?a)\A[\w.@+-]+\Z", max_length=100, required=False, strip=True)


class HandOffForm(forms.Form):
    PROLIFIC_PID = _platform_id()
    STUDY_ID = _platform_id()
    SESSION_ID = _platform_id()

    def clean(self) -> None:
        if self.fields.keys() & self.data.keys() and not self.cleaned_data.get("PROLIFIC_PID"):
            raise ValidationError("The platform sent no participant id.")

    def hand_off(self) -> HandOff:
        return HandOff(*(self.cleaned_data[name] for name in self.fields))


_ANSWER_FIELDS: Mapping[str, forms.Field] = {
    "position": forms.IntegerField(min_value=1, max_value=2**31 - 1),
    "answer": forms.ChoiceField(
        choices=[(name, name) for name in (*Vote.Answer.values, UNDO, LEAVE, SAVE)]
    ),
    "ticket": forms.CharField(max_length=32, required=False),
    "stamp": forms.CharField(max_length=50, required=False),
    "seconds": forms.FloatField(min_value=0, required=False),
    "reason": forms.CharField(max_length=1000, required=False),
    # A browser counts a line break as one character, and sends two.
    "comment": forms.CharField(max_length=2 * Vote.MOST_COMMENT, required=False),
}


def read_answer(data: Mapping[str, Any]) -> dict[str, Any]:
    """A Form would copy its fields for each vote, which takes as long as storing the vote."""
    given = {}
    for name, field in _ANSWER_FIELDS.items():
        try:
            given[name] = field.clean(data.get(name))
        except ValidationError as error:
            raise ValidationError(f"{name}: {error.messages[0]}") from None
    if given["answer"] == SAVE:  # of a page that has a row of choices for each question
        rows = (data.get(f"answer-{number}") for number in range(1, Study.MOST_QUESTIONS + 1))
        answers = list(takewhile(bool, rows))
        if not answers or not set(answers) <= set(Vote.Answer.values):
            raise ValidationError("Answer every question.")
        given["answer"], *given["more_answers"] = answers
    return given


def _voter(request: HttpRequest, token: str) -> Voter | None:
    """`token` is an annotator's own, or that of the link by which this browser joined."""
    # A participant id outranks the cookie, as two participants may share a computer.
    voter = None if "PROLIFIC_PID" in request.GET else find_voter(request.COOKIES.get(_COOKIE, ""))
    if not voter or voter.invitation_token != token:
        voter = find_voter(token)
    return voter if voter and not voter.simulated else None


def _screen_context(screen: Screen, token: str, notice: str) -> dict[str, Any]:
    voter, ballot = screen.voter, screen.ballot
    parts = ballot and parts_about(ballot.context, ballot.first, ballot.second)
    return {
        "state": screen.state.value,
        "ballot": ballot and vars(ballot),
        "quotes": parts and [part.splitlines() for part in parts],  # shown on each side's card
        "long": voter.mean_length > _LONG_PAIR,  # by study, so that the buttons keep their place
        "feedback": screen.feedback,
        "expected": screen.feedback and screen.feedback.expected,
        "voter": {name: getattr(voter, name) for name in _SHOWN_OF_A_VOTER},
        "token": token,  # the one that they came with, so that a page gives away no other link
        "receipt": receipt_of(voter),
        "notice": notice,
        "reasons": lines_of(voter.reasons),
        "done": f"{voter.answer_count:,}",
        # When pairs are shared out with no limit for each person, nobody knows their total.
        "total": f"{voter.total:,}" if voter.votes_per_person or not voter.pooled else "",
    }


def _voting_page(
    request: HttpRequest, screen: Screen, token: str, notice: str = ""
) -> HttpResponse:
    voter = screen.voter
    context = _screen_context(screen, token, notice) | {
        "question": voter.question,
        "instructions": lines_of(voter.instructions),
        "personal_link": settings.SAMR_ADDRESS.link(reverse("vote", args=[voter.token])),
    }
    return render(request, "studies/voting/vote.html", context)


def _remembered(annotator: Annotator) -> HttpResponse:
    path = annotator.invitation.path
    # A participant's address goes on naming them, in whichever browser it is opened.
    response = redirect(annotator.path if annotator.participant_id else path)
    response.set_cookie(
        _COOKIE,
        annotator.token,
        max_age=_COOKIE_LIFETIME,
        path=path,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


def _invitation(token: str) -> Invitation:
    return get_object_or_404(
        Invitation.objects.select_related("study"),
        token=token,
        study__simulated=False,
        study__published=True,
    )


@login_not_required
@never_cache
def vote(request: HttpRequest, token: str) -> HttpResponse:
    voter = _voter(request, token)
    if voter and request.method == "POST":
        return redirect("vote", token)  # a second press of Start
    if voter:
        return _voting_page(request, next_screen(voter), token)
    invitation, ids = _invitation(token), HandOffForm(request.GET)
    if not ids.is_valid():
        return render(request, "studies/voting/broken_link.html", status=400)
    if annotator := returning_annotator(invitation, ids.hand_off()):
        return _remembered(annotator)
    return _start(request, invitation, ids.hand_off())


def _start(request: HttpRequest, invitation: Invitation, hand_off: HandOff) -> HttpResponse:
    study, refusal = invitation.study, refusal_of(invitation, hand_off)
    if refusal == Refusal.NO_ID:
        return render(request, "studies/voting/broken_link.html", status=400)
    form = JoinForm(
        request.POST if request.method == "POST" else None,
        ask_name=not (invitation.personal or any(asdict(hand_off).values())),
        ask_consent=bool(study.consent),
    )
    if not refusal and form.is_valid():
        try:
            Joins(network_of(request.META["REMOTE_ADDR"]), invitation.pk).count()
            return _remembered(join_by_invitation(invitation, hand_off, **form.cleaned_data))
        except TooManyAttemptsError as error:
            return too_many_attempts(request, error)
        except ConflictError:
            return redirect(request.get_full_path())  # which says why not
    total = most_shown(study)
    minutes = minutes_for(total, study.mean_length, len(study.questions))
    context = {
        "form": form,
        "refusal": refusal,
        "from_platform": bool(hand_off.participant_id),
        "question": study.question,
        "instructions": lines_of(study.instructions),
        "consent": study.consent,
        "total": total,
        "practice_count": study.practice_count,
        "at_most": bool(study.votes_per_pair or study.stop_early or study.is_adaptive),
        "minutes": minutes,
        "open_ended": minutes > _LONG_SITTING and not study.votes_per_person,
        "minutes_for_ten": minutes_for(10, study.mean_length, len(study.questions)),
        "more_questions": study.questions[1:],
        "noun": study.noun,
        "invented": study.invented,
    }
    return render(request, "studies/voting/start.html", context)


@login_not_required
@never_cache
@require_safe
def resume(request: HttpRequest, token: str, personal_token: str) -> HttpResponse:
    """The personal links that 0.1.0 and 0.2.0 gave out."""
    return redirect(get_object_or_404(_invitation(token).annotators, token=personal_token).path)


@login_not_required
@cache_control(no_store=True)
@require_POST
def answer(request: HttpRequest, token: str) -> HttpResponse:
    voter = _voter(request, token)
    if voter is None:
        return redirect(_invitation(token).path)
    try:
        given = read_answer(request.POST)
    except ValidationError as error:
        return HttpResponseBadRequest(error.messages[0], "text/plain")
    notice, stamp = "", given.pop("stamp")
    try:
        if given["answer"] == UNDO:  # of the answer before this pair
            remarks = {name: given[name] for name in ("reason", "comment")}
            screen = undo_vote(voter, position=given["position"] - 1, stamp=stamp, **remarks)
        elif given["answer"] == LEAVE:
            screen = leave_study(voter)
        else:
            screen = cast_vote(voter, **given)
    except InputError as error:  # such as a question left unanswered
        if _voter(request, token) is None:
            raise Http404 from None  # deleted meanwhile
        screen, notice = next_screen(voter), str(error)

    if request.headers.get("X-Partial"):
        return render(None, "studies/voting/_screen.html", _screen_context(screen, token, notice))
    if notice or screen.feedback:
        return _voting_page(request, screen, token, notice)
    return redirect("vote", token)
