"""Work for a running product, given through its API."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

import requests

from tests.support.product import eventually
from tests.support.samples import DEMO_FILE, PAPER_SCHEMES


def outcome(api, path):
    eventually(lambda: api("GET", path).get("status") not in ("queued", "running", "choosing"))
    return api("GET", path).get("status")


def upload(api, content=None):
    dataset = api("POST", "datasets/", files={"file": content or DEMO_FILE.read_bytes()})["id"]
    outcome(api, f"datasets/{dataset}/")
    return dataset


def start_run(api, content=None, **settings):
    fields = {"dataset": upload(api, content), "schemes": PAPER_SCHEMES}
    return f"runs/{api('POST', 'runs/', json=fields | settings)['id']}/"


def open_study(api, content=None, **settings):
    run = start_run(api, content, schemes=["chi2", "random"], min_count=2)
    assert outcome(api, run) == "finished"
    fields = {"run": api("GET", run)["id"], "schemes": ["chi2", "random"], "simulated": True}
    study = api("POST", "studies/", json=fields | settings)["id"]
    assert outcome(api, f"studies/{study}/") == "draft"
    return api("POST", f"studies/{study}/open/")


@contextmanager
def voting(api, study, voters=6):
    """Simulated voters, who vote until the block ends and send again what gets no answer.

    Yields the acknowledged votes as they come, each as (annotator's number, position).
    """
    acknowledged, done = [], Event()

    def vote(voter):
        position = 1
        while position <= study["pair_count"] and not done.is_set():
            ballot = {"position": position, "answer": "first"}
            try:
                api("POST", f"annotators/{voter['id']}/vote/", json=ballot)
            except requests.RequestException:
                done.wait(0.05)
            else:
                acknowledged.append((voter["number"], position))
                position += 1

    joined = [api("POST", "annotators/", json={"study": study["id"]}) for _ in range(voters)]
    with ThreadPoolExecutor(voters) as threads:
        results = threads.map(vote, joined)
        try:
            yield acknowledged
        finally:
            done.set()
        list(results)


def stored_votes(api, study):
    votes, page = [], {"next": True}
    while page["next"]:
        query = {"page_size": 1000, "page": len(votes) // 1000 + 1}
        page = api("GET", f"studies/{study['id']}/votes/", params=query)
        votes += [(int(vote["annotator"]), vote["position"]) for vote in page["results"]]
    return votes
