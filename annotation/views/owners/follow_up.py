"""Marking findings handled, answering, and unsubscribing.

An owner has no account. The token in the path is all the proof, and no other site can know it, so
those forms need neither a cookie nor a CSRF token. Each sets a value, and is safe to repeat.
"""

from collections.abc import Callable, Sequence
from functools import wraps
from itertools import accumulate

import numpy as np
from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.core import signing
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from annotation.models import Dataset, HandledMark, OwnerAnswer, OwnerLink, Recipient, Venue
from annotation.models.owners.follow_up import MOST_NOTE_CHARACTERS
from annotation.services.accounts.throttles import Replies, TooManyAttemptsError
from annotation.services.errors import ConflictError
from annotation.services.owners.follow_up import (
    SUBJECTS,
    keys_at,
    mark_handled,
    marked_reviews,
    markings,
    reopen,
    set_answer,
    undo_marking,
)
from annotation.services.owners.group import mark_backlog
from annotation.services.owners.links import set_subscribed
from annotation.views.accounts.signing_in import too_many_attempts
from annotation.views.common.paging import page_of
from modeling.common.errors import InputError
from modeling.common.phrasing import counted

_SALT = "finding"
_PAGE_SIZE = 30
_LABELS = {"theme": "New theme", "stars": "Stars moved"} | {
    HandledMark.subject_of(kind, subject): label
    for kind, labels in SUBJECTS.items()
    for subject, label in labels.items()
}
_FALSE_ALARM = "False alarm."
_OUTDATED = "The reviews have changed since this page was opened. Go back and reload it."


def finding_ticket(subject: str, reviews: Sequence[int]) -> str:
    """Names a finding as it was shown, so that a review that arrives meanwhile stays open.

    It is signed, so only real findings can be marked. The gaps between keys compress well.
    """
    gaps = np.diff(sorted(reviews), prepend=0).tolist()
    return signing.Signer(salt=_SALT).sign_object([subject, gaps], compress=True)


def _mark(request: HttpRequest, venue: Venue, account: str) -> None:
    try:
        subject, gaps = signing.Signer(salt=_SALT).unsign_object(request.POST.get("finding", ""))
    except signing.BadSignature:
        raise InputError(_OUTDATED) from None
    if not (keys := keys_at(venue, "pk", accumulate(gaps))):
        raise InputError(_OUTDATED)
    if "reopen" in request.POST:
        reopen(venue.dataset, subject, keys)
        return
    note = request.POST.get("note", "")
    if "false_alarm" in request.POST:
        note = f"{_FALSE_ALARM} {note}"[:MOST_NOTE_CHARACTERS]
    mark_handled(venue.dataset, subject, keys, note=note, account=account)


def _refusal(request: HttpRequest, reason: object, status: int = 400) -> HttpResponse:
    return render(request, "owners/follow_up/refused.html", {"reason": reason}, status=status)


def _back(request: HttpRequest, usual: str) -> HttpResponse:
    """To the place on the page that the form was sent from."""
    page = request.POST.get("next", "")
    own = (
        page.startswith("/") and page.isprintable() and url_has_allowed_host_and_scheme(page, None)
    )
    return redirect(page if own else usual)


@never_cache
@require_safe
def handled_page(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset.visible(), pk=pk)
    page = page_of(request, markings(dataset), _PAGE_SIZE)
    rows = [
        {"mark": mark, "label": _LABELS[mark.subject], "review": review, "count": count}
        for mark, review, count in marked_reviews(dataset, list(page))
    ]
    context = {"dataset": dataset, "page": page, "rows": rows}
    return render(request, "owners/follow_up/handled.html", context)


@require_POST
def marking_undo(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset.visible(), pk=pk)
    try:
        undo_marking(dataset, forms.DateTimeField().clean(request.POST.get("marked_at")))
    except ValidationError:
        return _refusal(request, _OUTDATED)
    messages.success(request, "It is open again.")
    return _back(request, dataset.get_absolute_url())


class _BacklogForm(forms.Form):
    before = forms.DateField(required=False, input_formats=["%Y-%m-%d"])
    seen = forms.IntegerField(min_value=1, max_value=2**62)
    note = forms.CharField(required=False)


@require_POST
def backlog_mark(request: HttpRequest, pk: int) -> HttpResponse:
    dataset, form = get_object_or_404(Dataset.visible(), pk=pk), _BacklogForm(request.POST)
    if not form.is_valid():
        return _refusal(
            request, "Dates look like 2024-12-31." if form["before"].errors else _OUTDATED
        )
    try:
        count = mark_backlog(dataset, account=request.user.get_username(), **form.cleaned_data)
    except ConflictError:
        return _refusal(request, "Not every review has been read yet. Try again once they are.")
    except InputError as error:
        return _refusal(request, error)
    if count:
        done = f"Marked {counted(count, 'incident')} handled."
        messages.success(request, f"{done} You can undo that under “What has been handled”.")
    else:
        messages.info(request, "No such incident is open.")
    return redirect(dataset)


@require_POST
def analyst_mark(request: HttpRequest, pk: int) -> HttpResponse:
    venue = get_object_or_404(Venue, pk=pk, dataset__published=True)
    try:
        _mark(request, venue, request.user.get_username())
    except InputError as error:
        return _refusal(request, error)
    messages.success(
        request, "It is open again." if "reopen" in request.POST else "Marked handled."
    )
    return _back(request, venue.dataset.get_absolute_url())


def _by_link(act: Callable[[HttpRequest, Venue], None]) -> Callable[..., HttpResponse]:
    @login_not_required
    @csrf_exempt
    @never_cache
    @require_POST
    @wraps(act)
    def view(request: HttpRequest, token: str) -> HttpResponse:
        link = get_object_or_404(OwnerLink.visible(), token=token)
        if not link.can_reply:
            return _refusal(request, "This link is read-only. Ask whoever sent it for more.", 403)
        try:
            Replies(link.pk).count()
            act(request, link.venue)
        except TooManyAttemptsError as error:
            return too_many_attempts(request, error)
        except InputError as error:
            return _refusal(request, error)
        if "X-Partial" in request.headers:
            return HttpResponse(status=204)
        return _back(request, link.get_absolute_url())

    return view


@_by_link
def owner_mark(request: HttpRequest, venue: Venue) -> None:
    _mark(request, venue, "")


@_by_link
def owner_answer(request: HttpRequest, venue: Venue) -> None:
    review, answer = request.POST.get("review", ""), request.POST.get("answer")
    keys = keys_at(venue, "pk", [review]) if review.isdecimal() and len(review) < 19 else ()
    if not keys or answer not in ("", *OwnerAnswer.Answer.values):
        raise InputError(_OUTDATED)
    set_answer(venue, min(keys), str(answer))


@login_not_required
@csrf_exempt
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def unsubscribe(request: HttpRequest, token: str) -> HttpResponse:
    """A GET changes nothing, as mail scanners open every link. One click sends a POST."""
    recipient = get_object_or_404(Recipient, token=token, dataset__published=True)
    if request.method == "POST":
        set_subscribed(recipient, "again" in request.POST)
    return render(request, "owners/follow_up/unsubscribe.html", {"recipient": recipient})
