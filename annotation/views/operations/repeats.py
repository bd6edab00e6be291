"""A double click or a reload gets the first answer again, for every form.

Django masks the CSRF token anew for each page, so the same token with the same values is the same
submission, and a form needs nothing of its own.
"""

import json
from contextlib import suppress
from hashlib import sha256
from typing import Any

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.middleware.csrf import CSRF_TOKEN_LENGTH
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from annotation.services.errors import ConflictError
from annotation.services.operations.submissions import SentForm
from samr_platform.proxy import Responder

# A vote names its position, so a repeat does no harm, and votes must stay quick.
_SAFE_TO_REPEAT = ("answer", "login", "logout")
_FIRST = "samr.first_submission"


class AnswerRepeats(MiddlewareMixin):
    """It comes after the checks of role and CSRF token, which a repeat must pass too."""

    def process_view(self, request: HttpRequest, view: Any, *_: Any) -> HttpResponse | None:
        if not _is_from_a_page(request, view):
            return None
        cookies = settings.CSRF_COOKIE_NAME, settings.SESSION_COOKIE_NAME
        files = [(name, *map(_identity, chosen)) for name, chosen in request.FILES.lists()]
        form = SentForm(
            [request.COOKIES.get(name) for name in cookies],
            [request.get_full_path(), list(request.POST.lists()), files],
        )
        try:
            if answer := form.earlier_answer():
                return _unpacked(answer)
        except ConflictError:
            return render(request, "409.html", status=409)
        request.META[_FIRST] = form
        return None


def remember_answers(respond: Responder) -> Responder:
    """It comes before the middleware that sets cookies, as a browser drops the first answer."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = respond(request)
        if form := request.META.get(_FIRST):
            shown_once = _is_shown_once(request, response)
            with suppress(DatabaseError):  # the work is done, and its answer must go out
                if shown_once or response.status_code in (302, 303):
                    form.remember(_packed(response), lasting=shown_once)
                else:
                    form.forget()  # a refusal or a preview, which may be asked for again
        return response

    return middleware


def _is_shown_once(request: HttpRequest, response: HttpResponse) -> bool:
    """An admin's page that no cache may keep. A public one must show how things stand now."""
    view = request.resolver_match.func if request.resolver_match else None
    return (
        getattr(view, "login_required", True)
        and response.status_code == 200
        and not response.streaming
        and "no-store" in response.get("Cache-Control", "")
    )


def _is_from_a_page(request: HttpRequest, view: Any) -> bool:
    return (
        request.method == "POST"
        and not getattr(view, "csrf_exempt", False)
        and getattr(request.resolver_match, "view_name", "") not in _SAFE_TO_REPEAT
        and len(request.POST.get("csrfmiddlewaretoken", "")) == CSRF_TOKEN_LENGTH
    )


def _identity(file: UploadedFile) -> tuple[str | None, str]:
    digest = sha256()
    for chunk in file.chunks():
        digest.update(chunk)
    file.seek(0)
    return file.name, digest.hexdigest()


def _packed(response: HttpResponse) -> bytes:
    cookies = [cookie.OutputString() for cookie in response.cookies.values()]
    head = json.dumps([response.status_code, dict(response.headers), cookies])
    return head.encode() + b"\n" + response.content


def _unpacked(answer: bytes) -> HttpResponse:
    head, _, content = answer.partition(b"\n")
    status, headers, cookies = json.loads(head)
    response = HttpResponse(content, status=status, headers=headers)
    if "Location" in response:
        response = HttpResponseRedirect(response["Location"], status=status, headers=headers)
    for cookie in cookies:
        response.cookies.load(cookie)
    return response
