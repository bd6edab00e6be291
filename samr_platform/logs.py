"""Logs without secrets. A link's path grants access, and a query may name a participant."""

import logging
import os
import re
import time
from typing import Any
from urllib.parse import parse_qsl

from django.core.exceptions import ImproperlyConfigured
from django.http import HttpRequest, HttpResponse

from samr_platform.proxy import Responder

logger = logging.getLogger("samr_platform.requests")

_LEVELS = ("INFO", "WARNING", "ERROR")
_PLACEHOLDER = re.compile(r"<(?:\w+:)?(\w+)>|\(\?P<(\w+)>[^)]*\)")
_SHORTEST_SECRET = 8  # hiding shorter values would garble a traceback
# For what libraries and exceptions quote: tokens, query strings and the passwords in URLs.
_SECRET = re.compile(r"[0-9a-f]{32,}|(?<=\?)[\w%.-]+=[^\s'\"]*|(?<=://)[^\s/@]*:[^\s/]*(?=@)")


def route_of(request: HttpRequest) -> str:
    """The path with its ids, and every other part that varies by name: /vote/<token>/."""
    match = request.resolver_match
    if match is None:
        return "(no route)"

    def shown(placeholder: re.Match[str]) -> str:
        name = placeholder[1] or placeholder[2]
        value = str(match.kwargs.get(name))
        return value if re.fullmatch(r"[0-9]{1,12}", value) else f"<{name}>"

    return "/" + re.sub(r"[\\^$]", "", _PLACEHOLDER.sub(shown, match.route))


def log_requests(respond: Responder) -> Responder:
    def middleware(request: HttpRequest) -> HttpResponse:
        started = time.perf_counter()
        response = respond(request)
        if logger.isEnabledFor(logging.INFO) and not request.path.startswith("/static/"):
            milliseconds = (time.perf_counter() - started) * 1000
            route = route_of(request)
            logger.info(
                "%s %s %s %.0f ms", request.method, route, response.status_code, milliseconds
            )
        return response

    return middleware


class Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        request = getattr(record, "request", None)
        private: list[Any] = []
        if isinstance(request, HttpRequest):
            if record.name == "django.request":  # whose message is the path
                failure = {"msg": "%s %s failed", "args": (request.method, route_of(request))}
                record = logging.makeLogRecord(vars(record) | failure)
            private += request.resolver_match.kwargs.values() if request.resolver_match else []
            private += [value for _, value in parse_qsl(request.META.get("QUERY_STRING", ""))]
        text = super().format(record)
        for value in map(str, private):
            if len(value) >= _SHORTEST_SECRET:
                text = text.replace(value, "[hidden]")
        return _SECRET.sub("[hidden]", text)


def configuration() -> dict[str, Any]:
    level = (os.environ.get("SAMR_LOG_LEVEL") or "WARNING").upper()
    if level not in _LEVELS:
        raise ImproperlyConfigured(f"SAMR_LOG_LEVEL should be one of {', '.join(_LEVELS)}.")
    line = "%(asctime)s %(levelname)s %(name)s: %(message)s"
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"plain": {"()": Formatter, "fmt": line}},
        "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
        "root": {"handlers": ["console"], "level": "WARNING"},
        "loggers": {
            "annotation": {"level": level},
            "samr_platform": {"level": level},
            # Warnings about refused requests would print their paths.
            "django.request": {"level": "ERROR"},
            "django.security.csrf": {"level": "ERROR"},
            # Its advice is about ALLOWED_HOSTS. The error page names --public-url instead.
            "django.security.DisallowedHost": {"level": "CRITICAL"},
        },
    }
