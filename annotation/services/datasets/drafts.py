"""A change to a dataset is written as a hidden import, which one transaction then publishes."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

from django.db import IntegrityError, connection, transaction
from django.db.models import Count, Q, QuerySet

from annotation.models import (
    Dataset,
    Import,
    Job,
    JudgedReview,
    Opinion,
    RankedItem,
    RankedReview,
    Review,
    StoredFile,
    StoredFinding,
    Upload,
    Venue,
    VenueAlias,
    VenueReport,
)
from annotation.services.datasets.additions.venue_matching import Identity
from annotation.services.datasets.search import index_if_small
from annotation.services.datasets.venues import fill_gaps, identity_of
from annotation.services.errors import ConflictError
from annotation.services.operations.bulk import MOST_KEYS, Batch, delete_rows
from annotation.services.operations.files import delete_files
from modeling.common.batches import batched

BUSY = "Another file is being added to this dataset, or taken out. Wait for it to finish."


def refuse_if_busy(dataset: Dataset) -> None:
    uploads = Upload.objects.filter(dataset=dataset, job__status__in=Job.ACTIVE, dry_run=False)
    if uploads.exists() or dataset.drafts().exists():
        raise ConflictError(BUSY)


class Draft:
    """An import that nothing shows yet. While it lasts, the dataset takes no other."""

    def __init__(
        self, dataset: Dataset, file: StoredFile | None = None, batch: Batch = transaction.atomic
    ) -> None:
        self.dataset, self.batch = dataset, batch
        self._changes: dict[int, int] = {}
        try:
            with batch():
                self.source = Import.everything.create(dataset=dataset, file=file, published=False)
        except IntegrityError:
            raise ConflictError(BUSY) from None
        dataset.refresh_from_db()
        self.source.language_warning = dataset.language_warning

    def end_reviews(self, pks: Iterable[int]) -> None:
        """They count until the draft is published, and past runs keep them."""
        for some in batched(pks, MOST_KEYS):
            with self.batch():
                Review.everything.filter(pk__in=some).update(ended_by=self.source)

    def learn(self, descriptions: Sequence[tuple[int, Identity, str]]) -> None:
        """Remember how stored venues are described here, each with its category."""
        for some in batched(descriptions, MOST_KEYS):
            venues = Venue.everything.in_bulk([pk for pk, _, _ in some])
            rows = VenueAlias.objects.filter(venue__in=venues).values_list(
                "venue", *Identity._fields
            )
            seen = {(pk, Identity(*rest)) for pk, *rest in rows}
            aliases = []
            for pk, identity, category in some:
                venue, own = venues[pk], identity_of(venues[pk])
                given = {"name": identity.name, "address": identity.address, "category": category}
                stored = own._asdict() | {"category": venue.category}
                fills = {name: value for name, value in given.items() if value and not stored[name]}
                if fills or (identity != own and (pk, identity) not in seen):
                    described = identity._asdict() | {"fills": fills}
                    aliases.append(VenueAlias(venue=venue, added_by=self.source, **described))
            with self.batch():
                VenueAlias.everything.bulk_create(aliases)

    def prepare(self) -> None:
        """Call once the reviews are written, to keep this work out of the last transaction."""
        index_if_small(self.source, self.batch)
        self._changes = count_changes(self.source) if self.dataset.published else {}

    def publish(self, *, venue_change: int) -> None:
        """Call inside a transaction."""
        source, dataset = self.source, self.dataset
        if not dataset.drafts().filter(pk=source.pk, undone=False).update(published=True):
            raise ConflictError("The dataset was changed meanwhile. Try again.")
        recount(self._changes)
        fill_gaps(source)
        review_change = source.imported_count if source.file_id else -source.duplicate_count
        source.review_count = dataset.review_count + review_change
        source.venue_count = dataset.venue_count + venue_change
        source.published = True
        source.save()
        Dataset.objects.filter(pk=dataset.pk).update(
            review_count=source.review_count,
            venue_count=source.venue_count,
            language_warning=source.language_warning,
            published=~Q(deleted=True),
        )
        dataset.refresh_from_db()


def count_changes(source: Import) -> dict[int, int]:
    """By how many reviews it changes each venue that was there before it."""

    def sizes(reviews: QuerySet[Review]) -> dict[int, int]:
        older = reviews.exclude(venue__added_by=source)
        return dict(older.values_list("venue").annotate(Count("pk")))

    changes = Counter(sizes(Review.everything.filter(source=source)))
    changes.subtract(sizes(Review.everything.filter(ended_by=source)))
    return changes


def recount(changes: Mapping[int, int]) -> None:
    with connection.cursor() as cursor:
        cursor.executemany(
            f"UPDATE {Venue._meta.db_table} SET review_count = review_count + %s WHERE id = %s",
            [(change, venue) for venue, change in changes.items() if change],
        )


def jobs_on(source: Import) -> QuerySet[Job]:
    """Those of the runs of any kind and the evaluations that saw it last."""
    return Job.objects.filter(
        Q(run__last_import=source)
        | Q(item_run__last_import=source)
        | Q(opinion_run__last_import=source)
        | Q(trial__evaluation__last_import=source)
    )


def bulk_of(
    source: Import,
) -> list[QuerySet[Any]]:
    return [
        RankedReview.objects.filter(ranking__run__last_import=source),
        RankedItem.objects.filter(item_run__last_import=source),
        Opinion.objects.filter(opinion_run__last_import=source),
        StoredFinding.objects.filter(source=source),
        VenueReport.objects.filter(source=source),
        JudgedReview.objects.filter(review__source=source),
        Review.everything.filter(source=source),
    ]


def _files_of(source: Import) -> list[int]:
    dataset, seen = source.dataset, Q(last_import=source)
    files = [
        source.skipped_file_id,
        source.file_id if source.undone else None,
        *chain(*dataset.runs.filter(seen).values_list("vocabulary_file", "model_file")),
        *dataset.item_runs.filter(seen).values_list("truth_file", flat=True),
        *dataset.evaluations.filter(seen).values_list("grades_file", flat=True),
    ]
    return list(filter(None, files))


def discard_drafts(imports: QuerySet[Import]) -> None:
    """An uploaded file stays, to be tried again, unless its import was undone."""
    for source in imports.filter(published=False):
        files = _files_of(source)
        for rows in bulk_of(source):
            delete_rows(rows)
        jobs_on(source).delete()
        ended = Review.everything.filter(ended_by=source)
        while some := list(ended.values_list("pk", flat=True)[:MOST_KEYS]):
            ended.filter(pk__in=some).update(ended_by=None)
        venues = Venue.everything.filter(dataset=source.dataset_id)
        is_first = not Import.objects.filter(dataset=source.dataset_id).exists()
        delete_rows(venues if is_first else venues.filter(added_by=source))
        source.delete()
        delete_files(StoredFile.objects.filter(pk__in=files))
