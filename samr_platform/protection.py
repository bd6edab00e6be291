"""What every request and response passes through."""

from django.http import HttpRequest, HttpResponse, JsonResponse

from samr_platform.proxy import Responder

# The longest vote, with a reason and a comment in four-byte characters, is under this.
MOST_PUBLIC_BODY_BYTES = 64 * 1024

# The API reference draws its icons from data: addresses.
CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


def protect(respond: Responder) -> Responder:
    def middleware(request: HttpRequest) -> HttpResponse:
        response: HttpResponse
        # PostgreSQL cannot even search for this character.
        if "%00" in request.META.get("QUERY_STRING", "") or "\0" in request.path:
            response = JsonResponse({"detail": "The address holds a null character."}, status=400)
        else:
            response = respond(request)
        response["Content-Security-Policy"] = CONTENT_SECURITY_POLICY
        return response

    return middleware
