"""Times the demo's start, and each page, API route and job of a real server on loopback.

python -m benchmarks.interfaces REVIEWS
"""

import random
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import requests

from tests.processes.product import PASSWORD, Product, eventually
from tests.samples import PAPER_SCHEMES

PAGES = """/ /datasets/1/ /runs/2/ /runs/2/topics/ /runs/2/venues/ /runs/2/venues/1/ /studies/
/studies/1/pairs/ /studies/1/results/ /studies/1/invite/ /api/v1/runs/2/rankings/
/api/v1/runs/2/rankings.csv?scheme=samr-vt /api/v1/runs/2/rankings.jsonl?scheme=samr-vt
/api/v1/studies/1/votes/ /api/v1/studies/1/votes.csv /api/v1/studies/1/results/
/datasets/1/read/ /datasets/1/read/?search=rude /venues/1/ /evaluations/1/ /item-runs/1/"""


def report(name: str, seconds: float) -> None:
    print(f"{name:58}{seconds * 1000:9,.0f} ms", flush=True)


@contextmanager
def timed(name: str) -> Iterator[None]:
    started = time.perf_counter()
    yield
    report(name, time.perf_counter() - started)


def report_median(name: str, request: Callable[[], requests.Response], repeats: int) -> None:
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        request().raise_for_status()
        times.append(time.perf_counter() - started)
    report(name, median(times))


def post_form(session: requests.Session, url: str, **fields: object) -> requests.Response:
    headers = {"X-CSRFToken": session.cookies["csrftoken"], "X-Partial": "1"}
    return session.post(url, fields, headers=headers)


def time_jobs(product: Product, path: str) -> dict[str, object]:
    api = product.client()

    def finish(name: str, route: str, **fields: object) -> None:
        with timed(f"{name}, from request to finished"):
            own = f"{route}/{api('POST', f'{route}/', json=fields)['id']}/"
            eventually(lambda: api("GET", own)["status"] in ("finished", "draft"), 600)

    with timed("upload"):
        api("POST", "datasets/", files={"file": Path(path).read_bytes()})
    finish("first run, samr-vt", "runs", dataset=1, schemes=["samr-vt"])
    finish("run, the paper's six schemes", "runs", dataset=1, schemes=PAPER_SCHEMES)
    finish("run, samr-vt", "runs", dataset=1, schemes=["samr-vt"])
    for name in ("first study's pairs", "study's pairs"):
        finish(name, "studies", run=2, schemes=["samr-vt", "chi2"])
    finish("run, surprise", "runs", dataset=1, schemes=["surprise"])
    finish("evaluation, samr-vt and chi2", "evaluations", dataset=1, schemes=["samr-vt", "chi2"])
    finish("item run, proposing names", "item-runs", dataset=1)
    venue = api("GET", "venues/")["results"][0]["venue_id"]
    link = api("POST", "owner-links/", json={"dataset": 1, "venue_id": venue})["link"]
    report_median("an owner's page", lambda: requests.get(link), 5)
    return api("POST", "studies/1/open/")


def time_votes(link: str, pair_count: int) -> None:
    session, positions = requests.Session(), iter(range(1, pair_count + 1))
    session.get(link)
    post_form(session, link)

    def vote() -> requests.Response:
        answer = random.choice(["first", "second"])
        return post_form(session, f"{link}answer/", position=next(positions), answer=answer)

    report_median("a vote and the next pair", vote, pair_count)


def main(path: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        product = Product(Path(folder), NUMBA_CACHE_DIR=folder, SAMR_CACHE_DIR=folder)
        try:
            for name in ("samr demo, first start with no compiled kernels", "samr demo, again"):
                with timed(name):
                    product.start("demo")
                product.stop()
            admin, link = requests.Session(), product.start("serve")["Admin"]
            admin.get(link)
            post_form(admin, link, new_password1=PASSWORD, new_password2=PASSWORD)
            study = time_jobs(product, path)
            for _ in range(2):
                time_votes(study["annotator_link"], study["pair_count"])
            for page in PAGES.split():
                report_median(page, lambda page=page: admin.get(product.url + page), 5)
        finally:
            with timed("stopping"):
                product.stop()


if __name__ == "__main__":
    main(sys.argv[1])
