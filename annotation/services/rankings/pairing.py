"""Studies of rankings: drafting one, and the job that chooses its pairs."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import combinations
from math import comb
from statistics import fmean
from typing import Any

import numpy as np
from django.db import transaction

from annotation.models import (
    ItemRun,
    LearnedScheme,
    Run,
    Study,
    StudySource,
    Venue,
)
from annotation.services.errors import ConflictError
from annotation.services.operations.claims import Claim
from annotation.services.operations.jobs import queue_job
from annotation.services.operations.queues import Task
from annotation.services.rankings.item_pairs import ItemPairs, item_wording
from annotation.services.rankings.review_pairs import REVIEW_WORDING, ReviewPairs
from annotation.services.studies.pairs import (
    MOST_PAIRS,
    NewGroup,
    NewPair,
    publish_pairs,
    save_pairs,
)
from annotation.services.studies.studies import draft_study
from modeling.common.errors import InputError
from modeling.common.settings import PairSettings
from modeling.schemes import label_of
from modeling.schemes.learned.names import learned_name


@transaction.atomic
def create_study(
    run: Run | ItemRun,
    *,
    schemes: Sequence[str],
    settings: PairSettings,
    pairing: str = StudySource.Pairing.OPPOSED,
    **fields: Any,
) -> Study:
    """`fields` are those of Study."""
    if not type(run).objects.filter(pk=run.pk, deleted=False).select_for_update():
        raise ConflictError(f"{run} has been deleted.")
    if not run.job.finished:
        raise ConflictError(f"{run} has not finished, so it has no rankings to compare.")
    _check_schemes(run, schemes)
    asked = comb(len(schemes), 2) * settings.venues * settings.pairs_per_venue
    if asked > MOST_PAIRS:
        raise InputError(f"That asks for {asked:,} pairs, past the limit of {MOST_PAIRS:,}.")
    source = StudySource(dataset=run.dataset, pairing=pairing, **asdict(settings))
    if isinstance(run, ItemRun):
        source.item_run, wording = run, item_wording(run, fields.get("noun", ""))
    elif pairing == StudySource.Pairing.OPPOSED:
        source.run, wording = run, REVIEW_WORDING
    else:
        raise InputError("Only a study of an item run can pair each scheme’s top one.")
    labels = list(map(source.label_of, schemes))
    fields = wording | fields | {"invented": run.dataset.invented}
    source.study = draft_study(queue_job(Task.CHOOSE_PAIRS), schemes, labels, **fields)
    source.save()
    return source.study


def _check_schemes(run: Run | ItemRun, schemes: Sequence[str]) -> None:
    if len(set(schemes)) < max(len(schemes), 2):
        raise InputError("Choose at least two different schemes, each once.")
    if len(schemes) > StudySource.MOST_SCHEMES:
        raise InputError(f"A study compares at most {StudySource.MOST_SCHEMES} schemes.")
    ranked = run.ranked_schemes
    for scheme in schemes:
        if scheme not in ranked:
            raise InputError(f"{run} has no '{scheme}' ranking. It has {', '.join(ranked)}.")
        learned = learned_name(scheme)
        if learned and not LearnedScheme.objects.filter(pk=learned.number).select_for_update():
            raise InputError(
                f"{label_of(scheme)} has been deleted, so a study could not leave out the pairs "
                "that trained it."
            )


def choose_study_pairs(claim: Claim) -> None:
    with claim.batch():
        source = StudySource.objects.select_related("study").get(study__job=claim.job_id)
    study = source.study
    rng = np.random.default_rng(study.seed)
    venues = Venue.everything.filter(dataset=source.dataset_id)
    groups = {one.pk: NewGroup(one.key, str(one), one.name, one.category) for one in venues}
    chooser = (ReviewPairs if source.run_id else ItemPairs)(source, groups, rng)
    matchups = list(combinations(range(len(study.schemes)), 2))
    pairs: list[NewPair] = []
    notes = []
    for done, (a, b) in enumerate(matchups):
        title = f"{study.labels[a]} and {study.labels[b]}"
        claim.report(done / len(matchups), f"Comparing {title}")
        try:
            found, note = chooser.choose(a, b)
        except InputError as error:
            found, note = [], str(error)
        pairs += found
        if note:
            notes.append(f"{title}: {note}" if len(matchups) > 1 else note)
    if not pairs:
        raise InputError("\n".join(notes))
    save_pairs(study, pairs, rng, claim.batch)
    by_venue = {(pair.scheme_a, pair.scheme_b, pair.group): pair.spearman for pair in pairs}
    defined = [rho for rho in by_venue.values() if rho is not None]
    source.mean_spearman = fmean(defined) if defined else None
    with claim.finishing():
        publish_pairs(study, pairs, "\n".join(notes))
        source.save(update_fields=["mean_spearman"])
