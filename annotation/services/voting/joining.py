"""Becoming an annotator."""

import time
from dataclasses import asdict, dataclass

from django.db.models import F

from annotation.models import Annotator, Hold, Invitation, Study
from annotation.services.errors import ConflictError
from annotation.services.voting.sql import study_locked
from modeling.errors import InputError


@dataclass(frozen=True)
class HandOff:
    """What a crowd platform says of the person that it sent."""

    participant_id: str = ""
    platform_study_id: str = ""
    session_id: str = ""


def returning_annotator(invitation: Invitation, hand_off: HandOff) -> Annotator | None:
    """Whom the link names, in whichever browser it is opened."""
    annotators = Annotator.objects.select_related("invitation")
    if invitation.personal and (own := annotators.filter(invitation=invitation).first()):
        return own
    if not hand_off.participant_id:
        return None
    known = annotators.filter(study=invitation.study_id).exclude(participant_id="")
    return known.filter(participant_id=hand_off.participant_id).first()


def has_room(study: Study) -> bool:
    """Whether a newcomer could still get a pair."""
    if not study.votes_per_pair:
        return True
    unfilled = study.pairs.filter(filled__in=[False])  # as NOT filled, it would miss the index
    return unfilled.exists() or Hold.objects.filter(annotator__study=study).exists()


def join_by_invitation(
    invitation: Invitation, hand_off: HandOff, *, name: str = "", consented: bool = False
) -> Annotator:
    with study_locked(invitation.study_id, revising=False):
        if annotator := returning_annotator(invitation, hand_off):
            return annotator
        invitation.refresh_from_db()
        if invitation.revoked or invitation.full or not has_room(invitation.study):
            raise ConflictError("This link takes no more people.")
        if invitation.study.consent and not consented:
            raise InputError("Agree to take part before you start.")
        Invitation.objects.filter(pk=invitation.pk).update(joined_count=F("joined_count") + 1)
        name = invitation.name if invitation.personal else name
        return _add(invitation, name=name, consented=consented, **asdict(hand_off))


def join_study(study: Study, *, name: str = "") -> Annotator:
    """Add someone on the admin's word, whatever the state of the study's links."""
    with study_locked(study.pk, revising=False):
        return _add(study.invitations.filter(personal=False).earliest("pk"), name=name)


def _add(invitation: Invitation, **details: object) -> Annotator:
    study = Study.objects.filter(pk=invitation.study_id, status=Study.Status.OPEN)
    if not study.update(joined_count=F("joined_count") + 1):
        raise ConflictError("The study is not open.")
    return invitation.annotators.create(
        study_id=invitation.study_id,
        number=study.values_list("joined_count", flat=True).get(),
        active_at=time.time(),
        **details,
    )
