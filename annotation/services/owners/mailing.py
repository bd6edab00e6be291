"""The job that sends digests.

No mail server says afterwards whether it took a message. So a digest is marked as being sent
before it is handed over, and one that is found in that state is never tried again.
"""

import logging
import smtplib
from contextlib import suppress
from email.utils import make_msgid, parseaddr

from django.conf import settings
from django.core.mail import EmailMultiAlternatives
from django.core.mail.backends.smtp import EmailBackend
from django.utils import timezone

from annotation.models import Digest
from annotation.services.operations.claims import Claim
from annotation.services.owners.digests import INTERRUPTED, why_no_mail
from annotation.services.owners.letters import Letter, in_one_line, letter_of

logger = logging.getLogger(__name__)

Status = Digest.Status
_REFUSALS = smtplib.SMTPResponseException, smtplib.SMTPRecipientsRefused


def send_digests(claim: Claim) -> None:
    own = Digest.objects.filter(job=claim.job_id)
    with claim.batch():
        own.filter(status=Status.SENDING).update(**INTERRUPTED)
    waiting = own.filter(status=Status.WAITING)
    keys = list(waiting.order_by("pk").values_list("pk", flat=True))
    for done, key in enumerate(keys):
        claim.report(done / len(keys), f"Sending digest {done + 1:,} of {len(keys):,}")
        if digest := waiting.select_related("link__venue__dataset").filter(pk=key).first():
            try:
                _send(digest, claim)
            except _Unreachable as error:  # or each of the others would wait as long
                logger.error("Digests were not sent. %s", error)
                with claim.batch():
                    waiting.update(status=Status.FAILED, message=str(error))
    with claim.finishing():
        pass


class _Unreachable(Exception):
    pass


def _send(digest: Digest, claim: Claim) -> None:
    row = Digest.objects.filter(pk=digest.pk)
    letter = letter_of(digest)
    if reason := _reason_to_skip(digest, letter):
        with claim.batch():
            row.update(status=Status.SKIPPED, message=reason)
        return
    assert letter
    message, server = _message(letter), EmailBackend()
    try:
        server.open()
    except (OSError, ValueError) as error:
        place = f"{settings.EMAIL_HOST}:{settings.EMAIL_PORT}"
        raise _Unreachable(f"Could not use the mail server {place}: {_said(error)}") from error
    try:
        with claim.batch():
            taken = row.filter(status=Status.WAITING).update(
                status=Status.SENDING, told=letter.told
            )
        if taken:  # the outcome is true even if the claim is lost meanwhile
            row.update(**_hand_over(message, server))
    finally:
        with suppress(OSError):
            server.close()


def _reason_to_skip(digest: Digest, letter: Letter | None) -> str:
    if digest.link.recipient_id != digest.recipient_id:
        return "The address was changed."
    if digest.recipient.unsubscribed_at:
        return "The address has unsubscribed."
    return why_no_mail() if letter and letter.brings_something else "There was nothing to report."


def _message(letter: Letter) -> EmailMultiAlternatives:
    recipient, sender = letter.link.recipient, parseaddr(settings.DEFAULT_FROM_EMAIL)[1]
    assert recipient
    headers = {
        "Message-ID": make_msgid(domain=sender.rpartition("@")[2]),
        "Auto-Submitted": "auto-generated",
        "List-Unsubscribe": f"<{recipient.unsubscribe_link}>",
        "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",
    }
    message = EmailMultiAlternatives(
        letter.subject, letter.text, to=[recipient.email], headers=headers
    )
    message.attach_alternative(letter.html, "text/html")
    return message


def _hand_over(message: EmailMultiAlternatives, server: EmailBackend) -> dict[str, object]:
    try:
        server.send_messages([message])
    except (*_REFUSALS, ValueError) as error:  # the last, for an address that cannot be written
        logger.error("A digest was refused (%s)", type(error).__name__)  # the answer may name it
        return {"status": Status.FAILED, "message": f"It was refused: {_said(error)}"}
    except OSError as error:
        logger.error("A digest may not have been sent: %s", error)
        return INTERRUPTED
    return {"status": Status.SENT, "message": "", "sent_at": timezone.now()}


def _said(error: Exception) -> str:
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        error = smtplib.SMTPResponseException(*min(error.recipients.values()))
    if isinstance(error, smtplib.SMTPResponseException):
        words = error.smtp_error
        text = words if isinstance(words, str) else words.decode(errors="replace")
        return in_one_line(f"{error.smtp_code} {text}")
    return in_one_line(str(getattr(error, "strerror", "") or error))
