"""Gives studies of two schemes and one link what the general design needs."""

from typing import Any

import numpy as np
from django.db import migrations
from django.db.models import Avg, F, OuterRef, Subquery
from django.db.models.functions import Length


def fill(apps: Any, _: Any) -> None:
    names = "Study", "Pair", "Review", "Annotator", "Vote"
    study_model, pair, review, annotator, vote = (apps.get_model("annotation", n) for n in names)

    def length_of(column: str) -> Subquery:
        return Subquery(review.objects.filter(pk=OuterRef(column)).values(n=Length("text")))

    pair.objects.update(length_a=length_of("review_a"), length_b=length_of("review_b"))
    annotator.objects.update(answer_count=F("vote_count"))
    voter = annotator.objects.filter(pk=OuterRef("annotator"))
    vote.objects.update(study=Subquery(voter.values("study")))
    for study in study_model.objects.all():
        study.schemes = [study.ranking_a.scheme, study.ranking_b.scheme]
        study.seed = 0  # of its order of serving alone; the sides were drawn without one
        study.mean_length = study.pairs.aggregate(n=Avg(F("length_a") + F("length_b")))["n"] or 0
        study.save()
        pairs = list(study.pairs.only("turn"))
        turns = np.random.default_rng(study.seed).permutation(len(pairs)).tolist()
        for one, turn in zip(pairs, turns, strict=True):
            one.turn = turn
        pair.objects.bulk_update(pairs, ["turn"], batch_size=200)
        link = study.invitations.create(token=study.token, joined_count=study.joined_count)
        study.annotators.update(invitation=link)
        for done in study.annotators.filter(vote_count=study.pair_count):
            done.finished_at = done.votes.latest("position").created_at
            done.save()


class Migration(migrations.Migration):
    dependencies = [("annotation", "0004_study_design")]
    operations = [migrations.RunPython(fill)]
