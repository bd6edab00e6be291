import io

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from annotation.models import Dataset, Run
from samr_platform.address import Address
from tests.support.samples import DEMO_FILE
from tests.support.steps import streamed, work


def post(api, path, status=201, **fields):
    response = api.post(f"/api/v1/{path}/", fields, format="json")
    assert response.status_code == status, response.content
    return response.json()


def get(api, path, **query):
    response = api.get(f"/api/v1/{path}/", query)
    assert response.status_code == 200, response.content
    return response.json()


def test_a_script_goes_from_upload_to_results(api):
    file = SimpleUploadedFile("street.csv", DEMO_FILE.read_bytes())
    dataset = api.post("/api/v1/datasets/", {"file": file}).json()
    assert (dataset["name"], dataset["review_count"], dataset["venue_count"]) == ("street", 170, 10)

    run = post(
        api,
        "runs",
        dataset=dataset["id"],
        schemes=["samr-vt", "chi2"],
        topics=5,
        min_count=2,
        stop_words=["The", "and"],
    )
    assert (run["status"], run["stop_words"]) == ("queued", ["and", "the"])
    work()
    assert len(get(api, f"runs/{run['id']}")["objective"]) == 25

    schemes = ["samr-vt", "chi2"]
    study = post(api, "studies", run=run["id"], schemes=schemes, venues=2, simulated=True)
    assert (study["status"], study["annotator_link"]) == ("choosing", None)
    work()
    assert post(api, f"studies/{study['id']}/open", 200)["pair_count"] == 6

    pairs = get(api, f"studies/{study['id']}/pairs")["results"]
    voter = f"annotators/{post(api, 'annotators', study=study['id'])['id']}"
    post(api, f"{voter}/vote", 200, position=1, answer="undecided")
    assert post(api, f"{voter}/undo", 200, position=1)["vote_count"] == 0
    while ballot := get(api, f"{voter}/ballot")["ballot"]:
        answer = "first" if ballot["first"] in {pair["text_b"] for pair in pairs} else "second"
        post(api, f"{voter}/vote", 200, position=ballot["position"], answer=answer)

    assert post(api, f"studies/{study['id']}/close", 200)["status"] == "closed"
    results = get(api, f"studies/{study['id']}/results")
    assert results["mean_share"] == {"samr-vt": 0, "chi2": 1}
    assert (results["mean_bangdiwala_b"], results["simulated"]) == (None, True)


def test_a_bad_upload_names_its_cause(api):
    response = api.post("/api/v1/datasets/", {"file": SimpleUploadedFile("a.csv", b"a,b\n1,2\n")})

    assert response.status_code == 400
    assert response.json() == {
        "detail": "No 'text' column, and none that holds sentences. Which column is the reviews' "
        "text, if any is? Columns found: a, b."
    }
    assert not Dataset.objects.exists()


@pytest.mark.parametrize(
    "bad",
    [{"topics": 0}, {"schemes": ["lda"]}, {"schemes": []}, {"penalty": "nan"}, {"dataset": 1.5}],
)
def test_bad_run_settings_start_nothing(api, dataset, bad):
    refusal = post(api, "runs", 400, **{"dataset": dataset.pk} | bad)

    assert next(iter(bad)).rstrip("s") in str(refusal)
    assert not Run.objects.exists()


def test_a_misspelt_setting_is_refused_rather_than_ignored(api, dataset):
    assert "topic" in post(api, "runs", 400, dataset=dataset.pk, topic=5)


def test_an_unfinished_run_has_no_rankings_and_can_be_cancelled(api, queued_run):
    assert api.get(f"/api/v1/runs/{queued_run.pk}/rankings.csv").status_code == 409

    assert post(api, f"runs/{queued_run.pk}/cancel", 200)["status"] == "cancelled"
    assert get(api, "runs", status="cancelled")["count"] == 1


def test_a_topic_can_be_named_and_nothing_else_changes(api, run):
    topic = get(api, "topics", run=run.pk, number=2)["results"][0]

    changes = {"name": "Bikes", "number": 9}
    named = api.patch(f"/api/v1/topics/{topic['id']}/", changes, format="json").json()

    assert named == topic | {"name": "Bikes"}


def test_lists_filter_and_link_to_the_next_page_at_the_public_address(api, run, settings):
    settings.SAMR_ADDRESS = Address(public_url="https://votes.example.org")

    page = get(api, f"runs/{run.pk}/rankings", scheme="chi2", max_rank=2, page_size=3)

    assert page["count"] == 20
    assert [(row["scheme"], row["rank"]) for row in page["results"]] == [
        ("chi2", rank) for rank in (1, 2, 1)
    ]
    assert page["next"].startswith(f"https://votes.example.org/api/v1/runs/{run.pk}/rankings/?")
    assert get(api, "venues", dataset=run.dataset_id, category="Gym")["count"] == 2
    assert get(api, "reviews", venue_id="forno-blu", search="tiramisu")["count"] == 2
    assert get(api, "schemes")["results"][0]["name"] == "surprise"


def test_the_upload_and_the_seven_facets_can_be_downloaded(api, run):
    upload = streamed(api.get(f"/api/v1/datasets/{run.dataset_id}/file/"))
    model = np.load(io.BytesIO(streamed(api.get(f"/api/v1/runs/{run.pk}/model/"))))

    assert upload == DEMO_FILE.read_bytes()
    assert model["phi_topic"].shape == (5, len(model["vocabulary"]))
    assert model["eta_user"].shape == (len(model["user_ids"]), 5)
    assert model["theta_topic"].shape == (5, len(model["venue_ids"]))


def test_the_schema_is_valid_and_its_page_loads_nothing_from_elsewhere(admin):
    schema = io.StringIO()
    call_command("spectacular", validate=True, fail_on_warn=True, stdout=schema)

    page = admin.get("/api/v1/docs/").text

    assert "/api/v1/runs/{id}/rankings.{extension}" in schema.getvalue()
    assert 'src="/static/drf_spectacular_sidecar/' in page
    assert "https://" not in page


def test_a_route_without_its_slash_is_an_error_and_not_a_redirect(api, dataset):
    response = api.post("/api/v1/runs", {"dataset": dataset.pk})

    assert response.status_code == 404
    assert "end with a slash" in response.json()["detail"]


def test_studies_filter_by_the_status_that_they_show(api, draft):
    post(api, "studies", run=draft.source.run_id, schemes=draft.schemes, min_reviews=500)
    work()
    post(api, "studies", run=draft.source.run_id, schemes=draft.schemes)

    for status in ("draft", "failed", "choosing"):
        assert [one["status"] for one in get(api, "studies", status=status)["results"]] == [status]
