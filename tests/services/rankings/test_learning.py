import re

import pytest
from django.urls import reverse

from annotation.models import Dataset, Job, LearnedScheme, Run, Study
from annotation.services.datasets.datasets import delete_dataset, import_dataset
from annotation.services.errors import ConflictError
from annotation.services.rankings import learning
from annotation.services.rankings.learning import start_learning, trained_pairs, vote_supply
from annotation.services.rankings.pairing import create_study
from annotation.services.rankings.runs import start_run
from annotation.services.rankings.schemes import schemes_of
from annotation.services.studies.studies import set_study_status
from modeling.common.settings import PairSettings, RankSettings
from modeling.text.words import wording_key
from tests.support.replaying import replay
from tests.support.samples import DEMO_FILE, csv_rows
from tests.support.steps import streamed, vote_for, work

API = "/api/v1/learned-schemes/"


def upload(**options):
    return import_dataset(file_name="street.csv", content=DEMO_FILE.read_bytes(), **options)


def ranked(dataset, schemes):
    run = start_run(dataset, settings=RankSettings(min_count=2), schemes=schemes)
    work()
    return Run.visible().get(pk=run.pk)


def opened(run, **options):
    settings = PairSettings(pairs_per_venue=6, min_reviews=2)
    study = create_study(run, schemes=run.schemes, settings=settings, **options)
    work()
    study = Study.visible().get(pk=study.pk)
    set_study_status(study, Study.Status.OPEN)
    return study


def for_the_shorter(study):
    return ["ab"[len(pair.text_a.text) > len(pair.text_b.text)] for pair in study.pairs.all()]


def pairs_of(study):
    return {
        frozenset(wording_key(review.text) for review in (pair.text_a, pair.text_b))
        for pair in study.pairs.all()
    }


def learned(**kind):
    scheme = start_learning(**kind)
    work()
    return LearnedScheme.objects.get(pk=scheme.pk)


def scores(run):
    return dict(run.rankings.first().rows.values_list("review__key", "score"))


@pytest.fixture
def taught(dataset):
    def voted_on():
        study = opened(ranked(dataset, ["surprise", "random"]))
        vote_for(study, for_the_shorter(study))
        return study

    return replay(voted_on)


def test_votes_for_short_reviews_give_a_scheme_that_puts_them_first(taught, dataset):
    scheme = learned()

    accuracy = scheme.report["accuracy"]
    assert accuracy["learned"]["value"] > max(0.75, accuracy["original"]["value"])
    assert "length" in scheme.report["avoids"]
    for_surprise = for_the_shorter(taught).count("a") / taught.pair_count
    assert accuracy["original"]["value"] == pytest.approx(for_surprise)
    new, old = (
        sum(len(row.review.text) for row in ranking.rows.filter(rank__lte=3))
        for ranking in ranked(dataset, [str(scheme.naming), "surprise"]).rankings.all()
    )
    assert new < 0.8 * old


def test_only_decided_votes_of_included_annotators_of_one_kind_count(taught):
    size = taught.pair_count
    vote_for(taught, "a" + "-" * (size - 1))
    excluded = vote_for(taught, "b" * size)
    taught.annotators.filter(pk=excluded.pk).update(excluded=True)
    vote_for(opened(taught.source.run, simulated=True), "ab" + "-" * (size - 2))
    vote_for(
        opened(ranked(upload(invented=True), taught.source.run.schemes)), "aba" + "-" * (size - 3)
    )

    schemes = learned(), learned(simulated=True), learned(invented=True)

    expected = [size + 1, 2, 3]
    assert [scheme.report["vote_count"] for scheme in schemes] == expected
    assert [kind["vote_count"] for kind in vote_supply()] == expected
    assert [len(trained_pairs([str(scheme.naming)])) for scheme in schemes] == [size, 2, 3]
    with pytest.raises(ConflictError, match="no simulated votes on invented reviews"):
        start_learning(simulated=True, invented=True)


def test_it_outlives_its_dataset(taught, dataset):
    name = str(learned().naming)
    before, trained = scores(ranked(dataset, [name])), pairs_of(taught)

    delete_dataset(dataset)

    again = upload()
    assert scores(ranked(again, [name])) == before
    assert trained_pairs(["surprise", name, "learned.999"]) == trained
    assert trained_pairs(["surprise", "mine"]) == set()


def test_a_study_of_it_leaves_out_its_pairs_even_in_another_upload(taught):
    name, again = str(learned().naming), upload()
    # Untaught, it ranks as surprise does, and would choose the very same pairs.
    LearnedScheme.objects.update(preferences=None)

    assert pairs_of(opened(ranked(again, ["surprise", "random"]))) == pairs_of(taught)
    assert pairs_of(opened(ranked(again, [name, "random"]))).isdisjoint(pairs_of(taught))


def test_votes_that_vanish_before_the_job_fail_it_plainly(taught, dataset):
    scheme = start_learning()
    delete_dataset(dataset)
    work()

    assert "no people’s votes" in Job.objects.get(pk=scheme.job_id).message
    assert str(scheme.naming) not in schemes_of(upload())


def test_a_deletion_during_the_job_teaches_nothing(taught, monkeypatch):
    def hidden_meanwhile(*arguments):
        Dataset.objects.update(published=False)
        return load_reviews(*arguments)

    load_reviews = learning.load_reviews
    monkeypatch.setattr(learning, "load_reviews", hidden_meanwhile)

    scheme = learned()

    assert (scheme.report, scheme.job.status) == (None, "failed")
    assert "was deleted" in scheme.job.message


def test_the_api_learns_and_the_mark_follows_the_scheme_everywhere(taught, dataset, api, client):
    assert api.post(API, {"simulated": True}, format="json").status_code == 409
    assert api.post(API, {"simulate": True}, format="json").status_code == 400
    Study.objects.update(simulated=True)
    assert api.get(f"{API}votes/").json()[0]["vote_count"] == taught.pair_count

    queued = api.post(API, {"simulated": True}, format="json").json()
    name = queued["name"]
    assert (queued["status"], queued["report"]) == ("queued", None)
    assert name not in api.get("/api/v1/schemes/").text
    work()

    assert api.get(f"{API}{queued['id']}/").json()["report"]["accuracy"]["gain"]["value"] > 0
    assert f"Learned {queued['id']} (simulated votes)" in api.get("/api/v1/schemes/").text
    run = ranked(dataset, [name])
    rows = csv_rows(streamed(api.get(f"/api/v1/runs/{run.pk}/rankings.csv")))
    assert {row["scheme"] for row in rows} == {f"learned.{queued['id']}.simulated"}
    assert any(row["reasons"] for row in rows)
    link = dataset.venues.earliest("pk").owner_links.create(scheme=name)
    assert "simulated votes" in client.get(link.get_absolute_url()).text


def test_the_pages_lead_from_votes_to_a_run(taught, dataset, admin):
    assert f"{taught.pair_count} decided votes" in admin.get(reverse("learning")).text

    page = admin.post(reverse("learning"))["Location"]
    assert "Waiting for a worker" in admin.get(page).text
    work()

    assert re.search(r"95% interval [\d.]+% to", admin.get(page).text)
    assert "no longer exists" in admin.post(f"{page}rank/", {"dataset": 0}, follow=True).text
    admin.post(f"{page}rank/", {"dataset": dataset.pk})
    assert dataset.runs.first().schemes == [str(LearnedScheme.objects.get().naming), "surprise"]


def test_a_cancelled_scheme_is_offered_nowhere(taught, dataset, admin):
    scheme = start_learning()

    admin.post(reverse("learning-cancel", args=[scheme.pk]))
    work()

    assert str(scheme.naming) not in schemes_of(dataset)
    assert admin.post(reverse("learning-rank", args=[scheme.pk])).status_code == 404


def test_with_no_votes_the_page_says_so(admin):
    assert "There are no people’s votes" in admin.post(reverse("learning"), follow=True).text
    assert not LearnedScheme.objects.exists()


def test_it_joins_no_run_unless_asked_for(taught, dataset):
    learned()
    name = "learned.1"

    assert name in schemes_of(dataset)
    assert name not in start_run(dataset, settings=RankSettings()).schemes
