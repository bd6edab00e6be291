"""Times every address through the whole of Django, in this process."""

import gc
import logging
import re
import threading
import time
import tracemalloc
from collections import Counter, deque
from collections.abc import Iterator
from itertools import filterfalse, islice
from math import ceil
from statistics import median
from typing import Any, NamedTuple

from django.db import connection, reset_queries
from django.db.models import F
from django.test import Client
from django.test.utils import CaptureQueriesContext

from annotation.models import Dataset, Job
from annotation.services.accounts.access import admin_user
from annotation.services.datasets.datasets import clean_up, delete_dataset
from annotation.services.operations.claims import perform_job
from annotation.services.operations.queues import Task
from benchmarks.workload import processor_seconds
from tests.support.routes import addresses

_PAGE_TARGET, _EXPORT_TARGET = 250, 1000  # ms
_REPEATS = 3
_DOWNLOAD = re.compile(r"(\.[a-z]+|/file/|/model/|/schema/)(\?|$)")
_PAGER = re.compile(r"1–([\d,]+) of ([\d,]+)")


class Timing(NamedTuple):
    """In milliseconds. For a download, until its first rows."""

    cpu: float
    wall: float
    first: float  # of the processor, before anything was cached
    queries: int
    address: str


def admin_client() -> Client:
    client = Client(HTTP_HOST="127.0.0.1", raise_request_exception=False)
    client.force_login(admin_user())
    return client


def _time(client: Client, address: str) -> tuple[Timing, Any]:
    walls, cpus = list[float](), list[float]()
    while len(cpus) < _REPEATS and sum(cpus) < _EXPORT_TARGET:
        reset_queries()
        wall, cpu = time.perf_counter(), processor_seconds()
        with CaptureQueriesContext(connection) as queries:
            response = client.get(address)
            if response.streaming:
                deque(islice(response, 2), 0)  # the first chunk may be only a header
        walls.append(1000 * (time.perf_counter() - wall))
        cpus.append(1000 * (processor_seconds() - cpu))
        count = len(queries)
        response.close()
    return Timing(median(cpus), median(walls), cpus[0], count, address), response


def _later_pages(address: str, response: Any) -> Iterator[str]:
    size = total = 1
    if response.get("Content-Type") == "application/json":
        if "next" in (found := response.json()) and found["next"] and found["count"]:
            size, total = len(found["results"]), found["count"]
    elif pager := _PAGER.search(response.text):
        size, total = (int(number.replace(",", "")) for number in pager.groups())
    last = ceil(total / size)
    for page in sorted({last // 2, last} - {0, 1}):
        yield f"{address}{'&' if '?' in address else '?'}page={page}"


def _print(title: str, timings: list[Timing], target: int, most: int) -> None:
    if not timings:
        return
    print(f"\n{len(timings)} {title}")
    for clock in ("cpu", "wall"):
        times = [getattr(timing, clock) for timing in timings]
        over = sum(one > target for one in times)
        print(f"{clock}: median {median(times):.0f} ms, {over} over {target:,} ms")
    print(f"{'CPU':>7}{'wall':>7}{'first':>7}{'queries':>8}")
    for cpu, wall, first, queries, address in sorted(timings, reverse=True)[:most]:
        print(f"{cpu:7,.0f}{wall:7,.0f}{first:7,.0f}{queries:8}  {address}", flush=True)


def _print_whole_download(client: Client, address: str) -> None:
    started = time.perf_counter()
    size = sum(map(len, client.get(address)))
    seconds = time.perf_counter() - started
    # Tracing is slow, so it covers only the start.
    tracemalloc.start()
    response = client.get(address)
    deque(islice(response, 20), 0)
    response.close()
    held = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(f"{seconds:7.1f}{size / 1e6:7,.0f}{held / 1e6:7,.0f}  {address}", flush=True)


def time_pages(pattern: str, most: int) -> None:
    logging.disable(logging.WARNING)
    client, timings, statuses = admin_client(), [], Counter[int]()
    chosen = list(filter(re.compile(pattern).search, addresses()))
    gc.freeze()  # as the web server does
    for address in filterfalse(_DOWNLOAD.search, chosen):
        timing, response = _time(client, address)
        statuses[response.status_code] += 1
        if response.status_code >= 500:
            print(f"FAILED: {address}")
        elif response.status_code == 200 and not response.streaming:
            timings.append(timing)
            timings += [_time(client, later)[0] for later in _later_pages(address, response)]
    print(f"Statuses: {dict(statuses)}")
    _print("pages and API answers", timings, _PAGE_TARGET, most)


def time_downloads(pattern: str, most: int) -> None:
    logging.disable(logging.WARNING)
    client, timings = admin_client(), []
    for address in filter(_DOWNLOAD.search, filter(re.compile(pattern).search, addresses())):
        timing, response = _time(client, address)
        if response.status_code >= 500:
            print(f"FAILED: {address}")
        elif response.status_code == 200:
            timings.append(timing)
    _print("downloads, to their first rows", timings, _EXPORT_TARGET, most)
    print(f"\nWhole downloads\n{'s':>7}{'MB':>7}{'held':>7}")
    for timing in timings:
        if timing.address.endswith(".csv"):
            _print_whole_download(client, timing.address)


def time_deletion(dataset: Dataset) -> None:
    """Meanwhile a small write stands in for a vote, which waits for the same lock."""
    job = Job.objects.create(task=Task.LEARN, status=Job.Status.FINISHED)

    def delete() -> None:
        delete_dataset(dataset)
        for cleaning in Job.objects.filter(task=Task.CLEAN_UP):
            perform_job(cleaning.pk, clean_up)

    deletion = threading.Thread(target=delete)
    started, waits = time.perf_counter(), []
    deletion.start()
    while deletion.is_alive():
        asked = time.perf_counter()
        Job.objects.filter(pk=job.pk).update(attempts=F("attempts") + 1)
        waits.append(1000 * (time.perf_counter() - asked))
        time.sleep(0.02)
    print(
        f"\nDeleting the dataset: {time.perf_counter() - started:.1f} s. {len(waits):,} writes "
        f"meanwhile waited {median(waits):.0f} ms at the median, and {max(waits):,.0f} ms at most."
    )
