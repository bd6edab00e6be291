"""The annotator's pages.

Templates here get plain values and no model, so none can reach a scheme, score or study name.
"""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from annotation.models import Annotator, Study
from annotation.services.errors import ConflictError
from annotation.services.voting import cast_vote, join_study, next_ballot, undo_vote
from annotation.views.forms import AnswerForm, JoinForm

_COOKIE = "annotator"
_COOKIE_LIFETIME = timedelta(days=365)


def _study(token: str) -> Study:
    studies = Study.objects.select_related("run__dataset").defer("run__stop_words")
    return get_object_or_404(studies, token=token, simulated=False, run__dataset__published=True)


def _annotator(request: HttpRequest, study: Study) -> Annotator | None:
    token = request.COOKIES.get(_COOKIE, "")
    return study.annotators.filter(token=token).first() if token.isalnum() else None


def _context(study: Study, annotator: Annotator | None) -> dict[str, Any]:
    context: dict[str, Any] = {
        "token": study.token,
        "status": study.status,
        "pair_count": study.pair_count,
        "invented": study.run.dataset.invented,
    }
    if annotator is None:
        return context
    return context | {
        "ballot": next_ballot(annotator),
        "vote_count": annotator.vote_count,
        "position": annotator.vote_count + 1,
        "personal_link": annotator.personal_link,
    }


def _remembered(annotator: Annotator) -> HttpResponse:
    path = annotator.study.annotator_path
    response = redirect(path)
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


@login_not_required
@never_cache
def vote(request: HttpRequest, token: str) -> HttpResponse:
    study = _study(token)
    annotator = _annotator(request, study)
    if annotator and request.method == "POST":
        return redirect(study.annotator_path)  # a second press of Start
    if annotator:
        return render(request, "voting/vote.html", _context(study, annotator))
    form = JoinForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            return _remembered(join_study(study, name=form.cleaned_data["name"]))
        except ConflictError:
            return redirect(study.annotator_path)  # which says that voting is not open
    return render(request, "voting/start.html", _context(study, None) | {"form": form})


@login_not_required
@never_cache
@require_safe
def resume(request: HttpRequest, token: str, personal_token: str) -> HttpResponse:
    return _remembered(get_object_or_404(_study(token).annotators, token=personal_token))


@login_not_required
@never_cache
@require_POST
def answer(request: HttpRequest, token: str) -> HttpResponse:
    study = _study(token)
    annotator = _annotator(request, study)
    if annotator is None:
        return redirect(study.annotator_path)
    form = AnswerForm(request.POST)
    if not form.is_valid():
        return HttpResponseBadRequest("Send a position and an answer.", "text/plain")
    position, notice = form.cleaned_data["position"], ""
    try:
        if form.cleaned_data["answer"] == form.UNDO:
            undo_vote(annotator, position=position - 1)  # the vote before the pair on show
        else:
            cast_vote(annotator, position=position, answer=form.cleaned_data["answer"])
    except ConflictError as error:
        notice = str(error)

    partial = request.headers.get("X-Partial")
    if not partial and not notice:
        return redirect(study.annotator_path)
    template = "voting/_ballot.html" if partial else "voting/vote.html"
    return render(request, template, _context(study, annotator) | {"notice": notice})
