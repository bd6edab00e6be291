"""Processes that die, and a broker that loses or repeats messages."""

import os
import signal

import pytest
import requests
from celery import Celery

from tests.processes.work import open_study, outcome, start_run, stored_votes, voting
from tests.support.product import eventually, is_listening
from tests.support.samples import csv_bytes, planted_reviews

REVIEWS = csv_bytes(planted_reviews(reviews=1500, venues=100))
LONG_RUN = {"schemes": ["samr-vt", "chi2"], "rounds": 300, "topics": 60}


def test_every_acknowledged_vote_outlives_a_killed_web_process(product):
    product.environment["SAMR_WEB_PROCESSES"] = "2"
    product.start("serve")
    api = product.client()
    study = open_study(api, REVIEWS, venues=100, pairs_per_venue=5)

    with voting(api, study, voters=8) as acknowledged:
        for _ in range(2):
            goal = len(acknowledged) + 40
            eventually(lambda goal=goal: len(acknowledged) >= goal)
            killed = product.children()["web"]
            os.kill(killed, signal.SIGKILL)
            eventually(lambda killed=killed: product.children().get("web", killed) != killed)
            eventually(lambda: is_listening(product.port))
        goal = len(acknowledged) + 40
        eventually(lambda: len(acknowledged) >= goal)

    stored = stored_votes(api, study)
    assert len(stored) == len(set(stored))
    assert set(acknowledged) <= set(stored)
    assert len(stored) - len(acknowledged) <= 8  # an answer may be lost as the voters stop
    assert sum(one["vote_count"] for one in api("GET", "annotators/")["results"]) == len(stored)


def test_a_job_whose_worker_is_killed_shows_nothing_and_finishes_once(product):
    product.environment["SAMR_WORKER_TIMEOUT"] = "6"
    product.start("serve")
    api = product.client()
    worker = product.children()["worker --jobs=long"]
    run = start_run(api, REVIEWS, **LONG_RUN)
    eventually(lambda: "round" in api("GET", run)["message"])

    os.kill(worker, signal.SIGKILL)

    with pytest.raises(AssertionError, match="has no rankings"):
        api("GET", f"{run}rankings/")
    assert outcome(api, run) == "finished"
    assert api("GET", f"{run}rankings/")["count"] == 1500 * 2
    assert api("GET", "jobs/?task=samr.train")["results"][0]["attempts"] == 2


@pytest.mark.once
def test_jobs_outlive_a_restart_of_redis_and_a_second_delivery(redis_server, product):
    product.environment |= {"REDIS_URL": redis_server.url, "SAMR_WORKER_TIMEOUT": "9"}
    product.start("serve")
    api = product.client()
    running = start_run(api, REVIEWS, **LONG_RUN)
    eventually(lambda: "round" in api("GET", running)["message"])

    def deliver_again():
        with Celery(broker=redis_server.url, set_as_current=False, fixups=[]) as sender:
            for job in api("GET", "jobs/?task=samr.train")["results"]:
                sender.send_task(job["task"], [job["id"]], queue="samr-long")

    deliver_again()
    redis_server.stop()
    unsent = f"runs/{api('POST', 'runs/', json={'dataset': 1, 'schemes': ['chi2']})['id']}/"
    health = requests.get(f"{product.url}/health/")
    redis_server.start()
    assert (outcome(api, running), outcome(api, unsent)) == ("finished", "finished")
    deliver_again()
    last = start_run(api, REVIEWS, **LONG_RUN | {"schemes": ["chi2"]})  # behind those copies

    assert outcome(api, last) == "finished"
    assert (health.status_code, health.json()["broker"]) == (200, "unreachable")
    assert [job["attempts"] for job in api("GET", "jobs/?task=samr.train")["results"]] == [1, 1, 1]
    assert api("GET", f"{running}rankings/")["count"] == 1500 * 2
    assert api("GET", f"{unsent}rankings/")["count"] == 1500
    assert not (product.home / "broker.sqlite3").exists()
