"""The worker's side of a run: fit, rank, save in hidden batches, publish."""

from dataclasses import dataclass, field
from itertools import repeat

import numpy as np

from annotation.models import RankedReview, Ranking, Review, Run, StoredFile, Topic
from annotation.services.bulk import delete_rows, insert_rows
from annotation.services.claims import Claim
from annotation.services.files import delete_files, store_file
from annotation.services.word_scores import pack_vocabulary, pack_word_scores
from modeling import ranking as ranker
from modeling.corpus import Corpus
from modeling.errors import InputError, SchemeUnavailableError
from modeling.reading import reviews as reading
from modeling.samr.archive import to_npz
from modeling.samr.model import SamrModel
from modeling.schemes import scheme_named
from modeling.schemes.base import Context

_TOP_WORDS = 10
# Where each stage starts on the progress bar.
_FITTING, _SAVING, _PUBLISHING = 0.1, 0.5, 0.95


@dataclass
class _Drafts:
    """What this attempt wrote that is not published yet."""

    rankings: list[int] = field(default_factory=list)
    files: list[int] = field(default_factory=list)

    def discard(self) -> None:
        delete_rows(RankedReview.objects.filter(ranking__in=self.rankings))
        Ranking.objects.filter(pk__in=self.rankings).delete()
        delete_files(StoredFile.objects.filter(pk__in=self.files))

    def store(self, run: Run, name: str, content: bytes) -> StoredFile:
        file = store_file(run.dataset, f"run-{run.pk}-{name}", content)
        self.files.append(file.pk)
        return file


def train(claim: Claim) -> None:
    with claim.batch():
        run = Run.objects.select_related("dataset").get(job=claim.job_id)
        left_by_killed_attempt = _Drafts(list(run.rankings.values_list("pk", flat=True)))
    left_by_killed_attempt.discard()

    claim.report(0.02, "Reading the reviews")
    context, keys = _load(run)

    def on_round(number: int, objective: float) -> None:
        progress = _FITTING + (_SAVING - _FITTING) * number / run.rounds
        claim.report(
            progress, f"Fitting SAMR: round {number} of {run.rounds}, objective {objective:,.0f}"
        )

    context.on_round = on_round
    claim.report(_FITTING, "Scoring the reviews")
    rankings = _rank(run, context)

    drafts = _Drafts()
    try:
        for done, ranking in enumerate(rankings):
            progress = _SAVING + (_PUBLISHING - _SAVING) * done / len(rankings)
            claim.report(progress, f"Saving the {scheme_named(ranking.scheme).label} ranking")
            _save_ranking(claim, run, context, ranking, keys, drafts)
        _publish(claim, run, context, drafts)
    except Exception:
        drafts.discard()
        raise


def _load(run: Run) -> tuple[Context, np.ndarray]:
    """The corpus, and each of its reviews' (venue, review) primary keys."""
    venue_keys = dict(run.dataset.venues.values_list("pk", "key"))
    rows = Review.objects.filter(source__dataset=run.dataset, source__lte=run.last_import_id)
    reviews, keys = [], {}
    for pk, venue, key, user, text in rows.values_list("pk", "venue", "key", "user_key", "text"):
        reviews.append(reading.Review(text, key, venue_keys[venue], user_id=user))
        keys[key] = venue, pk
    context = ranker.prepare(reviews, run.settings)
    return context, np.array([keys[review.review_id] for review in context.corpus.reviews])


def _rank(run: Run, context: Context) -> list[ranker.Ranking]:
    rankings = []
    for name in run.schemes:
        try:
            rankings.append(ranker.rank_reviews(context, scheme_named(name)))
        except SchemeUnavailableError as error:
            run.unavailable[name] = str(error)
    if not rankings:
        raise InputError("\n".join(run.unavailable.values()))
    return rankings


def _save_ranking(
    claim: Claim,
    run: Run,
    context: Context,
    ranking: ranker.Ranking,
    keys: np.ndarray,
    drafts: _Drafts,
) -> None:
    order, topic = ranking.order, ranking.scores.topic
    with claim.batch():
        saved = Ranking.objects.create(run=run, scheme=ranking.scheme, has_topics=topic is not None)
    drafts.rankings.append(saved.pk)
    columns = {
        "ranking_id": repeat(saved.pk),
        "venue_id": keys[order, 0].tolist(),
        "review_id": keys[order, 1].tolist(),
        "rank": ranking.rank[order].tolist(),
        "score": ranking.score_list(),
        "topic": repeat(None) if topic is None else (topic[order] + 1).tolist(),
        "word_scores": pack_word_scores(context.corpus, ranking),
    }
    rows = zip(*columns.values(), strict=False)
    insert_rows(RankedReview, list(columns), rows, batch=claim.batch)


def _publish(claim: Claim, run: Run, context: Context, drafts: _Drafts) -> None:
    claim.report(_PUBLISHING, "Saving the model")
    corpus, topics = context.corpus, []
    run.vocabulary_size = len(corpus.vocabulary)
    run.vocabulary_file = drafts.store(run, "vocabulary.txt", pack_vocabulary(corpus))
    if model := context.fitted_samr:
        run.objective, run.sparsity = model.objective.tolist(), model.sparsity()
        run.model_file = drafts.store(run, "model.npz", to_npz(model, corpus))
        topics = _topics(run, model, corpus)

    with claim.finishing():
        run.save()
        Topic.objects.bulk_create(topics)
        Ranking.objects.filter(pk__in=drafts.rankings).update(published=True)


def _topics(run: Run, model: SamrModel, corpus: Corpus) -> list[Topic]:
    sizes = np.bincount(model.topic[corpus.lengths > 0], minlength=run.topics)
    return [
        Topic(
            run=run,
            number=index + 1,
            review_count=size,
            words=[
                {"word": corpus.vocabulary[word], "deviation": deviation}
                for word, deviation in model.top_words(index, _TOP_WORDS)
            ],
            typical_words=[corpus.vocabulary[w] for w in model.typical_words(index, _TOP_WORDS)],
        )
        for index, size in enumerate(sizes.tolist())
    ]
