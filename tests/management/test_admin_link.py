import pytest
from django.core.management import call_command

from samr_platform.address import Address


@pytest.mark.parametrize(
    ("host", "url", "exposed"),
    [
        ("127.0.0.1", "", False),
        ("0.0.0.0", "", True),
        ("192.0.2.7", "", True),
        ("0.0.0.0", "https://votes.example.org", False),
        ("0.0.0.0", "http://localhost:8000", False),
        ("127.0.0.1", "http://lab.example.org", True),
    ],
)
def test_a_link_over_plain_http_comes_with_what_that_means(
    db, settings, capsys, monkeypatch, host, url, exposed
):
    monkeypatch.setattr("annotation.management.commands.admin_link.migrate", lambda: None)
    settings.SAMR_ADDRESS = Address(host, 8000, url)

    call_command("admin_link")

    assert ("plain HTTP" in capsys.readouterr().err) == exposed
