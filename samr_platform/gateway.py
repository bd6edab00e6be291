"""Stands between the web server and Django, so that no client can hold a thread or fill the disk.

A request gets a thread only once its body has arrived, and only an admin's body may be large.
Django's own ASGI handler stores any body, and opens a database connection for each request.
"""

import asyncio
import re
from collections.abc import Awaitable, Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial
from io import BytesIO
from itertools import chain, takewhile
from queue import SimpleQueue
from tempfile import SpooledTemporaryFile
from threading import Thread
from typing import IO, Any, NoReturn
from urllib.parse import unquote

from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest
from django.http.response import HttpResponseBase

from samr_platform.protection import MOST_PUBLIC_BODY_BYTES

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]

PATIENCE_SECONDS = 60  # for each 64 kB of a body, in either direction
# Closing on unread data resets the connection, which may overtake the answer.
_LINGER_SECONDS = 1
_MOST_BYTES_IN_MEMORY = 2 * 2**20  # more than any static file
_PAGE_THREADS = 8
_VOTE = re.compile(r"/vote/[^/]+/answer/|/api/v1/annotators/[^/]+/vote/")


class _UnreadBody(BytesIO):
    """So that a view can never take a refused body for an empty one, and can say why."""

    def __init__(self, reason: Exception) -> None:
        self._reason = reason

    def read(self, size: int | None = -1) -> NoReturn:
        raise self._reason

    readline = read


class _RefusalError(Exception):
    """Its arguments are a status and its reason."""


class _VoteThreads:
    """A ThreadPoolExecutor would do, but its futures make votes 4% slower."""

    def __init__(self, count: int) -> None:
        self._waiting: SimpleQueue[tuple[asyncio.Future[Any], Callable[[], Any]]] = SimpleQueue()
        for _ in range(count):
            Thread(target=self._work, daemon=True).start()

    def run(self, work: Callable[[], Any]) -> asyncio.Future[Any]:
        outcome = asyncio.get_running_loop().create_future()
        self._waiting.put((outcome, work))
        return outcome

    def _work(self) -> None:
        while True:
            outcome, work = self._waiting.get()
            try:
                outcome.get_loop().call_soon_threadsafe(outcome.set_result, work())
            except Exception as error:
                outcome.get_loop().call_soon_threadsafe(outcome.set_exception, error)


def was_left_unread(request: HttpRequest) -> bool:
    return isinstance(request.META.get("wsgi.input"), _UnreadBody)


class Gateway:
    """An ASGI application. `may_upload` judges a request by its headers."""

    def __init__(
        self,
        django: Callable[..., HttpResponseBase],
        *,
        may_upload: Callable[[Mapping[str, str]], bool],
        most_upload_bytes: int,
        vote_threads: int,
    ) -> None:
        self._django, self._may_upload, self._most_bytes = django, may_upload, most_upload_bytes
        # Votes have threads of their own, so that they never wait behind a slow page.
        self._votes = _VoteThreads(vote_threads)
        self._pages = ThreadPoolExecutor(_PAGE_THREADS)

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        loop, environ = asyncio.get_running_loop(), _environ(scope)

        def stream(messages: Iterable[Message]) -> None:
            """From a thread. Sending to a client who has left raises nothing."""
            left = asyncio.run_coroutine_threadsafe(_departure(receive), loop)
            for message in takewhile(lambda _: not left.done(), messages):
                sending = asyncio.run_coroutine_threadsafe(_awaited(send, message), loop)
                sending.result(PATIENCE_SECONDS)

        with SpooledTemporaryFile(_MOST_BYTES_IN_MEMORY) as body:
            try:
                await self._store_body(environ, receive, body)
            except _RefusalError as refusal:
                status, reason = refusal.args
                await _refuse(environ, _text(status, reason), receive, send)
                return
            except (RequestDataTooBig, OSError) as reason:  # Django words these, by the route
                environ["wsgi.input"] = _UnreadBody(reason)
            answer = partial(self._answer, environ, stream)
            if _VOTE.fullmatch(scope["path"]):
                messages = await self._votes.run(answer)
            else:
                messages = await loop.run_in_executor(self._pages, answer)
        if messages and environ["wsgi.input"] is not body:
            await _refuse(environ, messages, receive, send)
        else:
            for message in messages:
                await send(message)

    async def _store_body(self, environ: Message, receive: Receive, body: IO[bytes]) -> None:
        environ["wsgi.input"] = body
        stated = int(environ.get("CONTENT_LENGTH") or 0)
        if not stated and "HTTP_TRANSFER_ENCODING" not in environ:
            return
        most, loop = MOST_PUBLIC_BODY_BYTES, asyncio.get_running_loop()
        small = 0 < stated <= most
        if not small and await loop.run_in_executor(self._pages, self._may_upload, environ):
            most = self._most_bytes
        elif stated > most:
            raise RequestDataTooBig
        size, more = 0, True
        while more and max(size, stated) <= most:
            try:
                async with asyncio.timeout(PATIENCE_SECONDS):
                    goal = size + MOST_PUBLIC_BODY_BYTES
                    while more and size <= goal:
                        message = await receive()
                        if message["type"] == "http.disconnect":
                            raise _RefusalError(400, "The request was cut short.")
                        size, more = size + body.write(message["body"]), message["more_body"]
            except TimeoutError:
                raise _RefusalError(408, "The request arrived too slowly.") from None
        if max(size, stated) > most:
            raise _RefusalError(413, f"The request is larger than the limit of {most:,} bytes.")
        body.seek(0)
        environ["CONTENT_LENGTH"] = str(size)

    def _answer(self, environ: Message, stream: Callable[..., None]) -> list[Message]:
        """What is left to send. A download goes from here, as its query belongs to this thread."""
        head: list[Message] = []
        response: Any = self._django(environ, lambda *start: head.append(_head(*start)))
        with closing(response):
            small = 0 < int(response.get("Content-Length", 0)) <= _MOST_BYTES_IN_MEMORY
            if small or not response.streaming or response.status_code != 200:
                return [*head, _part(b"".join(response), last=True)]
            parts = (_part(content, last=False) for content in response)
            stream(chain(head, parts, [_part(b"", last=True)]))
        return []


def _environ(scope: Message) -> Message:
    environ = {
        "REQUEST_METHOD": scope["method"],
        "PATH_INFO": unquote(scope["raw_path"].decode("latin-1"), "latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "REMOTE_ADDR": scope["client"][0],
        "SERVER_NAME": scope["server"][0],
        "SERVER_PORT": scope["server"][1],
        "wsgi.url_scheme": "http",
    }
    for name, value in scope["headers"]:
        if b"_" not in name:  # or X_Forwarded_For would pass for the proxy's X-Forwarded-For
            key, text = name.decode().upper().replace("-", "_"), value.decode("latin-1")
            key = key if key in ("CONTENT_LENGTH", "CONTENT_TYPE") else f"HTTP_{key}"
            gap = "; " if key == "HTTP_COOKIE" else ","
            environ[key] = environ[key] + gap + text if key in environ else text
    return environ


def _head(status: str, headers: Iterable[tuple[str, str]]) -> Message:
    encoded = [(name.encode(), value.strip().encode("latin-1")) for name, value in headers]
    return {"type": "http.response.start", "status": int(status[:3]), "headers": encoded}


def _part(content: bytes, *, last: bool) -> Message:
    return {"type": "http.response.body", "body": content, "more_body": not last}


def _text(status: int, reason: str) -> list[Message]:
    headers = [("Content-Type", "text/plain"), ("Content-Length", str(len(reason)))]
    return [_head(str(status), headers), _part(reason.encode(), last=True)]


async def _awaited(send: Send, message: Message) -> None:
    await send(message)


async def _departure(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass


async def _refuse(environ: Message, messages: list[Message], receive: Receive, send: Send) -> None:
    head, part = messages
    await send(head | {"headers": [*head["headers"], (b"Connection", b"close")]})
    await send(part | {"more_body": True})
    if "HTTP_EXPECT" not in environ:  # or reading would ask the client for the body
        with suppress(TimeoutError):
            async with asyncio.timeout(_LINGER_SECONDS):
                while (await receive()).get("more_body"):
                    pass
    await send(_part(b"", last=True))
