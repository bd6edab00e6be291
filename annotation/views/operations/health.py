from django.http import HttpRequest, HttpResponse, JsonResponse

from annotation.services.operations.health import check_health
from samr_platform.proxy import Responder


def answer_health_checks(respond: Responder) -> Responder:
    """A middleware, because a probe has no session, no HTTPS and often no known host name."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path not in ("/health/", "/health"):
            return respond(request)
        health = check_health()
        status = 503 if health["status"] == "down" else 200
        return JsonResponse(health, status=status, headers={"Cache-Control": "no-store"})

    return middleware
