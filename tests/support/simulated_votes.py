"""Many simulated votes on a study's real pairs, written straight to the database."""

from itertools import product

import numpy as np
from django.db import connection
from django.db.models import F
from django.utils import timezone

from annotation.models import Annotator, Study, Vote
from annotation.services.operations.bulk import insert_rows


def add_votes(study, *, annotators, votes):
    """New annotators go round the study's pairs in turn, for `votes` in all or until they end."""
    pairs = list(study.pairs.values_list("pk", "a_first"))
    each, first = min(votes // annotators, len(pairs)), study.annotators.count() + 1
    alike = {"invitation": study.invitations.first(), "vote_count": each, "answer_count": each}
    people = Annotator.objects.bulk_create(
        Annotator(study=study, number=first + n, **alike) for n in range(annotators)
    )
    answers = np.random.default_rng(0).choice(Vote.Answer.values, votes, p=[0.5, 0.45, 0.05])
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    rest = now, 9.0, False, "", ""
    turns = product(range(each), enumerate(people))
    rows = (
        (study.pk, person.pk, *pairs[(n * each + turn) % len(pairs)], turn + 1, answer, *rest)
        for (turn, (n, person)), answer in zip(turns, answers.tolist(), strict=False)
    )
    columns = "study_id annotator_id pair_id a_first position answer created_at"
    insert_rows(Vote, [*columns.split(), "seconds", "rushed", "reason", "comment"], rows)
    Study.objects.filter(pk=study.pk).update(
        joined_count=F("joined_count") + annotators, revision=F("revision") + 1
    )
