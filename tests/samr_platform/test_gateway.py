"""The real web server, on loopback, with clients that send too much, too little or too slowly."""

import asyncio
import errno
import json
import socket
import threading
from contextlib import ExitStack
from dataclasses import replace
from tempfile import SpooledTemporaryFile

import pytest
import requests
from django.core.wsgi import get_wsgi_application
from django.db import connection
from django.http import JsonResponse, StreamingHttpResponse
from django.test import Client
from django.urls import path
from granian.server.embed.asyncio import Server

from annotation.models import Dataset
from annotation.services.accounts.access import add_account, admin_user, issue_token
from annotation.services.operations.faults import DISK_FULL
from samr_platform import gateway
from samr_platform.web_server import PROTOCOL, guarded
from tests.support.product import eventually, free_port, is_listening
from tests.support.samples import csv_bytes, planted_reviews

ended = []


def download(request, parts):
    def content():
        try:
            yield from (bytes(2**16) for _ in range(parts))
            raise ValueError("The query failed.")
        finally:
            ended.append(parts)

    return StreamingHttpResponse(content())


def echo(request, word):
    return JsonResponse({"word": word, "body": request.body.decode(), **request.headers})


download.login_required = echo.login_required = False
echo.csrf_exempt = True
urlpatterns = [path("download/<int:parts>/", download), path("echo/<word>/", echo)]


@pytest.fixture
def port(transactional_db, monkeypatch):
    monkeypatch.setitem(connection.settings_dict, "CONN_MAX_AGE", 0)
    monkeypatch.setattr("granian.server.common.configure_logging", lambda *_: None)
    port, loop = free_port(), asyncio.new_event_loop()
    hurried = {"http1_settings": replace(PROTOCOL["http1_settings"], header_read_timeout=1000)}
    server = Server(guarded(get_wsgi_application()), port=port, **PROTOCOL | hurried)
    thread = threading.Thread(target=loop.run_until_complete, args=[server.serve()], daemon=True)
    thread.start()
    eventually(lambda: is_listening(port))
    yield port
    loop.call_soon_threadsafe(server.stop)
    thread.join(30)
    loop.close()


@pytest.fixture
def sent(port):
    """Sends the start of a request, and gives its connection."""
    with ExitStack() as stack:

        def send(text):
            sender = stack.enter_context(socket.create_connection(("127.0.0.1", port), 20))
            sender.sendall(text.encode())
            return sender

        yield send


def head(path, *headers, method="POST"):
    return "\r\n".join([f"{method} {path} HTTP/1.1", "Host: 127.0.0.1", *headers, "", ""])


def until_closed(sender):
    return b"".join(iter(lambda: sender.recv(2**20), b""))


def bearer():
    return f"Authorization: Bearer {issue_token(admin_user(), name='')}"


def first_answer(port, path, header="X: y", method="POST", size=500_000_000):
    """100 is the server asking for the body."""
    request = head(path, header, "Expect: 100-continue", f"Content-Length: {size}", method=method)
    with socket.create_connection(("127.0.0.1", port), 20) as sender:
        sender.sendall(request.encode())
        return int(sender.recv(100).split()[1])


def session_of(user):
    client = Client()
    client.force_login(user)
    return f"Cookie: sessionid={client.cookies['sessionid'].value}"


def test_a_stranger_is_refused_unread_on_any_route(port):
    expected = {
        **{"/": 403, "/datasets/1/files/": 403, "/api/v1/datasets/": 401, "/api/v1/x": 401},
        **{"/login/": 413, "/vote/x/answer/": 413, "/missing/": 404, "/static/icon.svg": 405},
    }

    assert {path: first_answer(port, path) for path in expected} == expected
    assert first_answer(port, "/", method="GET") == 302


def test_only_a_live_admins_session_or_token_may_send_a_large_body(port):
    admin, former = admin_user(), add_account("former", admin=True)
    outdated = session_of(former)
    former.set_password("a new password")
    former.save()
    callers = {
        session_of(admin): 100,
        bearer(): 100,
        f"Authorization: Bearer {issue_token(admin, name='', read_only=True)}": 403,
        "Authorization: Bearer wrong": 401,
        "Cookie: sessionid=notasession": 401,
        session_of(add_account("vera", admin=False)): 403,
        outdated: 401,
    }

    assert {one: first_answer(port, "/api/v1/datasets/", one) for one in callers} == callers


def test_a_sender_who_does_not_wait_still_gets_the_reason_and_an_admins_file_arrives(port):
    url = f"http://127.0.0.1:{port}/api/v1/datasets/"
    token = {"Authorization": f"Bearer {issue_token(admin_user(), name='')}"}
    file = csv_bytes(planted_reviews(reviews=2000))

    refusal = requests.post(url, files={"file": bytes(20_000_000)}, timeout=20)
    chunked = requests.post(url, data=iter([bytes(100_000)]), timeout=20)
    taken = requests.post(url, files={"file": ("a.csv", file)}, headers=token, timeout=60)

    assert (refusal.status_code, "credentials" in refusal.text) == (401, True)
    assert chunked.status_code == 413
    assert len(file) > 100_000
    assert taken.ok


def test_even_an_admins_body_has_a_limit(port):
    assert first_answer(port, "/api/v1/datasets/", bearer(), size=600_000_000) == 413


def test_an_upload_that_is_cut_short_stores_nothing(sent):
    part = '--x\r\nContent-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\n'
    body = f"{part}text\nFine.\n\r\n--x--\r\n"
    headers = bearer(), "Content-Type: multipart/form-data; boundary=x", "Connection: close"
    start = head("/api/v1/datasets/", *headers, "Transfer-Encoding: chunked")
    start += f"{len(body):x}\r\n{body}\r\n"

    cut = sent(start)
    cut.shutdown(socket.SHUT_WR)

    assert b" 20" not in until_closed(cut)[:12]
    assert b" 20" in until_closed(sent(f"{start}0\r\n\r\n"))[:12]
    assert Dataset.objects.count() == 1


def test_an_upload_that_fills_the_temporary_folder_gets_the_reason(sent, monkeypatch):
    def write(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(SpooledTemporaryFile, "write", write)
    headers = bearer(), "Content-Type: multipart/form-data; boundary=x", "Content-Length: 3"

    answer = until_closed(sent(head("/api/v1/datasets/", *headers) + "--x")).decode()

    assert (answer.split()[1], DISK_FULL in answer) == ("503", True)


def test_stalled_requests_hold_no_thread_and_are_dropped(port, sent, monkeypatch):
    monkeypatch.setattr(gateway, "PATIENCE_SECONDS", 1)
    starts = ["", "GET / HTTP/1.1\r\nHo"]
    starts += [head(to, "Content-Length: 9") + "a=" for to in ("/login/", "/vote/x/answer/")]
    stalled = [sent(start) for start in starts * 20]

    assert requests.get(f"http://127.0.0.1:{port}/login/", timeout=20).ok
    assert [until_closed(one)[9:12] for one in stalled] == [b"", b"", b"408", b"408"] * 20


def test_endless_headers_are_refused(sent):
    assert b" 431 " in sent(head("/", "X: " + "x" * 300_000)).recv(100)


@pytest.mark.urls(__name__)
def test_a_request_reaches_django_as_it_was_sent_but_for_disguised_headers(sent):
    headers = ["X-Forwarded-For: a", "X_Forwarded_For: b", "X-Forwarded-For: c"]
    headers += ["Cookie: other=é", "Cookie: ours=1", "Transfer-Encoding: chunked"]
    request = head("/echo/caf%C3%A9/", *headers, "Connection: close") + "2\r\nhi\r\n0\r\n\r\n"

    seen = json.loads(until_closed(sent(request)).partition(b"\r\n\r\n")[2])

    assert (seen["word"], seen["body"], seen["X-Forwarded-For"]) == ("café", "hi", "a,c")
    assert seen["Cookie"].endswith("; ours=1")


@pytest.mark.urls(__name__)
def test_a_download_that_fails_midway_never_looks_whole(port):
    with pytest.raises(requests.exceptions.ChunkedEncodingError):
        requests.get(f"http://127.0.0.1:{port}/download/3/", timeout=20)


@pytest.mark.urls(__name__)
def test_a_download_ends_when_its_reader_stalls_or_leaves(sent, monkeypatch):
    leaver = sent(head("/download/10000001/", method="GET"))
    leaver.recv(1)
    leaver.close()
    assert eventually(lambda: 10_000_001 in ended, 20)

    monkeypatch.setattr(gateway, "PATIENCE_SECONDS", 0.3)
    sent(head("/download/10000000/", method="GET"))
    assert eventually(lambda: 10_000_000 in ended, 20)
