"""The annotator's pages.

Templates here get plain values and no model, so none can reach a scheme, score or study name.
"""

from dataclasses import asdict
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from annotation.models import Annotator, Invitation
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
from annotation.services.studies.voting.screens import Screen
from annotation.services.studies.voting.seats import Seat, find_seat, lines_of, most_shown
from annotation.views.accounts.signing_in import too_many_attempts
from annotation.views.studies.voting_forms import LEAVE, UNDO, HandOffForm, JoinForm, read_answer
from modeling.stats.conduct import minutes_for

_COOKIE = "annotator"
_COOKIE_LIFETIME = timedelta(days=365)


def _seat(request: HttpRequest, token: str) -> Seat | None:
    """`token` is an annotator's own, or that of the link by which this browser joined."""
    # A participant id outranks the cookie, as two participants may share a computer.
    seat = None if "PROLIFIC_PID" in request.GET else find_seat(request.COOKIES.get(_COOKIE, ""))
    if not seat or seat.invitation_token != token:
        seat = find_seat(token)
    return seat if seat and not seat.simulated else None


def _screen_context(screen: Screen, token: str, notice: str) -> dict[str, Any]:
    seat = screen.seat
    return {
        "state": screen.state.value,
        "ballot": screen.ballot,
        "feedback": screen.feedback,
        "seat": seat,
        "token": token,  # the one that they came with, so that a page gives away no other link
        "receipt": receipt_of(seat),
        "notice": notice,
        "reasons": lines_of(seat.reasons),
        "done": f"{seat.answer_count:,}",
        # When pairs are shared out with no limit for each person, nobody knows their total.
        "total": f"{seat.total:,}" if seat.votes_per_person or not seat.votes_per_pair else "",
    }


def _booth(request: HttpRequest, screen: Screen, token: str, notice: str = "") -> HttpResponse:
    seat = screen.seat
    context = _screen_context(screen, token, notice) | {
        "question": seat.question,
        "instructions": lines_of(seat.instructions),
        "personal_link": settings.SAMR_ADDRESS.link(reverse("vote", args=[seat.token])),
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
        Invitation.objects.select_related("study__run__dataset").defer("study__run__stop_words"),
        token=token,
        study__simulated=False,
        study__run__dataset__published=True,
    )


@login_not_required
@never_cache
def vote(request: HttpRequest, token: str) -> HttpResponse:
    seat = _seat(request, token)
    if seat and request.method == "POST":
        return redirect("vote", token)  # a second press of Start
    if seat:
        return _booth(request, next_screen(seat), token)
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
        "at_most": bool(study.votes_per_pair or study.stop_early),
        "minutes": minutes_for(total, study.mean_length),
        "invented": study.run.dataset.invented,
    }
    return render(request, "studies/voting/start.html", context)


@login_not_required
@never_cache
@require_safe
def resume(request: HttpRequest, token: str, personal_token: str) -> HttpResponse:
    """The personal links that 0.1.0 and 0.2.0 gave out."""
    return redirect(get_object_or_404(_invitation(token).annotators, token=personal_token).path)


@login_not_required
@never_cache
@require_POST
def answer(request: HttpRequest, token: str) -> HttpResponse:
    seat = _seat(request, token)
    if seat is None:
        return redirect(_invitation(token).path)
    try:
        given = read_answer(request.POST)
    except ValidationError as error:
        return HttpResponseBadRequest(error.messages[0], "text/plain")
    notice, stamp = "", given.pop("stamp")
    try:
        if given["answer"] == UNDO:  # of the answer before this pair
            remarks = {name: given[name] for name in ("reason", "comment")}
            screen = undo_vote(seat, position=given["position"] - 1, stamp=stamp, **remarks)
        elif given["answer"] == LEAVE:
            screen = leave_study(seat)
        else:
            screen = cast_vote(seat, **given)
    except ConflictError as error:
        if _seat(request, token) is None:
            raise Http404 from None  # deleted meanwhile
        screen, notice = next_screen(seat), str(error)

    if request.headers.get("X-Partial"):
        return render(None, "studies/voting/_screen.html", _screen_context(screen, token, notice))
    if notice or screen.feedback:
        return _booth(request, screen, token, notice)
    return redirect("vote", token)
