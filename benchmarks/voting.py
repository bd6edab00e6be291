"""Votes under load on loopback, beside Potato. A cycle is one vote and the next pair.

python -m benchmarks.voting REVIEWS [--potato PROGRAM]

REVIEWS needs 2,000 venues of 15 reviews or more. Install potato-annotation in an environment of
its own, and name its `potato` program.
"""

import argparse
import json
import re
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from statistics import median, quantiles
from typing import Any, NamedTuple
from urllib.parse import urljoin

import requests

from benchmarks.potato import potato_server, potato_voter
from tests.support.product import Product, eventually

CROWD, SECONDS, CYCLES_ALONE, PAIRS_A_VENUE = 16, 10, 200, 50
Voter = Callable[[], Callable[[], None]]  # joins, and gives the cycle


class Speed(NamedTuple):
    alone: float  # median, in milliseconds
    rate: float
    p95: float


def new_session() -> requests.Session:
    session = requests.Session()
    session.trust_env = False
    return session


def our_voter(link: str) -> Callable[[], None]:
    """Sends what the page's script sends."""
    session = new_session()
    session.get(link)
    token = {"csrfmiddlewaretoken": session.cookies["csrftoken"]}
    page = session.post(link, token).text

    def cycle() -> None:
        nonlocal page
        fields = dict(re.findall(r'name="(position|ticket)" value="(\w+)"', page))
        fields |= token | {"answer": "first", "seconds": "5"}
        response = session.post(f"{link}answer/", fields, headers={"X-Partial": "1"})
        page = response.text
        assert response.status_code == 200, page
        assert f'name="position" value="{int(fields["position"]) + 1}"' in page, page

    return cycle


def api_voter(platform: "Platform", study: dict[str, Any]) -> Callable[[], None]:
    session, url = new_session(), f"{platform.url}/api/v1/annotators/"
    session.headers.update(platform.headers)
    url += str(session.post(url, json={"study": study["id"]}).json()["id"])
    ballot = session.get(f"{url}/ballot/").json()["ballot"]

    def cycle() -> None:
        nonlocal ballot
        answer = {"position": ballot["position"], "ticket": ballot["ticket"], "answer": "first"}
        ballot = session.post(f"{url}/vote/", json=answer).json()["ballot"]

    return cycle


def milliseconds(action: Callable[[], Any]) -> float:
    started = time.perf_counter()
    action()
    return 1000 * (time.perf_counter() - started)


def crowd(voter: Voter, busy: Callable[[], Any]) -> tuple[float, list[float]]:
    """Cycles a second and each one's time, for as long as `busy` takes."""
    cycles, done = [voter() for _ in range(CROWD)], threading.Event()

    def keep_voting(cycle: Callable[[], None]) -> list[float]:
        times = []
        while not done.is_set():
            times.append(milliseconds(cycle))
        return times

    started = time.perf_counter()
    with ThreadPoolExecutor(CROWD) as threads:
        running = threads.map(keep_voting, cycles)
        try:
            busy()
        finally:
            done.set()
        times = [one for own in running for one in own]
    return len(times) / (time.perf_counter() - started), times


def measure(name: str, voter: Voter, peer: Speed | None = None) -> Speed:
    cycle = voter()
    alone = median(milliseconds(cycle) for _ in range(CYCLES_ALONE))
    rate, times = crowd(voter, lambda: time.sleep(SECONDS))
    speed = Speed(alone, rate, quantiles(times, n=20)[-1])
    line = (
        f"{name:34} alone {alone:6.1f} ms   {CROWD}: {rate:5.0f} a second, p95 {speed.p95:5.0f} ms"
    )
    if peer:
        gains = peer.alone / alone, rate / peer.rate, peer.p95 / speed.p95
        line += "   {:.1f}x, {:.1f}x, {:.1f}x".format(*gains)
    print(line, flush=True)
    return speed


def cold_page_kilobytes(link: str) -> float:
    session = new_session()
    session.get(link)
    page = session.post(link, {"csrfmiddlewaretoken": session.cookies["csrftoken"]})
    assets = re.findall(r'(?:src|href)="(/static/[^"]+)"', page.text)
    parts = [page, *(session.get(urljoin(link, asset)) for asset in assets)]
    return sum(len(part.content) for part in parts) / 1000


class Platform:
    def __init__(self, product: Product, reviews: Path) -> None:
        self.api, self.reviews, self.url = product.client(), reviews, product.url
        self.headers = {"Authorization": f"Bearer {product.run('token').stdout.strip()}"}
        self.run = self.import_and_rank()

    def finish(self, route: str, **request: Any) -> int:
        made = self.api("POST", f"{route}/", **request)["id"]

        def ended() -> bool:
            time.sleep(0.5)
            status = self.api("GET", f"{route}/{made}/").get("status")
            assert status != "failed"
            return status not in ("queued", "running", "choosing", "importing")

        eventually(ended, 600)
        return int(made)

    def import_and_rank(self) -> int:
        dataset = self.finish("datasets", files={"file": self.reviews.read_bytes()})
        return self.finish("runs", json={"dataset": dataset, "schemes": ["samr-vt", "chi2"]})

    def study(self, pairs: int, **design: Any) -> dict[str, Any]:
        design |= {"run": self.run, "schemes": ["samr-vt", "chi2"], "sampling": "random"}
        design |= {"venues": round(1.1 * pairs / PAIRS_A_VENUE), "pairs_per_venue": PAIRS_A_VENUE}
        study = self.api("POST", f"studies/{self.finish('studies', json=design)}/open/")
        assert study["pair_count"] >= pairs, study["shortfall"]
        return dict(study)

    def adaptive_study(self) -> dict[str, Any]:
        rows = (f"{p},s{s},Answer {s} to prompt {p}.\n" for p in range(800) for s in range(8))
        file = "".join(["prompt_id,system,text\n", *rows])
        made = self.finish("studies", files={"file": file}, data={"sampling": "adaptive"})
        return dict(self.api("POST", f"studies/{made}/open/"))

    def export(self, study: dict[str, Any], name: str) -> bytes:
        url = f"{self.url}/api/v1/studies/{study['id']}/{name}"
        return new_session().get(url, headers=self.headers).content


def report_exports(platform: Platform, study: dict[str, Any]) -> None:
    def count_of(rows: str) -> int:
        return int(platform.api("GET", f"studies/{study['id']}/{rows}/?page_size=1")["count"])

    while count_of("votes") < 10_000:
        crowd(lambda: our_voter(study["annotator_link"]), lambda: time.sleep(4))
    for rows in ("votes", "pairs"):
        size = count_of(rows)
        for name in (f"{rows}.csv", f"{rows}.jsonl"):
            taken = median(milliseconds(lambda n=name: platform.export(study, n)) for _ in range(5))
            print(f"{name}: {size:,} rows, {taken * 10_000 / size:.0f} ms for each 10,000")


def measure_potato(program: str, platform: Platform, study: dict[str, Any]) -> Speed:
    rows = map(json.loads, platform.export(study, "pairs.jsonl").splitlines())
    pairs, names = [(row["text_a"], row["text_b"]) for row in rows], count()
    with (
        tempfile.TemporaryDirectory() as folder,
        potato_server(program, pairs, Path(folder)) as url,
    ):
        return measure(
            f"Potato, {len(pairs):,} pairs",
            lambda: potato_voter(new_session(), url, f"voter{next(names)}"),
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reviews", type=Path)
    parser.add_argument("--potato")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        product = Product(Path(folder))
        try:
            product.start("serve")
            platform = Platform(product, options.reviews)
            first = platform.study(10_000)
            peer = measure_potato(options.potato, platform, first) if options.potato else None
            for study in (
                first,
                platform.study(10_000, votes_per_pair=3),
                platform.study(100_000),
                platform.study(100_000, votes_per_pair=3),
            ):
                link = study["annotator_link"]
                name = (
                    f"{study['pair_count']:,} pairs, {study['votes_per_pair'] or 'all'} to a pair"
                )
                measure(name, lambda link=link: our_voter(link), peer)
            measure("The same, by the API", lambda: api_voter(platform, study), peer)
            adaptive = platform.adaptive_study()["annotator_link"]
            measure("8 systems, adaptive", lambda: our_voter(adaptive), peer)
            print(f"Voting page, cold: {cold_page_kilobytes(link):.0f} kB")
            report_exports(platform, first)
            rate, times = crowd(lambda: our_voter(link), platform.import_and_rank)
            print(
                f"During an import and a run: {len(times):,} votes, none failed, {rate:.0f} a "
                f"second, p95 {quantiles(times, n=20)[-1]:.0f} ms, slowest {max(times):.0f} ms"
            )
        finally:
            product.stop()


if __name__ == "__main__":
    main()
