"""Django's mail settings, from environment variables of the same names."""

import os
from email.utils import parseaddr
from typing import Any

from django.core.exceptions import ImproperlyConfigured

_ANSWERS = {
    **dict.fromkeys(["1", "true", "yes", "on"], True),
    **dict.fromkeys(["0", "false", "no", "off"], False),
}
_THIS_MACHINE = "localhost", "127.0.0.1", "::1"


def _flag(name: str, usual: bool = False) -> bool:
    if (given := os.environ.get(name, "").lower()) and given not in _ANSWERS:
        raise ImproperlyConfigured(f"{name} should be true or false.")
    return _ANSWERS.get(given, usual)


def _number(name: str, usual: int) -> int:
    given = os.environ.get(name) or str(usual)
    if not given.isdecimal() or not 0 < int(given) < 2**16:
        raise ImproperlyConfigured(f"{name} should be a number from 1 to 65535.")
    return int(given)


def configuration() -> dict[str, Any]:
    """Without EMAIL_HOST nothing is sent, where Django would try this machine."""
    host, user, password, sender = (
        os.environ.get(name, "")
        for name in ("EMAIL_HOST", "EMAIL_HOST_USER", "EMAIL_HOST_PASSWORD", "DEFAULT_FROM_EMAIL")
    )
    ssl = _flag("EMAIL_USE_SSL", os.environ.get("EMAIL_PORT") == "465")
    # A password crosses a network unencrypted only if someone says so.
    tls = _flag("EMAIL_USE_TLS", bool(password) and not ssl and host not in _THIS_MACHINE)
    if tls and ssl:
        raise ImproperlyConfigured("Set EMAIL_USE_TLS (port 587) or EMAIL_USE_SSL (465), not both.")
    if sender and "@" not in parseaddr(sender)[1]:
        raise ImproperlyConfigured("DEFAULT_FROM_EMAIL should be an email address.")
    return {
        "EMAIL_HOST": host,
        "EMAIL_PORT": _number("EMAIL_PORT", 465 if ssl else 587 if tls else 25),
        "EMAIL_HOST_USER": user,
        "EMAIL_HOST_PASSWORD": password,
        "EMAIL_USE_TLS": tls,
        "EMAIL_USE_SSL": ssl,
        "EMAIL_TIMEOUT": _number("EMAIL_TIMEOUT", 30),
        "DEFAULT_FROM_EMAIL": sender or (user if "@" in user else "webmaster@localhost"),
    }
