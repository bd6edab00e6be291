"""What a finished evaluation or item run gives: tables, mixed datasets, and room for scores."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from importlib import import_module
from typing import Any

from django.db import transaction
from django.db.models import F

from annotation.models import Evaluation, ItemRun
from annotation.services.errors import ConflictError
from annotation.services.rankings.ranking_work import each_review
from modeling.common.errors import InputError
from modeling.evaluation.items import ITEM_LABELS
from modeling.evaluation.pseudo_venues import MIXED_COLUMNS, blind_rows
from modeling.evaluation.report import Report
from modeling.evaluation.report_tables import statistics_table
from modeling.evaluation.results import Results
from modeling.evaluation.tables import ResultTable
from modeling.evaluation.trials import Trial
from modeling.files.files import Content
from modeling.files.numbers import read_scores
from modeling.files.options import ReadOptions
from modeling.files.writing import Row
from modeling.schemes import label_of

Reported = Evaluation | ItemRun


class _StoredTrials(Sequence[Trial]):
    """Each is read when it is first needed, as it holds its pseudo-venues' texts."""

    def __init__(self, evaluation: Evaluation) -> None:
        self._rows: Any = evaluation.trials.values_list("result", "pseudo_venues")
        self._count, self._read = evaluation.datasets, dict[int, Trial]()

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, number: Any) -> Any:
        if not 0 <= number < self._count:
            raise IndexError(number)
        if number not in self._read:
            self._read[number] = Trial.stored(*self._rows.get(number=number))
        return self._read[number]


def results_of(subject: Reported) -> Results:
    if subject.report is None:
        done = subject.job.finished
        why = "it was measured against no truth" if done else f"its status is {subject.job.status}"
        raise ConflictError(f"{subject} has no report: {why}.")
    invented = subject.dataset.invented
    if isinstance(subject, ItemRun):
        return Results(Report.stored(subject.report, ITEM_LABELS), invented=invented)
    report = Report.stored(subject.report, {name: label_of(name) for name in subject.schemes})
    kept = not subject.trials.filter(pseudo_venues__isnull=True).exists()
    return Results(report, _StoredTrials(subject) if kept else (), invented)


def table_names_of(subject: Reported) -> list[str]:
    if isinstance(subject, ItemRun) and subject.statistics and not subject.report:
        return ["statistics"]
    return results_of(subject).table_names


def table_of(subject: Reported, name: str) -> ResultTable:
    if isinstance(subject, ItemRun) and subject.statistics and name == "statistics":
        return statistics_table(subject.statistics).marked(invented=subject.dataset.invented)
    return results_of(subject).table(name)


def mixed_table(
    evaluation: Evaluation, dataset: int | None = None
) -> tuple[Sequence[str], Iterator[Row]]:
    """Every mixed dataset, or the one of that number, as an outside ranker may see them."""
    results = results_of(evaluation)
    results.trial(1 if dataset is None else dataset)  # refuses before the download begins

    def rows(number: int) -> Iterator[Row]:
        reviews = each_review(evaluation.dataset, evaluation.last_import_id)
        pseudo_venues = results.trials[number].pseudo_venues
        return blind_rows((review for review, _ in reviews), pseudo_venues, number)

    numbers = range(evaluation.datasets) if dataset is None else [dataset - 1]
    marks = {"invented": True} if results.invented else {}
    marked = ((*row, *marks.values()) for number in numbers for row in rows(number))
    return [*MIXED_COLUMNS, *marks], marked


def add_mixed_scores(
    evaluation: Evaluation, *, name: str, content: Content, options: ReadOptions
) -> None:
    scores = read_scores(content, options)
    _change(evaluation, lambda results: results.with_scores(name, scores))


def remove_mixed_scores(evaluation: Evaluation, name: str) -> None:
    _change(evaluation, lambda results: results.without_scores(name))


def _change(evaluation: Evaluation, change: Callable[[Results], Results]) -> None:
    import_module("scipy.special")  # slow, so not while the transaction is open
    with transaction.atomic():
        # The update makes changes take turns.
        if not Evaluation.objects.filter(pk=evaluation.pk).update(trials_left=F("trials_left")):
            raise InputError("The evaluation has been deleted.")
        evaluation.refresh_from_db(fields=["report"])
        results = change(results_of(evaluation))
        for number, trial in enumerate(results.trials):
            evaluation.trials.filter(number=number).update(result=trial.figures())
        evaluation.report = asdict(results.report)
        evaluation.save(update_fields=["report"])
