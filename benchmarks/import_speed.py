"""Times the import job on SQLite, with its peak memory and how long it makes a vote wait.

python -m benchmarks.import_speed REVIEWS [ROWS ...]

REVIEWS lends its texts to files of each size, in two shapes: this product's own CSV, venue by
venue, and Yelp's tips, which are JSON Lines with no ids and with venues in no order. Each file
is imported, and then added to its own dataset, so that every row has to be matched.
"""

import json
import os
import random
import resource
import sqlite3
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from modeling.files.reviews import read_reviews
from modeling.files.writing import csv_chunks, jsonl_chunks

SHAPES = "csv", "yelp"
_REVIEWS_A_VENUE = 9  # as in Yelp's tips


def file_chunks(shape: str, texts: list[str], rows: int) -> Iterator[str]:
    draw, venues = random.Random(0).randrange, rows // _REVIEWS_A_VENUE

    def text(number: int) -> str:
        return f"{texts[number % len(texts)]} {number // len(texts)}"

    def date() -> str:
        day = f"20{draw(10, 22)}-{draw(1, 13):02}-{draw(1, 29):02}"
        return f"{day} {draw(24):02}:{draw(60):02}:{draw(60):02}"

    if shape == "csv":
        header = "review_id venue_id venue_name category user_id text stars date"
        made = (
            (
                n,
                f"v{v}",
                f"Venue {v}",
                f"Kind {v % 40}",
                f"u{draw(rows // 3)}",
                text(n),
                n % 5 + 1,
                date(),
            )
            for n in range(rows)
            for v in [n // _REVIEWS_A_VENUE]
        )
        return csv_chunks(header.split(), made)
    tips = (
        (f"{draw(rows // 3):022x}", f"{draw(venues):022x}", text(n), date(), 0) for n in range(rows)
    )
    return jsonl_chunks(["user_id", "business_id", "text", "date", "compliment_count"], tips)


def start_django(home: str) -> None:
    import django

    os.environ |= {"SAMR_HOME": home, "DJANGO_SETTINGS_MODULE": "samr_platform.settings"}
    os.environ.pop("DATABASE_URL", None)
    django.setup()


def store(home: str, file: Path) -> tuple[int, str]:
    start_django(home)
    from django.core.management import call_command
    from django.db import connection

    from annotation.models import Dataset, Job
    from annotation.services.datasets.imports import receive_upload
    from annotation.services.operations.queues import Task

    call_command("migrate", verbosity=0)
    upload = receive_upload(
        file_name=file.name, content=file.read_bytes(), dataset=Dataset.visible().first()
    )
    upload.job = Job.objects.create(task=Task.IMPORT)
    upload.save()
    return upload.job.pk, str(connection.settings_dict["NAME"])


def work(home: str, job: int) -> dict[str, float]:
    start_django(home)
    from annotation.models import Dataset
    from annotation.services.datasets.imports import run_import
    from annotation.services.operations.claims import perform_job

    started, used = time.perf_counter(), time.process_time()
    perform_job(job, run_import)
    seconds, cpu = time.perf_counter() - started, time.process_time() - used
    count = Dataset.visible().get().review_count
    return {
        "reviews": count,
        "a_second": round(count / seconds),
        "wall_us_a_row": round(seconds / count * 1e6, 1),
        "cpu_us_a_row": round(cpu / count * 1e6, 1),
        "peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
    }


def measure(home: str, file: Path) -> dict[str, float]:
    fresh = {"mp_context": get_context("spawn"), "max_tasks_per_child": 1}
    with ProcessPoolExecutor(1, **fresh) as pool:
        job, database = pool.submit(store, home, file).result()
        running, waits = pool.submit(work, home, job), []
        voter = sqlite3.connect(database, timeout=30, isolation_level=None)
        while not running.done():  # takes the write lock, as a vote does
            asked = time.perf_counter()
            voter.execute("BEGIN IMMEDIATE")
            waits.append(time.perf_counter() - asked)
            voter.execute("COMMIT")
            time.sleep(0.05)
        voter.close()
        return running.result() | {"longest_vote_wait_ms": round(max(waits) * 1000)}


def main(path: str, *sizes: str) -> None:
    texts = read_reviews(Path(path).read_bytes()).columns["text"]
    for shape in SHAPES:
        for rows in map(int, sizes or (57_000, 1_000_000)):
            with tempfile.TemporaryDirectory() as folder:
                file = Path(folder, shape)
                with file.open("w", encoding="utf-8", newline="") as output:
                    output.writelines(file_chunks(shape, texts, rows))
                size = {"shape": shape, "file_mb": round(file.stat().st_size / 2**20)}
                for step in ("import", "add again"):
                    print(json.dumps(size | {"step": step} | measure(folder, file)), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
