"""Learning a scheme from the workspace's votes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from django.db import transaction
from django.db.models import Count, Q, QuerySet

from annotation.models import Annotator, Dataset, LearnedScheme, PairGroup, Pulse, Study, Vote
from annotation.services.errors import ConflictError
from annotation.services.operations.claims import Claim
from annotation.services.operations.jobs import queue_job
from annotation.services.operations.queues import Task
from annotation.services.rankings.ranking_work import load_reviews
from annotation.services.rankings.readings import reader_of
from modeling.common.errors import InputError
from modeling.schemes.learned.names import describe_votes, learned_name

if TYPE_CHECKING:
    from modeling.schemes.learned.training import TrainingVotes

_FITTING = 0.7  # where that stage starts on the progress bar
_FOR_A = Q(a_first=True, answer=Vote.Answer.FIRST) | Q(a_first=False, answer=Vote.Answer.SECOND)


def usable_votes(*, simulated: bool, invented: bool) -> QuerySet[Vote]:
    """The decided votes of one kind, on reviews. Kinds never mix."""
    kind = {"simulated": simulated, "invented": invented}
    studies = Study.objects.filter(published=True, source__run__isnull=False, **kind)
    decided = Vote.objects.filter(study__in=studies).exclude(answer=Vote.Answer.UNDECIDED)
    counted = decided.exclude(annotator__in=Annotator.objects.filter(excluded=True))
    return counted.exclude(pk__in=Vote.surplus(studies))


def vote_supply() -> list[dict[str, Any]]:
    """Each kind of vote that there is to learn from, with its counts. Real ones come first."""
    revisions = Study.visible().values_list("pk", "created_at", "revision")
    return _supply_at((Pulse.last_restore(), *revisions))


@lru_cache(maxsize=1)
def _supply_at(revisions: tuple[object, ...]) -> list[dict[str, Any]]:
    """Counting takes a pass over every vote, so it waits until some study's have changed."""
    kinds = [{"simulated": s, "invented": i} for i in (False, True) for s in (False, True)]
    supply = []
    for kind in kinds:
        votes = usable_votes(**kind).order_by()
        counts = votes.aggregate(vote_count=Count("pk"), pair_count=Count("pair", distinct=True))
        if counts["vote_count"]:
            groups = PairGroup.objects.filter(pk__in=votes.values("pair__group"))
            counts["venue_count"] = (
                groups.values("study__source__dataset", "key").distinct().count()
            )
            supply.append(kind | {"description": describe_votes(**kind)} | counts)
    return supply


@transaction.atomic
def start_learning(*, simulated: bool = False, invented: bool = False) -> LearnedScheme:
    if not usable_votes(simulated=simulated, invented=invented).exists():
        raise ConflictError(_no_votes(simulated, invented))
    job = queue_job(Task.LEARN)
    return LearnedScheme.objects.create(job=job, simulated=simulated, invented=invented)


def _no_votes(simulated: bool, invented: bool) -> str:
    return (
        f"There are no {describe_votes(simulated, invented)} to learn from. Undecided votes and "
        "those of excluded annotators do not count."
    )


def learn_scheme(claim: Claim) -> None:
    # Imported late: SciPy is slow to load, and web processes never fit.
    from modeling.schemes.learned.training import TrainingVotes, learn

    with claim.batch():
        scheme = LearnedScheme.objects.get(job=claim.job_id)
    training = TrainingVotes()
    _gather_votes(claim, scheme, training)
    preferences, report = learn(training.choices(), claim.reporter(_FITTING, 1))

    scheme.preferences = asdict(preferences) if preferences else None
    scheme.pairs, scheme.report = training.pairs, asdict(report)
    with claim.finishing():
        scheme.save()


def _gather_votes(claim: Claim, scheme: LearnedScheme, training: "TrainingVotes") -> None:
    from modeling.schemes.learned.training import VotedPair

    columns = (
        *("study__source__dataset", "study__source__run__last_import"),
        *("pair__text_a__key", "pair__text_b__key"),
    )
    tallies = (
        usable_votes(simulated=scheme.simulated, invented=scheme.invented)
        .values_list(*columns)
        .annotate(a=Count("pk", filter=_FOR_A), b=Count("pk", filter=~_FOR_A))
    )
    by_corpus = defaultdict(list)
    # Sorted here, since databases order text differently.
    for dataset_id, import_id, *pair in sorted(tallies):
        by_corpus[dataset_id, import_id].append(VotedPair(*pair))
    if not by_corpus:
        raise InputError(_no_votes(scheme.simulated, scheme.invented))

    step = _FITTING / len(by_corpus)
    for done, ((dataset_id, import_id), voted) in enumerate(by_corpus.items()):
        claim.report(done * step, "Reading the reviews")
        own = Dataset.visible().filter(pk=dataset_id)
        reviews = load_reviews(dataset, import_id)[0] if (dataset := own.first()) else []
        # A deletion hides its dataset first, so one that still shows was read whole.
        if not own.exists():
            raise InputError("A dataset was deleted while its votes were being read. Start again.")
        training.add(
            reviews, voted, reader_of(dataset_id), claim.reporter(done * step, (done + 1) * step)
        )


def trained_pairs(schemes: Sequence[str]) -> set[frozenset[int]]:
    """The pairs that trained any of these schemes, each as its reviews' wording keys."""
    numbers = [name.number for name in map(learned_name, schemes) if name]
    stored = LearnedScheme.objects.filter(pk__in=numbers).values_list("pairs", flat=True)
    return {frozenset(pair) for pairs in stored for pair in pairs}
