"""The annotator's pages.

Templates here get plain values and no model, so none can reach a scheme, score or study name.
"""

import sys
from dataclasses import asdict
from datetime import timedelta
from itertools import takewhile
from typing import Annotated, Any, Literal

import msgspec
from django import forms
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBadRequest, QueryDict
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
from annotation.services.studies.voting.voters import Identity, Voter, identify, most_shown
from annotation.views.accounts.signing_in import too_many_attempts
from modeling.common.errors import InputError
from modeling.stats.conduct import minutes_for

_COOKIE = "annotator"
_COOKIE_LIFETIME = timedelta(days=365)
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


def _text(most: int) -> msgspec.Meta:
    return msgspec.Meta(max_length=most, pattern=r"\A[^\0]*\Z")  # PostgreSQL refuses a null


class Answer(msgspec.Struct):
    """Not a Form, which takes longer to check a vote than the database takes to store it."""

    position: Annotated[int, msgspec.Meta(ge=1, le=2**31 - 1)]
    answer: Literal["first", "second", "undecided", "undo", "leave", "save"]
    ticket: Annotated[str, _text(32)] = ""
    stamp: Annotated[str, _text(50)] = ""
    seconds: Annotated[float, msgspec.Meta(ge=0, le=sys.float_info.max)] | None = None
    reason: Annotated[str, _text(1000)] = ""
    # A browser counts a line break as one character, and sends two.
    comment: Annotated[str, _text(2 * Vote.MOST_COMMENT)] = ""


def _read_answer(form: QueryDict) -> dict[str, Any]:
    filled = {name: text for name, values in form.lists() if (text := values[-1].strip())}
    given = msgspec.structs.asdict(msgspec.convert(filled, Answer, strict=False))
    if given["answer"] == "save":  # of a page that has a row of choices for each question
        rows = (filled.get(f"answer-{number}") for number in range(1, Study.MOST_QUESTIONS + 1))
        answers = list(takewhile(bool, rows))
        if not answers or not set(answers) <= set(Vote.Answer.values):
            raise msgspec.ValidationError("Answer every question.")
        given["answer"], *given["more_answers"] = answers
    return given


def is_from_the_script(request: HttpRequest) -> bool:
    """It wants only the part of the page that changes."""
    return "HTTP_X_PARTIAL" in request.META


def _person(request: HttpRequest, token: str) -> Identity | None:
    """`token` is an annotator's own, or that of the link by which this browser joined."""
    # A participant id outranks the cookie, as two participants may share a computer.
    person = None if "PROLIFIC_PID" in request.GET else identify(request.COOKIES.get(_COOKIE, ""))
    return person if person and person.invitation_token == token else identify(token)


def _next_screen(person: Identity) -> Screen:
    try:
        return next_screen(person)
    except ConflictError:  # the study has been deleted
        raise Http404 from None


def _screen_context(screen: Screen, token: str, notice: str) -> dict[str, Any]:
    voter, ballot = screen.voter, screen.ballot
    parts = ballot and parts_about(ballot.context, ballot.first, ballot.second)
    unknown_total = voter.pooled and not voter.votes_per_person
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
        "total": "" if unknown_total or _is_open_ended(voter) else f"{voter.total:,}",
    }


def _minutes_for(pairs: int, design: Study | Voter) -> int:
    return minutes_for(pairs, design.mean_length, 1 + len(lines_of(design.more_questions)))


def _is_open_ended(design: Study | Voter) -> bool:
    """Nobody is expected to get through all the pairs, so their number would only put them off."""
    return not design.votes_per_person and _minutes_for(most_shown(design), design) > _LONG_SITTING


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
    person = _person(request, token)
    if person and request.method == "POST":
        return redirect("vote", token)  # a second press of Start
    if person:
        return _voting_page(request, _next_screen(person), token)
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
        "minutes": _minutes_for(total, study),
        "open_ended": _is_open_ended(study),
        "minutes_for_ten": _minutes_for(10, study),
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
    person = _person(request, token)
    if person is None:
        return redirect(_invitation(token).path)
    try:
        given = _read_answer(request.POST)
    except msgspec.ValidationError as error:
        return HttpResponseBadRequest(str(error), "text/plain")
    notice, stamp = "", given.pop("stamp")
    try:
        if given["answer"] == "undo":  # of the answer before this pair
            remarks = {name: given[name] for name in ("reason", "comment")}
            screen = undo_vote(person, position=given["position"] - 1, stamp=stamp, **remarks)
        elif given["answer"] == "leave":
            screen = leave_study(person)
        else:
            screen = cast_vote(person, **given)
    except InputError as error:  # such as a question left unanswered
        screen, notice = _next_screen(person), str(error)

    if is_from_the_script(request):
        return render(None, "studies/voting/_screen.html", _screen_context(screen, token, notice))
    if notice or screen.feedback:
        return _voting_page(request, screen, token, notice)
    return redirect("vote", token)
