"""The worker's side of a run: fit, rank, save in hidden batches, publish."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import repeat
from operator import add, itemgetter

import numpy as np

from annotation.models import RankedReview, Ranking, Run, StoredFile, Topic
from annotation.services.operations.bulk import delete_rows, insert_rows
from annotation.services.operations.claims import Claim
from annotation.services.operations.files import delete_files, store_file
from annotation.services.owners.overviews import want_findings
from annotation.services.rankings.disagreement import store_correlations
from annotation.services.rankings.orders import Kind, RunOrders
from annotation.services.rankings.ranking_work import load_reviews
from annotation.services.rankings.readings import read_with_helpers, reader_of
from annotation.services.rankings.schemes import chosen_schemes
from annotation.services.rankings.word_scores import pack_vocabulary, pack_word_scores
from modeling.common.errors import InputError
from modeling.common.progress import Progress
from modeling.samr.archive import to_npz
from modeling.samr.model import SamrModel
from modeling.schemes import DEFAULT_SCHEME
from modeling.schemes import ranking as ranker
from modeling.schemes.base import Context, Scheme
from modeling.text.corpus import Corpus

_TOP_WORDS = 10
# Where each stage starts on the progress bar.
_RANKING, _PUBLISHING = 0.3, 0.95
_SHARE_TO_RANK = 0.6  # of one scheme's turn; the rest is saving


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

    read_with_helpers(run, claim.reporter(0, _RANKING))
    claim.report(_RANKING, "Loading the reviews")
    reviews, keys = load_reviews(run.dataset, run.last_import_id)
    context = ranker.prepare(reviews, run.settings, reader_of(run.dataset_id))
    keys = keys[context.corpus.source]
    drafts, scores, orders = _Drafts(), {}, RunOrders(run, claim.batch)

    def rank_and_save(scheme: Scheme, report: Progress) -> None:
        """One at a time, so that only one scheme's word scores are held."""
        context.on_progress = lambda message, share: report(message, share * _SHARE_TO_RANK)
        ranking = ranker.rank_reviews(context, scheme)
        report(f"Saving the {scheme.label} ranking", _SHARE_TO_RANK)
        saved, order = _save_ranking(claim, run, context, ranking, keys, drafts), ranking.order
        scores[scheme.name] = ranking.scores.review
        orders.store(saved, keys[order], scores[scheme.name][order], _kinds(context, ranking))

    try:
        schemes = chosen_schemes(run.dataset, run.schemes)
        report = claim.reporter(_RANKING, _PUBLISHING)
        _, run.unavailable = ranker.try_each(schemes, rank_and_save, report)
        if not scores:
            raise InputError("\n".join(run.unavailable.values()))
        store_correlations(run, keys[:, 0], scores, batch=claim.batch)
        _publish(claim, run, context, drafts)
    except Exception:
        drafts.discard()
        raise


def _save_ranking(
    claim: Claim,
    run: Run,
    context: Context,
    ranking: ranker.Ranking,
    keys: np.ndarray,
    drafts: _Drafts,
) -> Ranking:
    order, topic = ranking.order, ranking.scores.topic
    explained = ranking.scores.explanations is not None
    with claim.batch():
        saved = Ranking.objects.create(
            run=run,
            scheme=ranking.scheme,
            has_topics=topic is not None,
            explained=explained,
            by_reader=explained,
        )
    drafts.rankings.append(saved.pk)
    # A view of an array gives plain numbers, with no list of them all.
    columns = {
        "ranking_id": repeat(saved.pk),
        "venue_id": keys[order, 0].data,
        "review_id": keys[order, 1].data,
        "rank": ranking.rank[order].data,
        "score": ranking.score_list(),
        "topic": _topic_numbers(ranking),
        "word_scores": pack_word_scores(context.corpus, ranking),
    }
    rows = map(add, zip(*columns.values(), strict=False), ranking.explanation_rows(context.corpus))
    insert_rows(RankedReview, [*columns, *ranker.EXPLANATION_COLUMNS], rows, batch=claim.batch)
    return saved


def _kinds(context: Context, ranking: ranker.Ranking) -> Iterator[tuple[object, ...]]:
    """The values of each row's Kind."""
    said = itemgetter(*map(ranker.EXPLANATION_COLUMNS.index, Kind._fields[:-1]))
    return map(
        add, map(said, ranking.explanation_rows(context.corpus)), zip(_topic_numbers(ranking))
    )


def _topic_numbers(ranking: ranker.Ranking) -> Iterable[int | None]:
    topic = ranking.scores.topic
    return repeat(None) if topic is None else (topic[ranking.order] + 1).tolist()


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
        if DEFAULT_SCHEME in run.schemes and DEFAULT_SCHEME not in run.unavailable:
            want_findings(run.dataset)  # now that most of the reviews' text is in the cache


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
