"""Times an addition until the owners' pages have it, and then those pages and the group's.

python -m benchmarks.findings REVIEWS [--size 57000] [--venues 100] [--postgres] [--keep FOLDER]

The dataset is made of a few thousand of the file's reviews, over three years of invented dates.
Each is read once and its result copied, since reading is timed elsewhere. The added ones are new.
"""

import os
import tempfile
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import date, timedelta
from pathlib import Path
from statistics import median
from typing import Any

import django
import numpy as np

from modeling.files.reviews import read_reviews
from tests.support.samples import csv_bytes
from tests.support.servers import postgres

_DISTINCT, _ADDED = 2500, 400
_LAST_DAY, _DAYS = date(2025, 12, 20), 3 * 365
_HEADER = "review_id", "venue_id", "text", "stars", "date"
_VENUE_QUERIES = (
    *("", "since=2025-09-01&until=2025-11-30", "period=all", "all=1", "search=food"),
    "notable=1&since=2025-06-01",
)
_GROUP_QUERIES = "", "sort=food", "sort=-venue&page=3", "show=incidents&page=9", "show=changes"
_LIST_QUERIES = (
    *("", "all=1", "all=1&page=9000", "new=1", "incident=any", "reason=competition"),
    *("since=2025-06-01", "search=cockroach", "search=food", "search=the"),
)


@contextmanager
def timed(name: str) -> Iterator[None]:
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    print(f"{time.perf_counter() - wall:7.2f} s{time.process_time() - cpu:7.2f} s CPU  {name}")


def file_of(texts: list[str], size: int, venues: int, days: range, mark: str) -> bytes:
    """Venues differ in size: the largest has some six times the mean."""
    random = np.random.default_rng(0)
    weights = 1 / (np.arange(venues) + venues / 20)
    rows = zip(
        random.choice(venues, size, p=weights / weights.sum()).tolist(),
        random.integers(1, 6, size).tolist(),
        random.choice(days, size).tolist(),
        strict=True,
    )
    cells = (
        (f"{mark}{n}", f"v{venue}", texts[n % len(texts)], stars, _LAST_DAY + timedelta(day))
        for n, (venue, stars, day) in enumerate(rows)
    )
    return csv_bytes(cells, _HEADER)


def fill(texts: list[str], size: int, venues: int) -> None:
    from annotation.models import JudgedReview, Review
    from annotation.services.datasets.datasets import delete_dataset, import_dataset
    from annotation.services.datasets.search import index_waiting_reviews
    from annotation.services.operations.bulk import insert_rows
    from annotation.services.owners.overviews import want_findings
    from modeling.schemes.ranking import EXPLANATION_COLUMNS
    from tests.support.steps import work

    past = range(-_DAYS, 0)
    sample = import_dataset(file_name="s.csv", content=file_of(texts, len(texts), 25, past, "s"))
    want_findings(sample)
    work()
    copied = "score", "record", *EXPLANATION_COLUMNS
    said = {text: rest for text, *rest in JudgedReview.objects.values_list("review__text", *copied)}
    delete_dataset(sample)

    dataset = import_dataset(file_name="all.csv", content=file_of(texts, size, venues, past, "r"))
    index_waiting_reviews()
    reviews = Review.objects.order_by("venue", "pk").values_list(
        "pk", "venue", "source", "day", "text"
    )
    columns = "dataset_id", "review_id", "venue_id", "source_id", "added_by_id", "day", *copied
    rows = (
        (dataset.pk, pk, venue, source, source, day.isoformat(), *said[text])
        for pk, venue, source, day, text in list(reviews)
    )
    insert_rows(JudgedReview, columns, rows, rest=0)
    want_findings(dataset)
    with timed(
        f"Reporting on {dataset.venue_count:,} venues with {dataset.review_count:,} reviews"
    ):
        work()


def time_addition(dataset: Any, texts: list[str]) -> None:
    """An owner's page has the new reviews once they are read. Its stored report comes after."""
    from annotation.services.datasets.additions.undoing import undo_import
    from annotation.services.owners import updating
    from tests.support.steps import work
    from tests.support.uploads import send

    if dataset.imports.count() > 1:
        undo_import(dataset.imports.last())
        work()
        dataset.refresh_from_db()
    content, read = file_of(texts, _ADDED, dataset.venue_count, range(7), "n"), updating._read

    def timed_read(*arguments: Any) -> None:
        with timed("  of which reading them, after which every owner's page has them"):
            read(*arguments)

    updating._read = timed_read  # type: ignore[assignment]
    with timed(f"Previewing {_ADDED} reviews"):
        send(content, dataset)
    with timed("Importing them"):
        work()
    with timed("Updating the findings, with the group's page"):
        work()


def time_pages(dataset: Any) -> None:
    from annotation.services.owners.links import create_owner_link
    from benchmarks.routes import admin_client

    venues = list(dataset.venues.order_by("-review_count"))
    own, api = dataset.get_absolute_url(), f"/api/v1/datasets/{dataset.pk}"
    addresses = [f"{own}?{query}" for query in _GROUP_QUERIES]
    addresses += [f"{own}read/?{query}" for query in _LIST_QUERIES]
    addresses += [f"{api}/findings/", f"{api}/findings/?since=2025-12-01", f"{api}/overview/"]
    for venue in (venues[0], venues[len(venues) // 2]):
        print(f"/venues/{venue.pk}/ has {venue.review_count:,} reviews")
        addresses += [f"/venues/{venue.pk}/?{query}" for query in _VENUE_QUERIES]
        addresses.append(create_owner_link(venue, scheme="surprise").get_absolute_url())
    client = admin_client()
    print(f"{'ms':>6}{'CPU':>6}")
    for address in [*addresses, f"{own}report.html"]:
        walls, cpus = [], []
        for _ in range(1 if "report" in address else 3):
            wall, cpu = time.perf_counter(), time.process_time()
            response = client.get(address)
            walls.append(1000 * (time.perf_counter() - wall))
            cpus.append(1000 * (time.process_time() - cpu))
        failed = "" if response.status_code == 200 else f" FAILED: {response.status_code}"
        print(f"{median(walls):6,.0f}{median(cpus):6,.0f}  {address}{failed}", flush=True)


def main(options: Namespace, stack: ExitStack) -> None:
    folder = options.keep or Path(stack.enter_context(tempfile.TemporaryDirectory()))
    os.environ |= {"SAMR_HOME": str(folder), "DJANGO_SETTINGS_MODULE": "samr_platform.settings"}
    os.environ["DATABASE_URL"] = stack.enter_context(postgres()) if options.postgres else ""
    django.setup()
    from django.core.management import call_command

    from annotation.models import Dataset

    call_command("migrate", verbosity=0)
    texts = sorted({review.text for review in read_reviews(options.reviews.read_bytes()).reviews})
    texts = [texts[place] for place in np.random.default_rng(0).permutation(len(texts))]
    if not Dataset.visible().exists():
        fill(texts[:_DISTINCT], options.size, options.venues)
    dataset = Dataset.visible().get()
    if not options.pages_only:
        unread = texts[_DISTINCT:]
        start = np.random.default_rng().integers(len(unread) - _ADDED)  # a kept cache has the last
        time_addition(dataset, unread[start : start + _ADDED])
    time_pages(Dataset.visible().get())


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("reviews", type=Path)
    parser.add_argument("--size", type=int, default=57_000)
    parser.add_argument("--venues", type=int, default=100)
    parser.add_argument("--postgres", action="store_true")
    parser.add_argument("--pages-only", action="store_true")
    parser.add_argument("--keep", type=Path, help="A folder for the workspace, to time it again.")
    with ExitStack() as exits:
        main(parser.parse_args(), exits)
