from importlib import import_module

from django.apps import apps
from django.utils import timezone

from annotation.models import Annotator, Invitation, Study
from annotation.services.studies.voting import (
    cast_vote,
    join_by_invitation,
    join_study,
    next_ballot,
)
from annotation.services.studies.voting.joining import HandOff
from tests.support.steps import answer_all


def test_release_0_2_0s_finishers_are_told_apart_and_excluded_places_are_freed(open_study):
    study = open_study(votes_per_pair=1, votes_per_person=3, completion_code="C0DE")
    for name, votes in {"done": 3, "paused": 1, "excluded": 2, "idle": 0}.items():
        person = join_by_invitation(study.invitations.get(), HandOff(name))
        for _ in range(votes):
            cast_vote(person, position=next_ballot(person).position, answer="first")
    Annotator.objects.filter(participant_id__in=["excluded", "idle"]).update(excluded=True)
    Annotator.objects.update(ending="", outcome="", joined_by_link=False, ended_at=timezone.now())
    Invitation.objects.update(crowd=False)

    import_module("annotation.migrations.0020_fill_endings").fill(apps, None)

    assert list(Annotator.objects.values_list("outcome", "ending", "joined_by_link")) == [
        ("completed", "done", True),
        ("", "", True),
        ("cut_short", "removed", True),
        ("no_votes", "removed", True),
    ]
    assert Invitation.objects.get().crowd
    Study.objects.update(votes_per_person=None)
    assert answer_all(join_study(study)).voter.vote_count == 2
