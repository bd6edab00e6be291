"""The real web server, on loopback, is told of a body that is never sent."""

import socket
import threading

import pytest
import requests
import waitress
from django.core.wsgi import get_wsgi_application
from django.db import connection
from django.test import Client

from annotation.services.accounts.access import add_account, admin_user, issue_token
from annotation.views.accounts.guard import may_upload
from samr_platform.large_bodies import guarded_channel
from tests.samples import csv_bytes, planted_reviews


@pytest.fixture
def port(transactional_db):
    django = get_wsgi_application()

    def application(environ, start):
        try:
            return django(environ, start)
        finally:
            connection.close()

    server = waitress.create_server(application, host="127.0.0.1", port=0, threads=1)
    server.channel_class = guarded_channel(may_upload)
    threading.Thread(target=server.run, daemon=True).start()
    yield int(server.effective_port)
    server.trigger.pull_trigger(lambda: (connection.close(), server.close()))


def first_answer(port, path, header="X: y", method="POST"):
    """100 is the server asking for the body."""
    announced = "Expect: 100-continue\r\nContent-Length: 500000000"
    request = f"{method} {path} HTTP/1.1\r\nHost: 127.0.0.1\r\n{header}\r\n{announced}\r\n\r\n"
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
        f"Authorization: Bearer {issue_token(admin, name='')}": 100,
        f"Authorization: Bearer {issue_token(admin, name='', read_only=True)}": 403,
        "Authorization: Bearer wrong": 401,
        "Cookie: sessionid=notasession": 401,
        session_of(add_account("vera", admin=False)): 403,
        outdated: 401,
    }

    assert {one: first_answer(port, "/api/v1/datasets/", one) for one in callers} == callers


def test_a_sender_who_does_not_wait_still_gets_the_reason_and_an_admins_file_arrives(port):
    url = f"http://127.0.0.1:{port}/api/v1/datasets/"
    bearer = {"Authorization": f"Bearer {issue_token(admin_user(), name='')}"}
    file = csv_bytes(planted_reviews(reviews=2000))

    refusal = requests.post(url, files={"file": bytes(20_000_000)}, timeout=20)
    chunked = requests.post(url, data=iter([bytes(100_000)]), timeout=20)
    taken = requests.post(url, files={"file": ("a.csv", file)}, headers=bearer, timeout=60)

    assert (refusal.status_code, "credentials" in refusal.text) == (401, True)
    assert chunked.status_code == 413
    assert len(file) > 100_000
    assert taken.ok
