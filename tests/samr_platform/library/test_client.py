from types import SimpleNamespace

import pandas as pd
import pytest

import samr_platform as samr
from annotation.models import Study
from annotation.services.accounts.access import admin_user, issue_token
from samr_platform.library import client as client_module
from tests.support.product import free_port
from tests.support.samples import DEMO_FILE, csv_rows
from tests.support.steps import answer_all, join_study, work


@pytest.fixture
def steps():
    return []


@pytest.fixture
def client(live_server, monkeypatch, steps):
    """Its pauses are when the queued jobs are done."""
    clock = SimpleNamespace(sleep=lambda _: work(), monotonic=client_module.time.monotonic)
    monkeypatch.setattr(client_module, "time", clock)
    token = issue_token(admin_user(), name="tests")
    return samr.Client(live_server.url, token, progress=lambda step, _: steps.append(step))


def test_the_whole_flow_gives_what_the_functions_do(client, steps, tmp_path, monkeypatch):
    dataset = client.upload(pd.read_csv(DEMO_FILE), name="Street", invented=True)
    run = dataset.rank(schemes=["chi2", "tfidf"], min_count=2)
    study = run.create_study(schemes=["chi2", "tfidf"], venues=2, pairs_per_venue=2)
    no_votes = study.votes()
    assert "/vote/" in study.open()
    answer_all(join_study(Study.objects.get(), name="Ann"))
    study.close()

    assert (dataset.name, dataset.invented, dataset.review_count) == ("Street", True, 170)
    assert steps
    local = samr.rank(DEMO_FILE, "chi2", min_count=2)
    assert run.rankings(scheme="chi2")["review_id"] == local["review_id"]
    assert (len(no_votes), no_votes.columns) == (0, study.votes().columns)
    assert samr.agreement(study.votes()).mean_share == study.results()["mean_share"]
    study.add_judge("Copy", [{"pair": one.pair, "choice": one.choice} for one in study.votes()])
    assert study.results()["judges"][0]["decided"]["with_people"]["share"] == 1
    assert client.study(study.id).status == "closed"
    client.download(f"{study.path}votes.csv", tmp_path / "votes.csv")
    assert len(csv_rows((tmp_path / "votes.csv").read_bytes())) == 4
    monkeypatch.setattr(client_module, "_PAGE_SIZE", 4)
    assert len(set(client.table("venues/", dataset=dataset)["venue_id"])) == 10

    grades = {one.review_id: int(one.rank < 3) for one in local}
    dataset.add_scores("mine", grades)
    found = dataset.evaluate(grades, schemes=["chi2", "mine"], min_count=2).evaluation
    assert found.schemes["mine"]["ndcg5"].mean == found.schemes["chi2"]["ndcg5"].mean == 1
    mixing = dataset.evaluate(schemes=["chi2"], min_count=2, datasets=1)
    lengths = {row.review_id: len(row.text) for row in mixing.mixed_datasets()}
    assert mixing.add_scores("longest", lengths).evaluation.outside == {"longest": 0}
    lowest = samr.pairs(DEMO_FILE, ["chi2", "tfidf"], min_count=2)[0]
    assert run.disagreement("chi2", "tfidf")[0].spearman == pytest.approx(lowest.spearman, abs=1e-3)
    more = [{"venue_id": "copper-kettle", "text": "The soup was cold."}]
    assert (dataset.add(more)["imported_count"], dataset.review_count) == (1, 171)


def test_a_study_can_be_made_of_the_users_own_outputs(client):
    outputs = [
        {"prompt_id": prompt, "system": system, "text": f"Invented answer {prompt} by {system}"}
        for prompt in (1, 2)
        for system in ("Model A", "Model B")
    ]

    study = client.create_study(pd.DataFrame(outputs), name="Answers", markdown=True)

    assert (study.status, study.markdown, study.schemes) == ("draft", True, ["Model A", "Model B"])
    assert len(study.pairs()) == study.pair_count == 2
    study.delete()
    assert not client.table("studies/")


def test_refusals_failures_and_slow_jobs_say_what_happened(client):
    dataset = client.upload({"text": ["Cold soup", "Flat beer"]})

    with pytest.raises(samr.ServerError, match="topcis") as refused:
        dataset.rank(topcis=3)
    assert refused.value.status == 400
    started = dataset.rank(schemes=["chi2"], wait=False)
    with pytest.raises(TimeoutError, match="still queued"):
        started.wait(0)
    with pytest.raises(samr.ServerError, match="only one venue"):
        started.wait()
    with pytest.raises(samr.ServerError, match="token") as refused:
        samr.Client(client.url, "wrong").dataset(dataset.id)
    assert refused.value.status == 401
    with pytest.raises(samr.ServerError, match="Is the server running"):
        client_at(f"http://127.0.0.1:{free_port()}").dataset(1)


def client_at(url):
    client = samr.Client(url, "token")
    client.session.get_adapter(url).max_retries = client_module.Retry(0)
    return client
