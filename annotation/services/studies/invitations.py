"""The links that let people into a study."""

from collections.abc import Sequence

from annotation.models.studies import Invitation, Study
from annotation.services.errors import ConflictError
from annotation.services.studies.voting.endings import Ending, end_people
from annotation.services.studies.voting.sql import study_locked
from modeling.common.errors import InputError


def invite(
    study: Study,
    names: Sequence[str],
    *,
    personal: bool,
    crowd: bool = False,
    cap: int | None = None,
) -> list[Invitation]:
    """A link for each name."""
    if study.simulated:
        raise ConflictError("The study’s votes are simulated, so people cannot be invited.")
    if personal and cap is not None:
        raise InputError("A personal link is for one person, so it takes no cap.")
    if personal and crowd:
        raise InputError("A link is personal or for a crowd, not both.")
    kind = {"personal": personal, "crowd": crowd, "cap": cap}
    links = [Invitation(study=study, name=name, **kind) for name in names]
    return Invitation.objects.bulk_create(links)


def set_cap(invitation: Invitation, cap: int | None) -> None:
    if invitation.personal:
        raise InputError("A personal link is for one person, so it takes no cap.")
    invitation.cap = cap
    invitation.save(update_fields=["cap"])


def revoke_invitation(invitation: Invitation) -> None:
    """Nobody more joins by it. Those who joined by an open link go on; a personal link's stops."""
    with study_locked(invitation.study_id, revising=False):
        invitation.revoked = True
        invitation.save(update_fields=["revoked"])
        if invitation.personal:
            end_people(invitation.annotators.all(), Ending.REMOVED, invitation.study)
