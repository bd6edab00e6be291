"""Carries out a plan: writes a file's reviews as a draft."""

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from heapq import merge
from itertools import count, islice, repeat

import numpy as np
from django.db import connection, transaction
from django.db.models import F

from annotation.models import Review, StoredFile, Venue
from annotation.services.datasets.additions.outcomes import outcome_of
from annotation.services.datasets.additions.plans import Plan
from annotation.services.datasets.additions.review_matching import Fate
from annotation.services.datasets.drafts import Draft
from annotation.services.operations.bulk import Batch, insert_rows
from annotation.services.operations.files import store_chunks
from modeling.common.arrays import Ints, row_blocks
from modeling.common.phrasing import counted
from modeling.common.progress import Progress, ignore_progress
from modeling.files import accounts
from modeling.files.dates import order_shown
from modeling.files.options import ReadOptions
from modeling.files.venues import stand_in_name
from modeling.files.writing import csv_chunks
from modeling.text.language import language_warning

_REVIEW_COLUMNS = {
    "key": "review_id",
    "user_key": "user_id",
    "text": "text",
    "stars": "stars",
    "date": "date",
    "item": "item",
}
_WINDOW_ROWS = 50_000  # in memory at once
_REST = 0.25  # less than usual, as gathering the next batch leaves most of this gap anyway
_IN_FILE_ORDER = 100_000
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


class FileDraft(Draft):
    def __init__(self, file: StoredFile, batch: Batch = transaction.atomic) -> None:
        super().__init__(file.dataset, file, batch)

    def write(
        self, plan: Plan, options: ReadOptions, on_progress: Progress = ignore_progress
    ) -> None:
        self._plan = plan
        with _drafting():
            self._write_reviews(self._write_venues(), on_progress)
            self.end_reviews(plan.replaced.values())
        self.learn(
            [
                (int(plan.matches[at]), plan.venues[at], plan.categories[at])
                for at in plan.informative
            ]
        )
        self._write_account(options)
        self.prepare()

    def finish(self) -> None:
        """Call inside a transaction."""
        self.publish(venue_change=self.source.created_venue_count)

    def _write_account(self, options: ReadOptions) -> None:
        plan, source, parsed = self._plan, self.source, self._plan.parsed
        outcome = outcome_of(plan)
        source.imported_count = outcome.new_count
        source.edited_count, source.duplicate_count = outcome.edited_count, outcome.duplicate_count
        source.without_text_count = outcome.without_text_count
        source.rejected_count = outcome.rejected_count
        source.matched_venue_count = outcome.matched_venue_count
        source.created_venue_count = outcome.created_venue_count
        source.notes, source.mapping = plan.notes(), parsed.mapping
        source.chosen_columns, source.header = plan.chosen_columns, parsed.source_columns
        dates = parsed.columns["date"][row_blocks(len(parsed))[0]]
        source.date_order = options.date_order or order_shown(dates) or options.earlier_date_order
        source.rating_scale = parsed.rating_scale
        source.language_warning = language_warning(self._texts())
        if parsed.skipped:
            skipped = merge(parsed.skipped, plan.left_out(accounts.DUPLICATE))
            chunks = csv_chunks(accounts.SKIPPED_COLUMNS, accounts.skipped_rows(skipped))
            source.skipped_file = store_chunks(self.dataset, "rejects.csv", map(str.encode, chunks))
        with self.batch():
            source.save(update_fields=["skipped_file"])

    def _write_venues(self) -> Ints:
        """Returns the primary key of each of the file's venues."""
        plan, dataset = self._plan, self.dataset
        keys = self._free_keys()
        added_by = self.source.pk if dataset.published else None
        sizes = plan.new_counts.tolist()
        columns = ["dataset_id", "added_by_id", "key", "name", "named", "address", "has_id"]
        rows = (
            (
                *(dataset.pk, added_by, key, name or stand_in_name(given), bool(name)),
                *(address, has_id),
                *(plan.categories[place], sizes[place], False),
            )
            for place, key in zip(plan.created, keys, strict=True)
            for given, name, address, has_id in [plan.venues[place]]
        )
        columns += ["category", "review_count", "is_branch"]
        insert_rows(Venue, columns, rows, batch=self.batch, rest=_REST)

        pks = plan.matches.copy()
        made = Venue.everything.filter(dataset=dataset, added_by=added_by).order_by("pk")
        pks[plan.created] = list(made.values_list("pk", flat=True))
        renamed = (
            at for at, key in zip(plan.created, keys, strict=True) if key != plan.venues[at].key
        )
        self.learn([(int(pks[at]), plan.venues[at], "") for at in renamed])
        return pks

    def _free_keys(self) -> list[str]:
        """Of the new venues. One whose id another venue has gets a number after it."""
        keys = [self._plan.venues[place].key for place in self._plan.created]
        stored = set(self.dataset.venues.values_list("key", flat=True))
        taken = stored.union(keys)

        def free(key: str) -> str:
            return next(one for n in count(2) if (one := f"{key} ({n})") not in taken)

        return [free(key) if key in stored else key for key in keys]

    def _write_reviews(self, venue_pks: Ints, on_progress: Progress) -> None:
        plan, size = self._plan, len(self._plan.parsed)
        names = ["source_id", "venue_id", *_REVIEW_COLUMNS, "day"]
        names += ["earlier_id"] * bool(plan.replaced)
        saved, total = 0, plan.count(Fate.NEW, Fate.NEW_ID, Fate.EDITED)
        for start in range(0, size, _WINDOW_ROWS):
            window = slice(start, start + _WINDOW_ROWS)
            if written := np.count_nonzero(plan.fates[window] <= Fate.EDITED):
                on_progress(f"Saved {saved:,} of {counted(total, 'review')}", saved / total)
                rows = self._rows(window, venue_pks[plan.venue_of_row[window]])
                insert_rows(Review, names, rows, batch=self.batch, rest=_REST)
                saved += int(written)
                del rows  # before the next window's are made

    def _rows(self, window: slice, venues: Ints) -> Iterable[tuple[object, ...]]:
        plan, parsed, fates = self._plan, self._plan.parsed, self._plan.fates[window]
        keys, *cells = (parsed.columns[name][window] for name in _REVIEW_COLUMNS.values())
        if len(taken := np.flatnonzero(fates == Fate.NEW_ID)):
            suffix = f".{self.dataset.imports.count() + 1}"
            for row in taken.tolist():
                keys[row] += suffix
        cells.append(parsed.days[window])
        if plan.replaced:
            cells.append(map(plan.replaced.get, count(window.start)))
        rows = list(zip(repeat(self.source.pk), venues.tolist(), keys, *cells, strict=False))
        order = np.flatnonzero(fates <= Fate.EDITED)
        if len(parsed) > _IN_FILE_ORDER:
            # In the file's own order, every batch would rewrite pages all over the venues' index.
            order = order[np.argsort(venues[order], kind="stable")]
        return map(rows.__getitem__, order.tolist())

    def _texts(self) -> list[str]:
        """Enough of the dataset's to tell their language."""
        step = (self.dataset.review_count + self.source.imported_count) // _LANGUAGE_SAMPLE + 1
        if not self.dataset.published:
            return list(islice(self._plan.parsed.columns["text"], 0, None, step))
        reviews = Review.everything.filter(source__dataset=self.dataset, ended_by=None)
        sample = reviews.alias(turn=F("pk") % step).filter(turn=0)
        return list(sample.values_list("text", flat=True))
