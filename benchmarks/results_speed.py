"""Times the results of studies with 100,000 votes, and the check that stops a study early.

python -m benchmarks.results_speed

Requests go to a real web process over loopback, and each follows a new vote.
"""

import os
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import django
import requests

from tests.support.product import Product, eventually, is_listening

# Schemes, venues, pairs, annotators, votes for each pair
SHAPES = (
    (2, 30, 90, 6, 6),
    (2, 3000, 16_667, 6, 6),
    (2, 3000, 100_000, 2000, 1),
    (2, 3000, 33_334, 1000, 3),
    (2, 3000, 5000, 1000, 20),
    (2, 1000, 1250, 2000, 80),
    (2, 50, 50, 2000, 2000),
    (8, 3000, 33_334, 1000, 3),
    (100, 3000, 33_334, 1000, 3),
    (100, 20, 16_667, 6, 6),
)


def report(
    name: str, work: Callable[[], object], before: Callable[[], object], repeats: int = 5
) -> None:
    times = []
    for _ in range(repeats):
        before()
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    print(f"  {name:44}{1000 * median(times):5.0f} ms", flush=True)


def main(product: Product) -> None:
    from django.test import Client

    from annotation.models import Study
    from annotation.services.accounts.access import admin_user
    from annotation.services.studies.results import may_stop
    from tests.support.crowds import crowd_study

    admin = Client()
    admin.force_login(admin_user())

    def get(path: str) -> None:
        cookies = {"sessionid": admin.cookies["sessionid"].value}
        requests.get(product.url + path, cookies=cookies).raise_for_status()

    def restart() -> None:
        product.stop()
        product.launch("web", "--port", product.port)
        eventually(lambda: is_listening(product.port))
        get("/static/icon.svg")

    def add_vote(study: Study) -> None:
        number, invitation = study.annotators.count() + 1, study.invitations.get()
        newcomer = study.annotators.create(number=number, invitation=invitation)
        vote = {"position": 1, "a_first": True, "answer": "first"}
        study.votes.create(annotator=newcomer, pair=study.pairs.first(), **vote)

    restart()
    for schemes, venues, pairs, annotators, each in SHAPES:
        shape = {"venues": venues, "pairs": pairs, "annotators": annotators}
        design = {"each": each, "votes_per_pair": each, "stop_early": True}
        study = crowd_study(
            None, schemes=[f"System {n}" for n in range(schemes)], **shape, **design
        )
        print(f"{schemes} schemes, {shape}, {each} votes a pair")
        page, vote = f"/studies/{study.pk}/results/", partial(add_vote, study)
        report("the first view, of votes that came unseen", partial(get, page), vote, repeats=1)
        restart()
        report("the first view of a new process", partial(get, page), vote, repeats=1)
        for path in (page, f"/api/v1{page}", f"/api/v1{page}?matrix=true"):
            report(path, partial(get, path), vote)
        report("may_stop", partial(may_stop, study), vote)
    report("The API's schema, in a new process", partial(get, "/api/v1/schema/"), restart, 1)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(DATABASE_URL="", REDIS_URL="", SAMR_WEB_PROCESSES="1")
        product = Product(Path(folder))
        product.migrate()
        os.environ.update(product.environment, DJANGO_SETTINGS_MODULE="samr_platform.settings")
        django.setup()
        try:
            main(product)
        finally:
            product.stop()
