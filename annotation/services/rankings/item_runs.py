"""Ranking a dataset's dishes or attractions."""

from collections.abc import Sequence
from dataclasses import asdict

from django.db import transaction
from django.db.models import QuerySet

from annotation.models import Dataset, ItemRun, Job, Menu, RankedItem, StoredFile, Venue
from annotation.services.datasets.menus import menus_of, save_proposed_menus
from annotation.services.operations.bulk import delete_rows, insert_rows
from annotation.services.operations.claims import Claim
from annotation.services.operations.files import read_stored, store_file
from annotation.services.operations.jobs import queue_job
from annotation.services.operations.queues import Task
from annotation.services.rankings.ranking_work import load_reviews
from annotation.services.rankings.readings import reader_of
from annotation.services.rankings.schemes import item_schemes_of
from modeling.common.errors import InputError
from modeling.common.settings import ItemSettings
from modeling.evaluation.items import evaluate_items, item_statistics
from modeling.files.items import read_truth
from modeling.files.options import AUTOMATIC, ReadOptions
from modeling.items.names import page_name
from modeling.items.preparing import prepare_items
from modeling.items.ranking import ITEM_COLUMNS, rank_items_by_each
from modeling.items.schemes import DEFAULT_ITEM_SCHEME
from modeling.schemes import schemes_named

# Where each stage starts on the progress bar.
_RANKING, _SAVING = 0.6, 0.95


def check_truth(dataset: Dataset, content: bytes, options: ReadOptions) -> None:
    read_truth(content, dataset.venue_pks(), options)


def start_item_run(
    dataset: Dataset,
    *,
    settings: ItemSettings,
    schemes: Sequence[str] = (DEFAULT_ITEM_SCHEME,),
    truth: tuple[str, bytes] | None = None,
    options: ReadOptions = AUTOMATIC,
) -> ItemRun:
    """`truth` is the name and content of a file to judge the rankings by, read by `options`."""
    names = [scheme.name for scheme in schemes_named(schemes, item_schemes_of(dataset))]
    if truth:
        check_truth(dataset, truth[1], options)
    file = store_file(dataset, *truth, options) if truth else None
    return _queue(dataset, settings, names, file)


def _queue(
    dataset: Dataset, settings: ItemSettings, names: list[str], file: StoredFile | None
) -> ItemRun:
    words = settings.positive_words
    with transaction.atomic():
        return dataset.item_runs.create(
            last_import=dataset.imports.latest("pk"),
            job=queue_job(Task.RANK_ITEMS),
            schemes=names,
            truth_file=file,
            **asdict(settings) | {"positive_words": None if words is None else sorted(words)},
        )


def repeat_item_run(run: ItemRun) -> ItemRun:
    """With all that it was given, on today's reviews and menus, but for deleted schemes."""
    known = item_schemes_of(run.dataset)
    schemes = [name for name in run.schemes if name in known] or [DEFAULT_ITEM_SCHEME]
    file = run.truth_file
    copy = file and store_file(run.dataset, file.name, read_stored(file), file.read_options)
    return _queue(run.dataset, run.settings, schemes, copy)


def rank_dataset_items(claim: Claim) -> None:
    with claim.batch():
        run = ItemRun.objects.select_related("dataset").get(job=claim.job_id)
    delete_rows(run.rows.all())  # left by an attempt that was killed
    claim.report(0, "Reading the reviews")
    reviews, _ = load_reviews(run.dataset, run.last_import_id)
    menus = menus_of(run.dataset)
    context, proposed, run.notes = prepare_items(
        reviews, menus, run.settings, reader_of(run.dataset_id), claim.reporter(0, _RANKING)
    )
    rows, run.unavailable = rank_items_by_each(
        context,
        schemes_named(run.schemes, item_schemes_of(run.dataset)),
        claim.reporter(_RANKING, _SAVING),
    )

    venues = run.dataset.venue_pks()
    unchecked = Menu.objects.filter(venue__dataset=run.dataset, proposed=True)
    run.proposed_venues = [*map(venues.get, proposed), *unchecked.values_list("venue", flat=True)]
    if run.truth_file:
        truth = read_truth(read_stored(run.truth_file), venues, run.truth_file.read_options)
        try:
            run.report = asdict(evaluate_items(rows, truth, run.unavailable, context))
        except InputError as error:
            run.notes.append(str(error))  # the rankings are sound without it
    run.statistics = run.report["statistics"] if run.report else item_statistics(context)
    claim.report(_SAVING, "Saving the rankings")
    labels = {line: page_name(line) for lines in menus.values() for line in lines}
    stored = (
        (run.pk, labels.get(item, item), venues[venue], item, *rest) for venue, item, *rest in rows
    )
    insert_rows(RankedItem, ["item_run_id", "label", *ITEM_COLUMNS], stored, batch=claim.batch)
    with claim.finishing():
        run.save()
        save_proposed_menus(run.dataset, proposed)


def latest_items(venue: Venue) -> QuerySet[RankedItem]:
    """The venue's items by the default scheme, in the newest item run that has that."""
    finished = ItemRun.visible().filter(dataset=venue.dataset_id, job__status=Job.Status.FINISHED)
    run = next((run for run in finished if DEFAULT_ITEM_SCHEME in run.ranked_schemes), None)
    rows = RankedItem.objects.filter(venue=venue, scheme=DEFAULT_ITEM_SCHEME)
    return rows.filter(item_run=run) if run else rows.none()
