import pytest
from django.core.exceptions import ImproperlyConfigured

from samr_platform import mail

REMOTE = {"EMAIL_HOST": "mail.group.example", "EMAIL_HOST_PASSWORD": "secret"}


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({}, ("", 25, False, False)),
        (REMOTE, ("mail.group.example", 587, True, False)),
        (REMOTE | {"EMAIL_PORT": "465"}, ("mail.group.example", 465, False, True)),
        (REMOTE | {"EMAIL_USE_TLS": "False"}, ("mail.group.example", 25, False, False)),
    ],
)
def test_a_password_is_encrypted_unless_someone_says_not(monkeypatch, given, expected):
    monkeypatch.setattr(mail.os, "environ", given)
    found = mail.configuration()

    assert (
        tuple(found[f"EMAIL_{name}"] for name in ("HOST", "PORT", "USE_TLS", "USE_SSL")) == expected
    )


@pytest.mark.parametrize("name", ["EMAIL_PORT", "EMAIL_USE_TLS", "DEFAULT_FROM_EMAIL"])
def test_a_bad_value_is_refused_by_name(monkeypatch, name):
    monkeypatch.setenv(name, "perhaps")

    with pytest.raises(ImproperlyConfigured, match=name):
        mail.configuration()
