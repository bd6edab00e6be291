import pytest
from django.urls import reverse

from annotation.models import Job
from annotation.services.operations.queues import Task
from annotation.services.rankings.evaluations import start_evaluation
from annotation.services.rankings.item_runs import start_item_run
from modeling.common.settings import ItemSettings, MixSettings, RankSettings
from tests.support.steps import work


def fail(jobs):
    jobs.update(status="failed", message="It broke.")


def test_a_failed_run_has_a_button_that_leads_back_to_it(admin, queued_run):
    page, button = queued_run.get_absolute_url(), reverse("job-retry", args=[queued_run.job_id])
    assert button not in admin.get(page).text
    fail(Job.objects.filter(run=queued_run))
    assert button in admin.get(page).text

    pressed = [admin.post(button, {"next": page}).url for _ in range(2)]
    work()

    assert pressed == [page, page]
    assert queued_run.published_rankings.count() == 6


def test_the_button_leads_to_no_other_site(admin, queued_run):
    button = reverse("job-retry", args=[queued_run.job_id])

    assert admin.post(button, {"next": "https://example.org/"}).url == "/"
    assert admin.get(button).status_code == 405


@pytest.mark.parametrize("task", list(Task))
def test_the_api_lists_and_retries_a_failed_job_of_any_kind(api, task):
    job = Job.objects.create(task=task, status="failed", attempts=3)

    listed = api.get("/api/v1/jobs/?status=failed").json()["results"]
    first, second = (api.post(f"/api/v1/jobs/{job.pk}/retry/") for _ in range(2))

    assert [one["id"] for one in listed] == [job.pk]
    assert (first.json()["status"], first.json()["attempts"]) == ("queued", 0)
    assert second.status_code == 409


@pytest.mark.parametrize("way", ["page", "api"])
def test_an_evaluation_does_only_its_failed_trials_again(admin, api, dataset, way):
    evaluation = start_evaluation(
        dataset, settings=RankSettings(min_count=2), mix=MixSettings(datasets=3), schemes=["chi2"]
    )
    fail(Job.objects.filter(trial__number=1))
    work()
    button = reverse("evaluation-retry", args=[evaluation.pk])
    assert button in admin.get(evaluation.get_absolute_url()).text

    if way == "page":
        admin.post(button)
    else:
        assert api.post(f"/api/v1/evaluations/{evaluation.pk}/retry/").json()["status"] == "queued"

    assert [job.trial.number for job in Job.objects.filter(status="queued")] == [1]
    work()
    assert api.get(f"/api/v1/evaluations/{evaluation.pk}/").json()["report"]["unit_count"] == 3
    assert api.post(f"/api/v1/evaluations/{evaluation.pk}/retry/").status_code == 409


def test_a_study_and_an_item_run_have_the_button_too(admin, api, draft):
    items = start_item_run(draft.source.dataset, settings=ItemSettings())
    fail(Job.objects.filter(pk__in=[draft.job_id, items.job_id]))

    for one in (draft, items):
        page = admin.get(one.get_absolute_url(), follow=True).text
        assert reverse("job-retry", args=[one.job_id]) in page
    assert api.post(f"/api/v1/studies/{draft.pk}/retry/").json()["status"] == "choosing"
    work()
    assert api.get(f"/api/v1/studies/{draft.pk}/").json()["status"] == "draft"
