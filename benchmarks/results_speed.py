"""Times the results of studies with 100,000 votes, and the check that stops a study early.

python -m benchmarks.results_speed

Requests go through the whole of Django in this process. Each timed request follows a new vote.
The first request for a study reads all its votes, and later ones only the new ones.
"""

import os
import tempfile
import time
from collections.abc import Callable
from functools import partial
from statistics import median

import django

# Schemes, venues, pairs, annotators, votes for each pair
LARGE = (
    (2, 3000, 33_334, 1000, 3),
    (2, 3000, 100_000, 1000, 1),
    (2, 3000, 5000, 1000, 20),
    (2, 50, 50, 2000, 2000),
    (2, 3000, 16_667, 6, 6),
    (8, 3000, 33_334, 1000, 3),
    (100, 3000, 33_334, 1000, 3),
    (100, 20, 16_667, 6, 6),
)
SMALL = (2, 30, 90, 6, 6)


def timing(work: Callable[[], object], before: Callable[[], object], repeats: int = 7) -> str:
    times = []
    for _ in range(repeats):
        before()
        wall, cpu = time.perf_counter(), time.process_time()
        work()
        times.append((time.perf_counter() - wall, time.process_time() - cpu))
    wall, cpu = (1000 * median(column) for column in zip(*times, strict=True))
    return f"{wall:5.0f} ms ({cpu:4.0f} CPU)"


def main() -> None:
    from django.core.management import call_command
    from django.test import Client

    from annotation.models import Study
    from annotation.services.accounts.access import admin_user
    from annotation.services.studies.results import may_stop
    from tests.support.crowds import crowd_study

    call_command("migrate", verbosity=0)
    client = Client(HTTP_HOST="127.0.0.1")
    client.force_login(admin_user())

    def get(path: str) -> None:
        if client.get(path).status_code != 200:
            raise RuntimeError(f"{path} failed.")

    def add_vote(study: Study) -> None:
        number, invitation = study.annotators.count() + 1, study.invitations.get()
        newcomer = study.annotators.create(number=number, invitation=invitation)
        vote = {"position": 1, "a_first": True, "answer": "first"}
        study.votes.create(annotator=newcomer, pair=study.pairs.first(), **vote)

    for schemes, venues, pairs, annotators, each in (SMALL, *LARGE):
        shape = {"venues": venues, "pairs": pairs, "annotators": annotators}
        design = {"each": each, "votes_per_pair": each, "stop_early": True}
        study = crowd_study(
            None, schemes=[f"System {n}" for n in range(schemes)], **shape, **design
        )
        print(f"{schemes} schemes, {shape}, {each} votes a pair")
        page, vote = f"/studies/{study.pk}/results/", partial(add_vote, study)
        print(f"  {'the first request':44}{timing(partial(get, page), vote, repeats=1)}")
        for path in (page, f"/api/v1{page}", f"/api/v1{page}?matrix=false"):
            print(f"  {path:44}{timing(partial(get, path), vote)}", flush=True)
        print(f"  {'may_stop':44}{timing(partial(may_stop, study), vote)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(SAMR_HOME=home, DJANGO_SETTINGS_MODULE="samr_platform.settings")
        os.environ.update(DATABASE_URL="", REDIS_URL="")
        django.setup()
        main()
