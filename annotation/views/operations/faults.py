import sys

from django.conf import settings
from django.core.exceptions import TooManyFilesSent
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views import defaults

from annotation.services.operations.faults import describe_fault

_UNKNOWN = "Try again in a moment. If it keeps happening, the server’s log names the cause."


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if not isinstance(exception, TooManyFilesSent):
        return defaults.bad_request(request, exception)
    advice = (
        f"An upload can have at most {settings.DATA_UPLOAD_MAX_NUMBER_FILES} files. "
        "Put them in one zip file, and upload that."
    )
    return _explained(request, "400.html", advice, 400)


def server_error(request: HttpRequest) -> HttpResponse:
    """Django calls this while it handles any error, a middleware's included."""
    fault = describe_fault(sys.exception())
    advice, status = (fault, 503) if fault else (_UNKNOWN, 500)
    return _explained(request, "500.html", advice, status)


def _explained(request: HttpRequest, template: str, advice: str, status: int) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": advice}, status=status)
    # Without the request, whose context would ask the database for the user.
    return HttpResponse(render_to_string(template, {"advice": advice}), status=status)
