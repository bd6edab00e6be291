"""Does a form's work once, however often a browser sends it.

An answer may hold a token or a password link. So it is stored under a key that comes from the
form itself, which the server does not keep.
"""

import time
from datetime import timedelta

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.crypto import salted_hmac
from nacl.secret import Aead

from annotation.models import Submission
from annotation.services.errors import ConflictError

_LONGEST_REQUEST = timedelta(minutes=5)  # after which its process is taken to have died
_REPEATS_WITHIN = timedelta(minutes=10)
_PATIENCE_SECONDS, _POLL_SECONDS = 30, 0.05


def _keyed(purpose: str, value: object) -> bytes:
    return salted_hmac(f"submission {purpose}", repr(value), algorithm="sha256").digest()


class SentForm:
    def __init__(self, browser: object, content: object) -> None:
        self._browser = _keyed("browser", browser).hex()
        self._digest = _keyed("form", (browser, content)).hex()
        self._cipher = Aead(_keyed("key", (browser, content)))
        self._row = Submission.objects.filter(digest=self._digest)

    def earlier_answer(self) -> bytes | None:
        """None if this is the first, which must then `remember` or `forget` its answer."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while time.monotonic() < deadline:
            earlier = self._row.filter(until__gte=timezone.now()).first()
            if earlier is None and self._claim():
                return None
            if earlier and earlier.answer:
                return self._cipher.decrypt(bytes(earlier.answer))
            time.sleep(_POLL_SECONDS)
        raise ConflictError("The server is still working on this form.")

    def _claim(self) -> bool:
        now = timezone.now()
        # Pause, resume, then Pause again on the first page: the last one is meant.
        overtaken = Q(browser=self._browser, lasting=False, answer__isnull=False)
        try:
            with transaction.atomic():
                Submission.objects.filter(Q(until__lt=now) | overtaken).exclude(
                    digest=self._digest, until__gte=now
                ).delete()
                Submission.objects.create(
                    digest=self._digest, browser=self._browser, until=now + _LONGEST_REQUEST
                )
        except IntegrityError:
            return False
        return True

    def remember(self, answer: bytes, *, lasting: bool) -> None:
        """A `lasting` answer is a page that may be reloaded for as long as a session lasts."""
        span = timedelta(seconds=settings.SESSION_COOKIE_AGE) if lasting else _REPEATS_WITHIN
        self._row.update(
            answer=bytes(self._cipher.encrypt(answer)), lasting=lasting, until=timezone.now() + span
        )

    def forget(self) -> None:
        self._row.delete()
