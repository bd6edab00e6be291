"""Limits on how often one client may sign in or join. All web processes share the counts."""

import time
from ipaddress import IPv6Address, IPv6Network, ip_address
from math import ceil
from typing import Any

from django.db import transaction
from django.utils.crypto import salted_hmac
from rest_framework.throttling import SimpleRateThrottle

from annotation.models.accounts.access import RecentAttempts


class TooManyAttemptsError(Exception):
    def __init__(self, seconds: float) -> None:
        self.seconds = ceil(seconds)


class _Store:
    """In place of Django's database cache, which unpickles and loses simultaneous attempts."""

    def get(self, key: str, default: list[float]) -> Any:
        return RecentAttempts.objects.select_for_update().get_or_create(key=key)[0].times

    def set(self, key: str, times: list[float], seconds: float) -> None:
        RecentAttempts.objects.filter(key=key).update(times=times, until=time.time() + seconds)


class Throttle(SimpleRateThrottle):
    cache: Any = _Store()
    limit: int
    minutes: int

    def __init__(self, *who: object) -> None:
        self.rate = f"{self.limit} in {self.minutes} minutes"
        self.num_requests, self.duration = self.limit, 60 * self.minutes
        # Keyed, so that the table gives away neither addresses nor mistyped passwords.
        self.key = salted_hmac(type(self).__name__, repr(who), algorithm="sha256").hexdigest()

    def get_cache_key(self, request: Any, view: Any) -> str | None:
        return self.key

    def count(self) -> None:
        """Note one attempt, or refuse it."""
        RecentAttempts.objects.filter(until__lt=time.time()).delete()
        with transaction.atomic():
            if not self.allow_request(None, None):  # type: ignore[arg-type]
                raise TooManyAttemptsError(self.wait() or 1)

    def forget(self) -> None:
        RecentAttempts.objects.filter(key=self.key).delete()


class Guesses(Throttle):
    """At one account's password."""

    limit, minutes = 10, 15


class SignIns(Throttle):
    """From one address, to any account."""

    limit, minutes = 60, 15


class Joins(Throttle):
    """By one link from one address, which a lecture hall may share."""

    limit, minutes = 600, 60


class Replies(Throttle):
    """Marks and answers by one owner's link."""

    limit, minutes = 600, 60


def network_of(address: str) -> str:
    """One IPv6 customer has a whole /64 to send from."""
    parsed = ip_address(address)
    if isinstance(parsed, IPv6Address):
        return str(parsed.ipv4_mapped or IPv6Network((int(parsed), 64), strict=False))
    return address
