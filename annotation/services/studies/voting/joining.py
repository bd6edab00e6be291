"""Becoming an annotator."""

import time
from dataclasses import asdict, dataclass
from enum import StrEnum

from django.db.models import F, Q, QuerySet

from annotation.models.studies import Annotator, Hold, Invitation, Study
from annotation.services.errors import ConflictError
from annotation.services.studies.voting import places
from annotation.services.studies.voting.sql import study_locked
from annotation.services.studies.voting.voters import is_paid
from modeling.common.errors import InputError


@dataclass(frozen=True)
class HandOff:
    """What a crowd platform says of the person that it sent."""

    participant_id: str = ""
    platform_study_id: str = ""
    session_id: str = ""


class Refusal(StrEnum):
    NO_ID = "no id"
    CLOSED = "closed"
    REVOKED = "revoked"
    REPEAT = "repeat"  # the participant came before, by another link or from another study
    DRAFT = "draft"
    PAUSED = "paused"
    FULL = "full"


def _namesakes(invitation: Invitation, hand_off: HandOff) -> QuerySet[Annotator]:
    if not hand_off.participant_id:
        return Annotator.objects.none()
    return invitation.study.annotators.filter(participant_id__iexact=hand_off.participant_id)


def returning_annotator(invitation: Invitation, hand_off: HandOff) -> Annotator | None:
    """Whom the link names, in whichever browser. A link resumes only its own people."""
    if invitation.personal:
        return invitation.annotators.first()
    known = _namesakes(invitation, hand_off).filter(invitation=invitation)
    if hand_off.platform_study_id:  # or one piece of work could be handed in to two studies
        known = known.filter(
            Q(platform_study_id="") | Q(platform_study_id__iexact=hand_off.platform_study_id)
        )
    return known.first()


def _has_pairs_left(study: Study) -> bool:
    """Whether a newcomer could still get a pair."""
    if not study.votes_per_pair:
        return True
    unfilled = study.pairs.filter(filled__in=[False])  # as NOT filled, it would miss the index
    if contenders := study.focus.get("contenders"):
        unfilled = unfilled.filter(Q(scheme_a__in=contenders) | Q(scheme_b__in=contenders))
    return unfilled.exists() or Hold.objects.filter(annotator__study=study).exists()


def refusal_of(invitation: Invitation, hand_off: HandOff) -> Refusal | None:
    """Why a newcomer cannot start, if they cannot."""
    study = invitation.study
    if invitation.crowd and not hand_off.participant_id:
        return Refusal.NO_ID
    if study.status in (Study.Status.CLOSED, Study.Status.STOPPED):
        return Refusal.CLOSED
    if invitation.revoked:
        return Refusal.REVOKED
    if _namesakes(invitation, hand_off).exists():
        return Refusal.REPEAT
    if study.status != Study.Status.OPEN:
        return Refusal(study.status)
    return Refusal.FULL if places.is_full(invitation) or not _has_pairs_left(study) else None


def join_by_invitation(
    invitation: Invitation, hand_off: HandOff, *, name: str = "", consented: bool = False
) -> Annotator:
    with study_locked(invitation.study_id, revising=False):
        if annotator := returning_annotator(invitation, hand_off):
            return annotator
        invitation = Invitation.objects.select_related("study").get(pk=invitation.pk)
        if refusal := refusal_of(invitation, hand_off):
            raise ConflictError(f"This link takes nobody now: {refusal}.")
        if invitation.study.consent and not consented:
            raise InputError("Agree to take part before you start.")
        # An open link that was given to a platform would pay again without the id.
        if hand_off.participant_id and is_paid(invitation.study) and not invitation.personal:
            invitation.crowd = True
        places.make_room(invitation)
        invitation.joined_count += 1
        invitation.save(update_fields=["crowd", "joined_count"])
        name = invitation.name if invitation.personal else name
        return _add(
            invitation, name=name, consented=consented, joined_by_link=True, **asdict(hand_off)
        )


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
