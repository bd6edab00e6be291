"""What surrounds every request: proxies and logs."""

import logging
from ipaddress import ip_network

import pytest
from django.http import HttpResponse
from django.urls import path
from kombu.exceptions import ContentDisallowed
from kombu.serialization import loads, prepare_accept_content

from samr_platform import logs
from samr_platform.celery import app
from samr_platform.proxy import believe_declared_proxies

TOKEN, PARTICIPANT = "Not-Hex_but-secret", "participant-5f3a"


def crash(request, pk, token):
    raise KeyError(token, request.GET["id"], "0123456789abcdef" * 2, "redis://:hunter2@host/0")


crash.login_required = False
urlpatterns = [path("things/<int:pk>/<slug:token>/", crash)]


@pytest.mark.parametrize(
    ("peer", "forwarded_for", "client", "scheme"),
    [
        ("10.0.0.1", "203.0.113.9", "203.0.113.9", "https"),
        ("10.0.0.1", "198.51.100.1, 203.0.113.9", "203.0.113.9", "https"),
        ("10.0.0.1", "2001:db8::1, 10.0.0.2", "2001:db8::1", "https"),
        ("10.0.0.1", "nonsense", "10.0.0.1", "https"),
        ("203.0.113.9", "10.0.0.2", "203.0.113.9", "http"),
    ],
)
def test_only_declared_proxies_are_believed(rf, settings, peer, forwarded_for, client, scheme):
    settings.SAMR_PROXIES = [ip_network("10.0.0.0/8")]
    headers = {"X-Forwarded-For": forwarded_for, "X-Forwarded-Proto": "https"}
    request = rf.get("/", REMOTE_ADDR=peer, headers=headers)

    believe_declared_proxies(lambda _: HttpResponse())(request)

    assert (request.META["REMOTE_ADDR"], request.scheme) == (client, scheme)


def test_a_crash_is_logged_with_its_route_and_traceback_and_no_secret(client, settings, caplog):
    settings.ROOT_URLCONF, client.raise_request_exception = __name__, False
    caplog.handler.setFormatter(logs.Formatter())

    with caplog.at_level(logging.INFO, "samr_platform"):
        client.get(f"/things/7/{TOKEN}/?id={PARTICIPANT}")

    assert "GET /things/7/<token>/ failed" in caplog.text
    assert "GET /things/7/<token>/ 500" in caplog.text
    assert (
        "KeyError: ('[hidden]', '[hidden]', '[hidden]', 'redis://[hidden]@host/0')" in caplog.text
    )
    assert TOKEN not in caplog.text
    assert PARTICIPANT not in caplog.text


def test_workers_accept_json_alone():
    accepted = prepare_accept_content(app.conf.accept_content)

    assert accepted == {"application/json"}
    with pytest.raises(ContentDisallowed):
        loads(b"N.", "application/x-python-serialize", "binary", accept=accepted)
