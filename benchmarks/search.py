"""Times the search index: building it, what that costs a vote, and searches of all kinds.

python -m benchmarks.search REVIEWS [--copies 9] [--postgres] [--keep FOLDER]

Reviews get random scores in place of the reader's, as the time does not depend on their order.
"""

import os
import tempfile
import threading
import time
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from pathlib import Path
from random import random
from statistics import median
from urllib.parse import quote

import django

from benchmarks.workload import processor_seconds, write_reviews
from tests.support.product import Product
from tests.support.servers import postgres

SEARCHES = "cockroach", "don’t", "food poisoning", "rude", "food", "the", "the and", '"of the"', "e"


def fill(file: Path) -> None:
    from annotation.models import Job
    from annotation.services.datasets.datasets import import_dataset
    from annotation.services.datasets.search import index_waiting_reviews
    from annotation.services.operations.claims import perform_job
    from annotation.services.operations.queues import Task
    from annotation.services.rankings.runs import start_run
    from modeling.common.settings import RankSettings

    began = processor_seconds()
    dataset = import_dataset(file_name=file.name, content=file.read_bytes())
    print(f"Importing {dataset.review_count:,} reviews: {processor_seconds() - began:.1f} s CPU")

    def index() -> None:
        began = processor_seconds()
        index_waiting_reviews()
        print(f"Indexing them: {processor_seconds() - began:.1f} s CPU")

    run = start_run(dataset, settings=RankSettings(), schemes=["random"])
    indexing, waits = threading.Thread(target=index), []
    indexing.start()
    while indexing.is_alive():  # a small write stands in for a vote, which takes the same lock
        asked = time.perf_counter()
        Job.objects.update(progress=0)
        waits.append(1000 * (time.perf_counter() - asked))
        time.sleep(0.02)
    print(f"{len(waits):,} writes meanwhile: median {median(waits):.0f} ms, most {max(waits):.0f}")
    perform_job(run.job_id, Task.TRAIN.work)


def judge_at_random() -> None:
    from annotation.models import JudgedReview, Overview, Review
    from annotation.services.operations.bulk import insert_rows
    from annotation.services.rankings.orders import judged_order

    same = {"dataset_id": 1, "source_id": 1, "added_by_id": 1, "record": b""}
    same |= dict.fromkeys(["reasons", "polarity", "incident", "passage"], "")
    same |= dict.fromkeys(["notable", "unread"], False)
    reviews = list(Review.objects.values_list("pk", "venue"))
    rows = ((*review, random(), *same.values()) for review in reviews)
    insert_rows(JudgedReview, ["review_id", "venue_id", "score", *same], rows, rest=0)
    judged_order(JudgedReview.objects.all(), 1).save()
    Overview.objects.create(dataset_id=1, up_to=1)


def time_searches() -> None:
    from django.db import connection

    from annotation.models import Venue
    from benchmarks.routes import admin_client

    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":  # so that one process has all the time
            cursor.execute("ANALYZE; SET max_parallel_workers_per_gather = 0")
    client, venue = admin_client(), Venue.objects.latest("review_count")
    print(f"{'ms of CPU':48}" + "".join(f"{search[:9]:>10}" for search in SEARCHES))
    for address in (
        "/api/v1/reviews/?dataset=1&search=",
        "/api/v1/runs/1/rankings/?search=",
        "/datasets/1/read/?search=",
        "/datasets/1/read/?scheme=random&search=",
        f"/venues/{venue.pk}/?search=",
        "/api/v1/venues/?search=",
        "/datasets/1/owners/?q=",
    ):
        print(f"{address:48}", end="")
        for search in SEARCHES:
            times = []
            for _ in range(3):
                began = processor_seconds()
                if (status := client.get(address + quote(search)).status_code) != 200:
                    raise SystemExit(f"It answered {status}.")
                times.append(processor_seconds() - began)
            print(f"{1000 * median(times):10.0f}", end="")
        print(flush=True)


def main(options: Namespace, stack: ExitStack) -> None:
    folder = options.keep or Path(stack.enter_context(tempfile.TemporaryDirectory()))
    folder.mkdir(parents=True, exist_ok=True)
    url = stack.enter_context(postgres()) if options.postgres else ""
    environment = Product(folder.resolve(), DATABASE_URL=url, REDIS_URL="").environment
    os.environ.update(environment, DJANGO_SETTINGS_MODULE="samr_platform.settings")
    django.setup()

    from annotation.models import Dataset, Overview
    from annotation.services.operations.schema import migrate

    migrate()
    if not Dataset.objects.exists():
        write_reviews(options.reviews, folder / "reviews.csv", copies=options.copies, huge_venue=0)
        fill(folder / "reviews.csv")
    if not Overview.objects.exists():
        judge_at_random()
    time_searches()


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("reviews", type=Path, help=".csv or .csv.gz")
    parser.add_argument("--copies", type=int, default=9)
    parser.add_argument("--keep", type=Path, help="Keep the workspace here, or use it again.")
    parser.add_argument("--postgres", action="store_true", help="Start a throwaway server.")
    with ExitStack() as resources:
        main(parser.parse_args(), resources)
