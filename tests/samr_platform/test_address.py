import pytest
from django.core.exceptions import ImproperlyConfigured

from samr_platform import address
from samr_platform.address import Address, clean_public_url


def test_the_default_is_loopback_alone():
    assert Address().link("/a/") == "http://127.0.0.1:8000/a/"
    assert Address().links_are_local
    assert Address().allowed_hosts == ["127.0.0.1", "[::1]", "localhost"]


def test_listening_everywhere_links_to_an_address_that_others_can_use(monkeypatch):
    monkeypatch.setattr(address, "_own_addresses", lambda: ["127.0.0.1", "::1", "192.0.2.7"])

    everywhere = Address("0.0.0.0", 9000)

    assert everywhere.base_url == "http://192.0.2.7:9000"
    assert not everywhere.links_are_local
    assert "192.0.2.7" in everywhere.allowed_hosts
    assert "*" not in everywhere.allowed_hosts


def test_a_public_url_on_a_loopback_server_needs_a_proxy():
    assert Address(public_url="https://votes.example.org").needs_proxy
    assert not Address("::1").needs_proxy
    assert Address("::1").base_url == "http://[::1]:8000"


@pytest.mark.parametrize(
    ("typed", "origin"),
    [
        ("HTTPS://Votes.Example.org:443/", "https://votes.example.org"),
        ("http://bücher.example:8080", "http://xn--bcher-kva.example:8080"),
    ],
)
def test_a_public_url_becomes_the_origin_that_browsers_send(typed, origin):
    assert clean_public_url(typed) == origin


@pytest.mark.parametrize("url", ["example.org", "https://example.org/votes", "http://a:port"])
def test_a_public_url_that_cannot_work_is_refused(url):
    with pytest.raises(ImproperlyConfigured, match="--public-url"):
        clean_public_url(url)
