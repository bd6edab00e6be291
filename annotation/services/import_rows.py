"""Writes a file's reviews as a hidden import, which one transaction then publishes."""

import gc
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from itertools import chain
from operator import itemgetter

import numpy as np
from django.db import IntegrityError, connection, transaction
from django.db.models import F, QuerySet

from annotation.models import Dataset, Import, Review, StoredFile, Venue
from annotation.services.bulk import Batch, delete_rows, insert_rows
from annotation.services.errors import ConflictError
from annotation.services.files import delete_files, store_file
from modeling.arrays import Ints
from modeling.files import accounts
from modeling.files.options import ReadOptions
from modeling.files.reviews import ReviewFile, described_venues
from modeling.language import language_warning
from modeling.phrasing import counted
from modeling.progress import Progress, ignore_progress
from modeling.writing import csv_chunks

BUSY = "Another file is being added to this dataset. Wait for it to finish."
_REVIEW_COLUMNS = {
    "key": "review_id",
    "user_key": "user_id",
    "text": "text",
    "stars": "stars",
    "date": "date",
    "item": "item",
}
_REPORT_ROWS = 50_000
_REST = 0.25  # less than usual, as gathering the next batch leaves most of this gap anyway
_GATHERED_ROWS = 500
_IN_FILE_ORDER = 100_000
_VENUES_TOGETHER = 1024
_LANGUAGE_SAMPLE = 2000


@contextmanager
def collector_paused() -> Iterator[None]:
    """An import makes next to no cycles, and each search for them would visit every cell."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@contextmanager
def _drafting() -> Iterator[None]:
    """Spares SQLite two costs that a draft does not need.

    Its keys all come from rows just read or made. And its batches need not each reach the disk,
    as the commit that publishes it takes all earlier ones along.
    """
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        yield
        return
    with connection.constraint_checks_disabled(), connection.cursor() as cursor:
        cursor.execute("PRAGMA synchronous")
        (usual,) = cursor.fetchone()
        cursor.execute("PRAGMA synchronous=NORMAL")
        try:
            yield
        finally:
            cursor.execute(f"PRAGMA synchronous={usual}")


class Draft:
    """An import that nothing shows yet."""

    def __init__(self, file: StoredFile, batch: Batch = transaction.atomic) -> None:
        self.dataset, self._batch = file.dataset, batch
        try:
            with batch():
                self.source = Import.everything.create(
                    dataset=self.dataset, file=file, published=False
                )
        except IntegrityError:
            raise ConflictError(BUSY) from None

    def write(
        self, parsed: ReviewFile, options: ReadOptions, on_progress: Progress = ignore_progress
    ) -> None:
        self._parsed, source = parsed, self.source
        outcomes = Counter(row.outcome for row in parsed.skipped)
        source.notes, source.mapping = parsed.notes, parsed.mapping
        source.chosen_columns = {**options.earlier_columns, **options.columns}
        source.imported_count = len(parsed)
        source.without_text_count = outcomes[accounts.WITHOUT_TEXT]
        source.duplicate_count = outcomes[accounts.DUPLICATE]
        source.rejected_count = outcomes[accounts.REJECTED]
        with _drafting():
            self._write_venues()
            self._write_reviews(on_progress)
        if parsed.skipped:
            content = BytesIO()
            chunks = csv_chunks(accounts.SKIPPED_COLUMNS, accounts.skipped_rows(parsed.skipped))
            content.writelines(map(str.encode, chunks))
            source.skipped_file = store_file(self.dataset, "rejects.csv", content.getvalue())
        with self._batch():
            source.save()
        self._warning = language_warning(self._texts())

    def _write_venues(self) -> None:
        columns, older = self._parsed.columns, self.dataset.venue_pks()
        rows = zip(columns["venue_id"], columns["venue_name"], columns["category"], strict=True)
        venues = described_venues(Counter(rows))
        new = [venue for venue in venues if venue[0] not in older]
        added_by = self.source.pk if self.dataset.published else None
        insert_rows(
            Venue,
            ["dataset_id", "added_by_id", "key", "name", "category", "review_count", "named"],
            (
                (self.dataset.pk, added_by, key, name or key, category, size, bool(name))
                for key, name, category, size in new
            ),
            batch=self._batch,
            rest=_REST,
        )
        self._new_venue_count = len(new)
        self._grown = [(size, older[key]) for key, _, _, size in venues if key in older]

    def _write_reviews(self, on_progress: Progress) -> None:
        parsed, total = self._parsed, len(self._parsed)
        pks = dict(Venue.everything.filter(dataset=self.dataset).values_list("key", "pk"))
        venues = list(map(pks.__getitem__, parsed.columns["venue_id"]))
        columns: list[Sequence[object]] = [venues, parsed.days]
        columns += [parsed.columns[name] for name in _REVIEW_COLUMNS.values()]
        # In a large file's own order, every batch would rewrite pages all over the venues' index.
        groups = np.array(venues) // _VENUES_TOGETHER * (total > _IN_FILE_ORDER)
        order = np.argsort(groups, kind="stable")
        names = ["source_id", "venue_id", "day", *_REVIEW_COLUMNS]

        def rows_at(places: Ints) -> Iterator[tuple[object, ...]]:
            # Much faster than cell by cell. With the extra place it always gives a tuple.
            cells_of = itemgetter(*places.tolist(), 0)
            return zip([self.source.pk] * len(places), *map(cells_of, columns), strict=False)

        for start in range(0, total, _REPORT_ROWS):
            on_progress(f"Saved {start:,} of {counted(total, 'review')}", start / total)
            part = order[start : start + _REPORT_ROWS]
            blocks = np.array_split(part, len(part) // _GATHERED_ROWS + 1)
            rows = chain.from_iterable(map(rows_at, blocks))
            insert_rows(Review, names, rows, batch=self._batch, rest=_REST)

    def _texts(self) -> list[str]:
        """Enough of the dataset's to tell their language."""
        step = (self.dataset.review_count + len(self._parsed)) // _LANGUAGE_SAMPLE + 1
        if not self.dataset.published:
            return self._parsed.columns["text"][::step]
        reviews = Review.everything.filter(source__dataset=self.dataset)
        sample = reviews.alias(turn=F("pk") % step).filter(turn=0)
        return list(sample.values_list("text", flat=True))

    def publish(self) -> None:
        """Call inside a transaction."""
        Import.everything.filter(pk=self.source.pk).update(published=True)
        with connection.cursor() as cursor:
            cursor.executemany(
                f"UPDATE {Venue._meta.db_table} SET review_count = review_count + %s WHERE id = %s",
                self._grown,
            )
        Dataset.objects.filter(pk=self.dataset.pk).update(
            review_count=F("review_count") + len(self._parsed),
            venue_count=F("venue_count") + self._new_venue_count,
            language_warning=self._warning,
            published=True,
        )
        self.dataset.refresh_from_db()


def discard_drafts(imports: QuerySet[Import]) -> None:
    for source in imports.filter(published=False):
        delete_rows(Review.everything.filter(source=source))
        venues = Venue.everything.filter(dataset=source.dataset_id)
        is_first = not Import.objects.filter(dataset=source.dataset_id).exists()
        delete_rows(venues if is_first else venues.filter(added_by=source))
        delete_files(StoredFile.objects.filter(pk=source.skipped_file_id or 0))
        source.delete()
