import sys

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from annotation.services.faults import describe_fault

_UNKNOWN = "Try again in a moment. If it keeps happening, the server’s log names the cause."


def server_error(request: HttpRequest) -> HttpResponse:
    """Django calls this while it handles any error, a middleware's included."""
    fault = describe_fault(sys.exception())
    advice, status = (fault, 503) if fault else (_UNKNOWN, 500)
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": advice}, status=status)
    # Without the request, whose context would ask the database for the user.
    return HttpResponse(render_to_string("500.html", {"advice": advice}), status=status)
