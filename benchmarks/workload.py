"""Fills a workspace through a real server and its workers, and times each job and command."""

import csv
import gzip
import os
import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from django.db import connection

from tests.support.product import Product, eventually
from tests.support.samples import PAPER_SCHEMES

VOTES = 100_000
_ALONE = "samr-vt", "chi2", "surprise"  # each as a command and as a job
_DISTINCT = "review_id", "venue_id", "venue_name", "user_id", "text"


def write_reviews(source: Path, target: Path, *, copies: int, huge_venue: int) -> None:
    """Each copy has its own ids, names and texts. The huge venue is one more copy, run together."""
    with (gzip.open if source.suffix == ".gz" else open)(source, "rt", newline="") as file:
        rows = list(csv.DictReader(file))

    def copied(row: dict[str, str], mark: int) -> dict[str, str]:
        return row | {name: f"{row[name]} #{mark}" for name in _DISTINCT if mark and row.get(name)}

    with target.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        for mark, row in enumerate(islice(cycle(rows), huge_venue), copies):
            shared = {name: "Huge" for name in ("venue_id", "venue_name") if name in row}
            writer.writerow(copied(row, mark) | shared | {"category": rows[0]["category"]})
        writer.writerows(copied(row, mark) for mark in range(copies) for row in rows)


def processor_seconds() -> float:
    """This thread's, and that of the PostgreSQL process that serves it."""
    if connection.vendor != "postgresql":
        return time.thread_time()
    connection.ensure_connection()
    served = Path(f"/proc/{connection.connection.info.backend_pid}/schedstat").read_text()
    return time.thread_time() + int(served.split()[0]) / 1e9


def report(name: str, wall: float, cpu: float, megabytes: float) -> None:
    print(f"{name:64}{wall:8.1f} s{cpu:8.1f} s CPU{megabytes:7,.0f} MB", flush=True)


def _peak_megabytes(process: Path) -> float:
    found = re.search(r"VmHWM:\s*(\d+)", (process / "status").read_text())
    return int(found[1]) / 1024 if found else 0


def time_command(product: Product, name: str, *options: str, file: str = "reviews.csv") -> None:
    started = time.perf_counter()
    arguments = product.options([name, file, *options])
    process = subprocess.Popen(**arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    peak = 0.0  # the usage's own would start at this process's size
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        peak = max(peak, _peak_megabytes(Path(f"/proc/{process.pid}")))
        time.sleep(0.02)
    _, status, usage = ended
    title = " ".join(["samr", name, *options, "FAILED" if status else ""])
    cpu = usage.ru_utime + usage.ru_stime
    report(title, time.perf_counter() - started, cpu, peak)


def time_commands(product: Product) -> None:
    for scheme in _ALONE:
        time_command(product, "rank", "--scheme", scheme)
    time_command(product, "pairs", "--schemes", "chi2", "yates")
    time_command(product, "evaluate", "--scheme", "samr-vt", "--scheme", "chi2", "--datasets", "2")
    time_command(product, "items")
    time_command(product, "agreement", file="votes.csv")


def time_demo(folder: Path) -> None:
    product = Product(folder, NUMBA_CACHE_DIR=str(folder), SAMR_CACHE_DIR=str(folder))
    for name in ("samr demo, first start with no compiled kernels", "samr demo, again"):
        started = time.perf_counter()
        try:
            product.start("demo")
            print(f"{name:64}{time.perf_counter() - started:8.1f} s")
        finally:
            product.stop()


class Jobs:
    """CPU time is that of both workers, and memory the larger one's peak, as Linux gives them."""

    def __init__(self, product: Product) -> None:
        self.api, self.reviews = product.client(), product.folder / "reviews.csv"
        children = product.children().items()
        self.workers = [Path(f"/proc/{pid}") for name, pid in children if "worker" in name]

    def _cpu(self) -> float:
        stats = [(one / "stat").read_text().rpartition(")")[2].split() for one in self.workers]
        return sum(int(stat[11]) + int(stat[12]) for stat in stats) / os.sysconf("SC_CLK_TCK")

    @contextmanager
    def _timed(self, name: str) -> Iterator[None]:
        for worker in self.workers:
            (worker / "clear_refs").write_text("5")  # forgets the peak
        started, cpu = time.perf_counter(), self._cpu()
        yield
        peak = max(map(_peak_megabytes, self.workers))
        report(f"job: {name}", time.perf_counter() - started, self._cpu() - cpu, peak)

    def _ended(self, route: str) -> dict[str, Any]:
        def ended() -> dict[str, Any] | None:
            time.sleep(0.1)
            made: dict[str, Any] = self.api("GET", route)
            return None if made["status"] in ("queued", "running", "choosing") else made

        made: dict[str, Any] = eventually(ended, 3600)
        if made["status"] == "failed":
            print(f"  FAILED: {made['message']}")
        return made

    def finish(self, name: str, route: str, files: Any = None, **fields: Any) -> dict[str, Any]:
        with self._timed(name):
            sent = {"files": files} if files else {"json": fields}
            return self._ended(f"{route}/{self.api('POST', f'{route}/', **sent)['id']}/")

    def fill(self) -> None:
        """Run 1 has every quick scheme."""
        self.finish("import", "uploads", {"file": ("reviews.csv", self.reviews.read_bytes())})
        self.finish("run, seven schemes", "runs", dataset=1, schemes=["surprise", *PAPER_SCHEMES])
        with self._timed("findings, after that run"):
            self._ended("datasets/1/overview/")
        self.api("POST", "owner-links/all/", json={"dataset": 1})
        design = {"run": 1, "simulated": True, "min_reviews": 2, "venues": 2200}
        for sampling, each in (("extreme", 3), ("random", 50)):
            name = f"{sampling} pairs, {each} from each of {design['venues']:,} venues"
            choice = {"schemes": ["samr-vt", "chi2"], "sampling": sampling, "pairs_per_venue": each}
            self.finish(name, "studies", **design, **choice)
        self.finish("90 pairs", "studies", run=1, schemes=["chi2", "yates"], simulated=True)
        for number in (1, 2, 3):
            self.api("POST", f"studies/{number}/open/")
        trial = {"schemes": ["samr-vt", "chi2"], "datasets": 2}
        self.finish("evaluation, two schemes on two datasets", "evaluations", dataset=1, **trial)
        self.finish("item run, proposing names", "item-runs", dataset=1)
        self.finish("opinions", "opinion-runs", dataset=1)

    def learn(self) -> None:
        learned = self.finish("learning from the votes", "learned-schemes", simulated=True)
        for scheme in (learned["name"], *_ALONE):
            self.finish(f"run, {scheme}", "runs", dataset=1, schemes=[scheme])
