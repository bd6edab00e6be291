"""Deleting runs and schemes, starting again from a run's settings, and scores with gaps."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.models import (
    Evaluation,
    ItemRun,
    Job,
    LearnedScheme,
    OutsideScores,
    RankedItem,
    RankedReview,
    Review,
    Run,
    StoredFile,
)
from annotation.services.datasets.datasets import delete_abandoned_datasets
from annotation.services.datasets.menus import set_menu
from annotation.services.operations import bulk
from annotation.services.operations.files import read_stored
from annotation.services.operations.jobs import cancel_job
from annotation.services.operations.queues import Task
from annotation.services.owners.links import create_owner_link
from annotation.services.rankings.evaluations import start_evaluation
from annotation.services.rankings.item_runs import start_item_run
from annotation.services.rankings.learning import start_learning
from annotation.services.rankings.pairing import create_study
from annotation.services.rankings.runs import start_run
from annotation.services.rankings.schemes import add_outside_scores
from annotation.services.studies.studies import discard_study
from modeling.common.errors import InputError
from modeling.common.settings import ItemSettings, MixSettings, PairSettings, RankSettings
from modeling.files.options import ReadOptions
from tests.support.samples import csv_bytes
from tests.support.steps import vote_for, work

SETTINGS = RankSettings(topics=7, min_count=2, seed=41, stop_words=frozenset({"zebra", "the"}))


def numbers(reviews, column="score"):
    return csv_bytes([(one.key, n % 3) for n, one in enumerate(reviews)], ["review_id", column])


def upload(dataset, reviews=None):
    content = numbers(Review.objects.all() if reviews is None else reviews)
    return add_outside_scores(dataset, name="mine", file_name="s.csv", content=content)


def ranked(dataset, *schemes):
    run = start_run(dataset, settings=SETTINGS, schemes=schemes)
    work()
    return Run.visible().get(pk=run.pk)


@pytest.fixture
def item_run(dataset):
    venue = dataset.venues.earliest("pk")
    set_menu(venue, ["coffee", "staff"])
    truth = csv_bytes(
        [(venue.key, "coffee", 4), (venue.key, "staff", 2)], ["venue_id", "item", "x"]
    )
    options = ReadOptions({"mean_stars": "x"})
    run = start_item_run(
        dataset,
        settings=ItemSettings(seed=41),
        schemes=["frequency"],
        truth=("truth.csv", truth),
        options=options,
    )
    work()
    return run


def test_a_run_goes_with_all_that_it_stored_after_a_question(admin, run):
    link = create_owner_link(run.dataset.venues.first(), scheme="chi2")
    path = f"/runs/{run.pk}/delete/"
    assert path in admin.get(run.get_absolute_url()).text
    assert "1 owner link will go back to the usual order" in admin.get(path).text

    assert "Deleted “Run 1”" in admin.post(path, follow=True).text
    assert [model.objects.count() for model in (Run, RankedReview, Job, StoredFile)] == [0, 0, 1, 1]
    assert Job.objects.get().overview
    work()
    assert "Needs action" in admin.get(link.get_absolute_url()).text


def test_large_runs_vanish_at_once_and_a_worker_removes_them(api, run, item_run, monkeypatch):
    monkeypatch.setattr(bulk, "_FEW_ROWS", 0)
    for path in (f"/api/v1/runs/{run.pk}/", f"/api/v1/item-runs/{item_run.pk}/"):
        assert api.delete(path).status_code == 204
        assert api.get(path).status_code == 404
    assert api.get("/api/v1/topics/").json()["results"] == []
    assert RankedReview.objects.exists()

    Job.objects.filter(task=Task.CLEAN_UP).delete()  # as if the request had been killed
    delete_abandoned_datasets()
    work()

    left = Run, ItemRun, RankedReview, RankedItem, StoredFile
    assert [model.objects.count() for model in left] == [0, 0, 0, 0, 1]


def test_what_a_study_rests_on_stays_until_its_draft_is_discarded(admin, api, dataset):
    scores, run = upload(dataset), ranked(dataset, "mine", "chi2")
    draft = create_study(run, schemes=["mine", "chi2"], settings=PairSettings(), name="Ours")
    paths = [f"/outside-scores/{scores.pk}/", f"/runs/{run.pk}/"]

    for path in paths:
        assert "“Ours” rests on it" in admin.get(f"{path}delete/").text
        assert admin.post(f"{path}delete/").status_code == 409
        assert api.delete(f"/api/v1{path}").status_code == 409
    discard_study(draft)
    assert [api.delete(f"/api/v1{path}").status_code for path in paths] == [204, 204]
    with pytest.raises(InputError, match="has been deleted"):
        create_study(run, schemes=["mine", "chi2"], settings=PairSettings())


def test_deleted_scores_free_their_name_and_leave_finished_runs_whole(admin, api, dataset):
    path = f"/api/v1/outside-scores/{upload(dataset).pk}/"
    run = start_run(dataset, settings=SETTINGS, schemes=["mine"])
    assert "Run 1 is using it" in api.delete(path).json()["detail"]
    work()

    assert api.delete(path).status_code == 204
    assert api.get(f"/api/v1/runs/{run.pk}/rankings/").json()["count"] == 170
    assert "Deleted since: mine" in admin.post(f"/runs/{run.pk}/again/", follow=True).text
    assert not StoredFile.objects.filter(name="s.csv").exists()
    assert upload(dataset).name == "mine"


def test_a_learned_scheme_can_go_unless_a_study_compares_it(admin, api, study):
    vote_for(study, "aabbaabb")
    scheme = start_learning()
    work()
    schemes = [str(scheme.naming), "chi2"]
    run = ranked(study.source.dataset, *schemes)
    draft = create_study(run, schemes=schemes, settings=PairSettings())
    assert api.delete(f"/api/v1/learned-schemes/{scheme.pk}/").status_code == 409
    discard_study(draft)

    admin.post(f"/learning/{scheme.pk}/delete/")

    assert not LearnedScheme.objects.exists()
    assert admin.get(f"/runs/{run.pk}/venues/").status_code == 200
    with pytest.raises(InputError, match="pairs that trained it"):
        create_study(run, schemes=schemes, settings=PairSettings())
    assert (
        "stays for as long" in api.delete(f"/api/v1/runs/{study.source.run_id}/").json()["detail"]
    )


def change_the_settings(admin, page):
    """The form behind that link, and what a browser would send of it."""
    path = admin.get(page).text.split('#settings">Change the settings')[0].rsplit('"', 1)[1]
    form = admin.get(path).context["form"]
    return path, {field.name: field.value() for field in form if field.value() is not None}


def test_changing_a_failed_runs_settings_starts_from_them(admin, dataset):
    failed = start_run(dataset, settings=SETTINGS, schemes=["chi2", "tfidf"])
    Job.objects.update(status="failed")

    admin.post(*change_the_settings(admin, failed.get_absolute_url()))

    again = Run.objects.exclude(pk=failed.pk).get()
    assert (again.settings, set(again.schemes)) == (SETTINGS, {"chi2", "tfidf"})


def test_an_evaluation_starts_again_with_its_grades_and_can_be_deleted(admin, api, dataset):
    grades = "g.csv", numbers(Review.objects.all(), "grade")
    contest = {"settings": SETTINGS, "mix": MixSettings(datasets=3), "schemes": ["chi2"]}
    first = start_evaluation(dataset, grades=grades, **contest)
    cancel_job(first.trials.get().job)

    admin.post(*change_the_settings(admin, first.get_absolute_url()))
    assert api.delete(f"/api/v1/evaluations/{first.pk}/").status_code == 204

    again = Evaluation.objects.get()
    assert (again.settings, again.datasets) == (SETTINGS, 3)
    assert read_stored(again.grades_file) == grades[1]
    assert (StoredFile.objects.count(), Job.objects.count()) == (2, 1)


def test_an_item_run_is_repeated_with_its_truth_file(admin, api, item_run):
    venue, truth = item_run.dataset.venues.earliest("pk"), read_stored(item_run.truth_file)
    admin.post(f"/item-runs/{item_run.pk}/venues/{venue.pk}/", {"lines": "coffee", "again": "1"})
    Job.objects.update(status="failed")
    admin.post(*change_the_settings(admin, item_run.get_absolute_url()))
    api.delete(f"/api/v1/item-runs/{item_run.pk}/")

    assert [
        (run.seed, run.schemes, read_stored(run.truth_file), run.truth_file.read_options.columns)
        for run in ItemRun.objects.all()
    ] == [(41, ["frequency"], truth, {"mean_stars": "x"})] * 2


def test_scores_that_rank_nothing_are_refused_and_those_with_gaps_warn(admin, api, dataset):
    def send(count):
        file = SimpleUploadedFile("s.csv", numbers(Review.objects.all()[:count]))
        form = {"name": f"top{count}", "file": file}
        return admin.post(f"/datasets/{dataset.pk}/scores/", form, follow=True).text

    assert "scores 1 of this dataset&#x27;s 170 reviews" in send(1)
    assert not OutsideScores.objects.exists()
    assert 'warning" role="status">Added top9. It scores only 9 of 170' in send(9)
    assert 'success" role="status">Added top170' in send(170)
    listed = api.get("/api/v1/outside-scores/").json()["results"]
    assert [bool(one["warning"]) for one in listed] == [True, False]


def test_an_unscored_review_is_never_shown_as_the_most_unexpected(admin, dataset):
    scored, other = dataset.venues.order_by("pk")[:2]
    upload(dataset, scored.reviews.all()[:3])
    run = ranked(dataset, "mine")

    tops = dict(admin.get(f"/runs/{run.pk}/venues/").context["rows"])
    owner = admin.get(create_owner_link(other, scheme="mine").get_absolute_url())
    whole = admin.get(f"/datasets/{dataset.pk}/read/?scheme=mine")

    assert [venue for venue, text in tops.items() if text] == [scored]
    assert "Most unexpected" not in admin.get(f"/runs/{run.pk}/venues/{other.pk}/").text
    assert (owner.context["reviews"], "scored none of these" in owner.text) == ([], True)
    assert len(whole.context["reviews"]) == 3
