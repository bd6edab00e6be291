"""Waitress stores a whole body before Django sees the request. On public routes, it must not."""

from copy import copy

from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser

from samr_platform.protection import MOST_PUBLIC_BODY_BYTES

PUBLIC_PATHS = ("/vote/", "/owner/", "/login", "/logout", "/admin-link/", "/health", "/static/")


class _Parser(HTTPRequestParser):
    path: str

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        small = self.content_length <= MOST_PUBLIC_BODY_BYTES and not self.chunked
        if not small and self.path.startswith(PUBLIC_PATHS):
            self.adj = copy(self.adj)
            self.adj.max_request_body_size = MOST_PUBLIC_BODY_BYTES


def refuse_large_public_bodies() -> None:
    HTTPChannel.parser_class = _Parser
