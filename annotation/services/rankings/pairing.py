"""Studies of rankings: drafting one, and the job that chooses its pairs."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from itertools import combinations
from math import comb
from statistics import fmean
from typing import Any

import numpy as np
from django.db import transaction

from annotation.models import LearnedScheme, RankedReview, Review, Run, Study, StudySource, Venue
from annotation.services.errors import ConflictError
from annotation.services.operations.claims import Claim
from annotation.services.operations.jobs import queue_job
from annotation.services.operations.queues import Task
from annotation.services.rankings.learning import trained_pairs
from annotation.services.studies.pairs import (
    MOST_PAIRS,
    NewGroup,
    NewPair,
    NewText,
    publish_pairs,
    save_pairs,
)
from annotation.services.studies.studies import draft_study
from modeling.common.arrays import Floats, Ints
from modeling.common.batches import batched
from modeling.common.errors import InputError
from modeling.common.settings import PairSettings
from modeling.evaluation.disagreement import choose_pairs
from modeling.schemes import label_of
from modeling.schemes.learned.names import learned_name
from modeling.text.words import wording_key

_WORDING = {
    "noun": "review",
    "group_noun": "venue",
    "question": "Which review would the owner find more unexpected?",
    "instructions": """\
You see a venue and two reviews of it.
Imagine that you own the venue, and know it well.
Choose the review that would surprise you more, whether it is good news or bad.
If you cannot tell, choose Undecided.""",
}
_REVIEWS_A_QUERY = 10_000


@transaction.atomic
def create_study(
    run: Run, *, schemes: Sequence[str], settings: PairSettings, **fields: Any
) -> Study:
    """`fields` are those of Study."""
    if not Run.objects.filter(pk=run.pk, deleted=False).select_for_update():
        raise ConflictError(f"{run} has been deleted.")
    if not run.job.finished:
        raise ConflictError(f"{run} has not finished, so it has no rankings to compare.")
    _check_schemes(run, schemes)
    asked = comb(len(schemes), 2) * settings.venues * settings.pairs_per_venue
    if asked > MOST_PAIRS:
        raise InputError(f"That asks for {asked:,} pairs, past the limit of {MOST_PAIRS:,}.")
    source = StudySource(dataset=run.dataset, run=run, **asdict(settings))
    labels = list(map(source.label_of, schemes))
    fields = _WORDING | fields | {"invented": run.dataset.invented}
    source.study = draft_study(queue_job(Task.CHOOSE_PAIRS), schemes, labels, **fields)
    source.save()
    return source.study


def _check_schemes(run: Run, schemes: Sequence[str]) -> None:
    if len(set(schemes)) < max(len(schemes), 2):
        raise InputError("Choose at least two different schemes, each once.")
    if len(schemes) > StudySource.MOST_SCHEMES:
        raise InputError(f"A study compares at most {StudySource.MOST_SCHEMES} schemes.")
    ranked = [ranking.scheme for ranking in run.published_rankings]
    for scheme in schemes:
        if scheme not in ranked:
            raise InputError(f"{run} has no '{scheme}' ranking. It has {', '.join(ranked)}.")
        learned = learned_name(scheme)
        if learned and not LearnedScheme.objects.filter(pk=learned.number).select_for_update():
            raise InputError(
                f"{label_of(scheme)} has been deleted, so a study could not leave out the pairs "
                "that trained it."
            )


@dataclass(frozen=True)
class _Scores:
    """By venue, in rank order."""

    venues: Ints
    reviews: Ints
    scores: Floats

    def in_order_of(self, other: "_Scores") -> Floats:
        aligned = np.empty_like(self.scores)
        aligned[np.argsort(other.reviews)] = self.scores[np.argsort(self.reviews)]
        return aligned


@dataclass
class _Chooser:
    source: StudySource
    avoid: set[frozenset[int]]  # grows, so that nobody is asked about the same two reviews twice
    rng: np.random.Generator
    texts: dict[int, NewText] = field(default_factory=dict)

    @cached_property
    def scores(self) -> list[_Scores]:
        rankings = dict(self.source.run.published_rankings.values_list("scheme", "pk"))
        return [_load_scores(rankings[scheme]) for scheme in self.source.study.schemes]

    @cached_property
    def groups(self) -> dict[int, NewGroup]:
        venues = Venue.everything.filter(dataset=self.source.dataset_id)
        return {one.pk: NewGroup(one.key, str(one), one.name, one.category) for one in venues}

    def choose(self, scheme_a: int, scheme_b: int) -> tuple[list[NewPair], str]:
        """With a note if they are fewer than were asked for."""
        a, b = self.scores[scheme_a], self.scores[scheme_b]
        selection = choose_pairs(
            np.unique(a.venues, return_inverse=True)[1],
            a.scores,
            b.in_order_of(a),
            lambda places: self._texts_of(a.reviews[places].tolist()),
            self.source.settings,
            sample_by=self.rng if self.source.study.sampling == Study.Sampling.RANDOM else None,
            avoid=self.avoid,
        )
        pairs = []
        for pair in selection.pairs:
            one, other = (self.texts[int(a.reviews[at])] for at in (pair.review_a, pair.review_b))
            self.avoid.add(frozenset([wording_key(one.text), wording_key(other.text)]))
            group = self.groups[int(a.venues[pair.review_a])]
            pairs.append(
                NewPair(group, scheme_a, scheme_b, one, other, "", pair.spearman, pair.rank_gap)
            )
        return pairs, selection.shortfall

    def _texts_of(self, reviews: list[int]) -> list[str]:
        """As the run saw them, though an edit or a merge may have replaced them since."""
        missing = [pk for pk in reviews if pk not in self.texts]
        for some in batched(missing, _REVIEWS_A_QUERY):
            rows = Review.everything.filter(pk__in=some).values_list("pk", "key", "text")
            self.texts.update((pk, NewText(key, text)) for pk, key, text in rows)
        return [self.texts[pk].text for pk in reviews]


def _load_scores(ranking_id: int) -> _Scores:
    rows = RankedReview.objects.filter(ranking=ranking_id).values_list("venue", "review", "score")
    table = np.array(list(rows), np.float64)  # None becomes NaN
    return _Scores(table[:, 0].astype(np.int64), table[:, 1].astype(np.int64), table[:, 2])


def choose_study_pairs(claim: Claim) -> None:
    with claim.batch():
        source = StudySource.objects.select_related("study").get(study__job=claim.job_id)
    study = source.study
    rng = np.random.default_rng(study.seed)
    chooser = _Chooser(source, trained_pairs(study.schemes), rng)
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
