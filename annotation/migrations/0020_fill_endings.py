"""Says how people ended, from what they did, and frees the places of excluded people's votes."""

from typing import Any

from django.db import migrations
from django.db.models import F, Q
from django.db.models.functions import Coalesce, Now


def fill(apps: Any, _: Any) -> None:
    for study in apps.get_model("annotation", "Study").objects.all():
        _mark_links(study)
        _end_people(study)
        if study.votes_per_pair:
            _free_places(study)


def _mark_links(study: Any) -> None:
    for link in study.invitations.filter(joined_count__gt=0):
        # Only their number was kept, not which of a link's people an admin had added.
        joined = link.annotators.order_by("-participant_id", "-pk")[: link.joined_count]
        link.annotators.filter(pk__in=joined.values("pk")).update(joined_by_link=True)
        if (study.completion_code or study.completion_url) and not link.personal:
            link.crowd = link.annotators.exclude(participant_id="").exists()
            link.save()


def _end_people(study: Any) -> None:
    def end(who: Q, ending: str, outcome: str = "cut_short") -> None:
        people = study.annotators.filter(who, ending="")
        people.update(ending=ending, outcome=outcome, ended_at=Coalesce("ended_at", Now()))

    asked = min(study.votes_per_person or study.pair_count, study.pair_count)
    total = asked + study.practice_count + study.attention_count
    end(Q(answer_count__gte=total), "done", "completed")
    if study.votes_per_pair and not study.pairs.filter(filled=False).exists():
        # Someone who was paused, or undid a vote, still holds a pair.
        ran_out = Q(ended_at__isnull=False, holds=None, excluded=False)
        end(ran_out, "no_pairs", "cut_short" if study.votes_per_person else "completed")
    end(Q(excluded=True) | Q(invitation__personal=True, invitation__revoked=True), "removed")
    if study.status in ("closed", "stopped"):
        end(Q(), "closed")
    study.annotators.exclude(ending="").filter(vote_count=0).update(outcome="no_votes")
    study.annotators.filter(ending="").update(ended_at=None)


def _free_places(study: Any) -> None:
    for person in study.annotators.filter(excluded=True):
        voted = study.pairs.filter(pk__in=person.votes.values("pair"))
        voted.update(taken=F("taken") - 1, filled=False)
    study.annotators.update(next_turn=0)


class Migration(migrations.Migration):
    dependencies = [("annotation", "0019_endings_and_crowd_links")]
    operations = [migrations.RunPython(fill)]
