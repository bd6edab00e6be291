import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotation import tasks
from annotation.models import Dataset, Evaluation, Job, StoredFile
from annotation.services.datasets.datasets import delete_dataset
from tests.support.samples import DEMO_FILE, csv_bytes
from tests.support.steps import command, work

IDS = [f"invented-{number}" for number in range(1, 171)]
GRADES = csv_bytes([(name, int(name.endswith("7"))) for name in IDS], ["review_id", "grade"])
SCORES = GRADES.replace(b"grade", b"score")


def upload(content):
    return SimpleUploadedFile("file.csv", content)


def add_scores(api, dataset, name="mine", content=SCORES):
    fields = {"dataset": dataset.pk, "name": name, "file": upload(content)}
    return api.post("/api/v1/outside-scores/", fields)


def evaluate(api, dataset, **fields):
    fields = {"dataset": dataset.pk, "schemes": ["chi2", "samr-vt"], "min_count": 2} | fields
    return api.post("/api/v1/evaluations/", fields)


def status_of(api, created):
    return api.get(f"/api/v1/evaluations/{created.json()['id']}/").json()


def test_each_dataset_is_a_task_and_in_any_order_they_give_the_commands_report(api, dataset, capfd):
    created = evaluate(api, dataset, datasets=3, pseudo_venues=2)
    last, *others = Job.objects.order_by("-pk")
    tasks.TASKS["samr.run_trial"](last.pk)
    midway = status_of(api, created)
    assert (len(others), midway["status"], midway["report"]) == (2, "queued", None)
    assert midway["progress"] == pytest.approx(1 / 3)
    work()

    options = "--datasets=3 --pseudo-venues=2 --min-count=2 --scheme=chi2 --scheme=samr-vt --json"
    command("evaluate", DEMO_FILE, *options.split())

    assert status_of(api, created)["status"] == "finished"
    assert status_of(api, created)["report"] == json.loads(capfd.readouterr().out)


def test_outside_scores_are_evaluated_against_grades_in_the_api_and_on_a_page(api, admin, dataset):
    assert add_scores(api, dataset).json()["matched_count"] == 170

    created = evaluate(api, dataset, schemes=["mine", "chi2"], grades=upload(GRADES))
    work()

    report = status_of(api, created)["report"]
    assert (report["order"][0], report["schemes"]["mine"]["ndcg5"]["mean"]) == ("mine", 1)
    page = admin.get(Evaluation.objects.get().get_absolute_url()).text
    assert "NDCG@5 by scheme" in page
    assert page.index(">mine</text>") < page.index(">Chance</text>")
    assert ">1.000</text>" in page


def test_the_command_takes_outside_scores_and_grades(tmp_path, capfd):
    (tmp_path / "s").write_bytes(SCORES)
    (tmp_path / "g").write_bytes(GRADES)

    files = f"--scores=mine={tmp_path / 's'}", f"--grades={tmp_path / 'g'}"
    command("evaluate", DEMO_FILE, *files, "--scheme=mine")

    header, best, chance = capfd.readouterr().out.splitlines()[:3]
    assert header.split()[:4] == ["Scheme", "NDCG@5", "Precision@5", "MAP"]
    assert (best.split()[:2], chance.split()[0]) == (["mine", "1.000"], "chance")


def test_outside_scores_become_a_scheme_in_runs_and_studies(api, dataset):
    add_scores(api, dataset)
    run = api.post("/api/v1/runs/", {"dataset": dataset.pk, "schemes": ["mine", "random"]}).json()
    work()
    study = api.post("/api/v1/studies/", {"run": run["id"], "schemes": ["mine", "random"]}).json()
    work()

    pairs = api.get(f"/api/v1/studies/{study['id']}/pairs/").json()["results"]

    assert {(pair["scheme_a"], pair["review_a"][-1]) for pair in pairs} == {("mine", "7")}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("mine", SCORES, "is taken"),
        ("chi2", SCORES, "is taken"),
        ("undecided", SCORES, "is taken"),
        ("My ranker", SCORES, "cannot name a scheme"),
        ("other", b"review_id,score\nx,1\n", "ids look like invented-"),
    ],
    ids=["twice", "built in", "reserved", "malformed", "unknown ids"],
)
def test_bad_outside_scores_store_nothing(api, dataset, name, content, message):
    add_scores(api, dataset)

    assert message in add_scores(api, dataset, name, content).json()["detail"]
    assert StoredFile.objects.count() == 2


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"own_reviews": 100}, "No pseudo-venue"),
        ({"schemes": ["lda"]}, "no scheme 'lda'"),
        ({"grades": upload(b"review_id,grade\nx,1\n")}, "No review_id in the grades"),
    ],
)
def test_an_evaluation_that_cannot_work_is_refused_at_once(api, dataset, fields, message):
    assert message in evaluate(api, dataset, **fields).json()["detail"]
    assert (Job.objects.count(), StoredFile.objects.count()) == (0, 1)


def test_an_evaluation_starts_and_is_cancelled_from_its_pages(admin, dataset):
    path = reverse("evaluations", args=[dataset.pk])
    defaults = {field.name: field.value() for field in admin.get(path).context["form"]}
    form = {name: value for name, value in defaults.items() if value is not None}
    assert "Dataset 1 of 10: Waiting for a worker" in admin.post(path, form, follow=True).text

    admin.post(reverse("evaluation-cancel", args=[Evaluation.objects.get().pk]))
    work()

    assert [job.status for job in Job.objects.all()] == ["cancelled"] * 10
    assert Evaluation.objects.get().report is None


def test_deleting_a_dataset_takes_its_evaluations_and_scores(api, dataset):
    add_scores(api, dataset)
    evaluate(api, dataset, grades=upload(GRADES))

    delete_dataset(dataset)

    assert not any(model.objects.exists() for model in (Dataset, Evaluation, Job, StoredFile))
