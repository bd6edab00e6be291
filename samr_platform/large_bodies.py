"""Waitress stores a whole body before Django sees the request. It must not for a stranger."""

import socket
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from copy import copy
from io import BytesIO
from typing import Any, NoReturn

from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser

from samr_platform.protection import MOST_PUBLIC_BODY_BYTES

# Closing on unread data resets the connection, which may overtake the answer.
_LINGER_SECONDS = 1


class _UnreadBody(BytesIO):
    """So that a view can never take a refused body for an empty one."""

    def read(self, size: int | None = -1) -> NoReturn:
        raise RequestDataTooBig

    readline = read


def was_left_unread(request: HttpRequest) -> bool:
    return isinstance(request.META.get("wsgi.input"), _UnreadBody)


def guarded_channel(may_upload: Callable[[Mapping[str, str]], bool]) -> type[HTTPChannel]:
    """`may_upload` judges by the headers. Django says why a request without its body is refused."""

    class Parser(HTTPRequestParser):
        unread = False

        def parse_header(self, header_plus: bytes) -> None:
            super().parse_header(header_plus)
            small = self.content_length <= MOST_PUBLIC_BODY_BYTES and not self.chunked
            if small or may_upload(self.headers):
                return
            if self.chunked:  # its size shows only as it arrives
                self.adj = copy(self.adj)
                self.adj.max_request_body_size = MOST_PUBLIC_BODY_BYTES
            else:
                self.body_rcv, self.content_length, self.expect_continue = None, 0, False
                self.unread = self.connection_close = True
                self.headers = {**self.headers, "CONNECTION": "close"}

        def get_body_stream(self) -> Any:
            return _UnreadBody() if self.unread else super().get_body_stream()

    class Channel(HTTPChannel):
        parser_class = Parser
        _refused, _closes_at = False, 0.0

        def service(self) -> None:
            request: Any = self.requests[0]
            self._refused = request.unread or request.error is not None
            super().service()

        def handle_close(self) -> None:
            if not self._refused:
                super().handle_close()
            elif not self._closes_at:
                self.will_close, self._closes_at = True, time.monotonic() + _LINGER_SECONDS
                with suppress(OSError):
                    self.socket.shutdown(socket.SHUT_WR)  # type: ignore[union-attr]

        def writable(self) -> bool:
            """The loop asks at least once a second."""
            if not self._closes_at:
                return super().writable()
            if time.monotonic() > self._closes_at:
                super().handle_close()
            return False

    return Channel
