"""Takes what the voting page's script sends straight to its view, past the later middleware.

Such a request has no session, user or message. Its answer is never a document of its own, as no
link or form can send the script's header, so it needs no headers that protect one.
"""

from django.http import HttpRequest, HttpResponse
from django.urls import resolve
from django.views.decorators.csrf import csrf_protect

from annotation.views.accounts.guard import is_too_large
from annotation.views.studies.voting import answer, is_from_the_script
from samr_platform.proxy import Responder


def answer_votes(respond: Responder) -> Responder:
    protected = csrf_protect(answer)

    def middleware(request: HttpRequest) -> HttpResponse:
        if (
            request.path.startswith("/vote/")
            and is_from_the_script(request)
            and not is_too_large(request)
        ):
            request.get_host()  # refuses an unknown one
            request.resolver_match = route = resolve(request.path_info)
            if route.func is answer:
                return protected(request, **route.kwargs)
        return respond(request)

    return middleware
