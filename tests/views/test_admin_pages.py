import re

import numpy as np
import pytest
from django.db.models import F, Value
from django.db.models.functions import Concat
from django.urls import reverse
from django.utils.html import strip_tags

from annotation.models import (
    Annotator,
    Dataset,
    OwnerAnswer,
    PairGroup,
    Review,
    Run,
    Study,
    Text,
    Topic,
    Venue,
)
from annotation.services.datasets.datasets import import_dataset
from annotation.services.rankings.runs import start_run
from annotation.views.common.charts import agreement_boxes
from annotation.views.rankings.highlights import highlight
from modeling.common.settings import RankSettings
from samr_platform.address import Address
from tests.support.samples import PAPER_SCHEMES, csv_bytes, planted_reviews
from tests.support.steps import vote_for, work

RUN_FORM = {"topics": 4, "aggregate": "max", "min_count": 2, "rounds": 5, "penalty": 2, "seed": 7}


def words_on(client, route, *arguments, **query):
    response = client.get(reverse(route, args=arguments), query, follow=True)
    assert response.status_code == 200
    return " ".join(strip_tags(response.text.replace("<", " <")).split())


def test_empty_lists_say_what_to_do(admin):
    assert "No datasets yet" in words_on(admin, "datasets")
    assert "Press New study to start one" in words_on(admin, "studies")


def test_a_run_takes_the_forms_settings_and_can_be_cancelled_and_run_again(admin, dataset):
    form = RUN_FORM | {"schemes": ["chi2"], "stop_words": "Pizza, coffee"}
    runs = reverse("dataset-runs", args=[dataset.pk])
    assert "Waiting for a worker" in admin.post(runs, form, follow=True).text
    first = Run.objects.get()

    assert "was cancelled" in admin.post(reverse("run-cancel", args=[first.pk]), follow=True).text
    admin.post(reverse("run-again", args=[first.pk]))

    again = Run.objects.exclude(pk=first.pk).get()
    assert again.settings == RankSettings(**RUN_FORM, stop_words=frozenset(["pizza", "coffee"]))
    assert (again.schemes, again.job.status) == (["chi2"], "queued")


def test_a_finished_run_shows_its_objective_and_sparsity(admin, run):
    assert f"Venue-word sparsity {run.sparsity['venue_word']:.1%}" in words_on(admin, "run", run.pk)
    assert admin.get(run.get_absolute_url()).text.count("<circle") == 25


def test_a_run_on_one_venue_names_the_schemes_that_it_left_out(admin):
    content = csv_bytes([[review.text] for review in planted_reviews()], ["text"])
    run = start_run(
        import_dataset(file_name="one.csv", content=content),
        settings=RankSettings(),
        schemes=PAPER_SCHEMES,
    )
    work()

    assert "Left out chi2 cannot rank these reviews" in words_on(admin, "run", run.pk)
    assert [ranking.scheme for ranking in run.published_rankings] == ["samr-vt", "random"]


def test_a_topics_name_appears_in_a_venues_mix_which_adds_up(admin, run):
    top = run.published_rankings[0].rows.first()

    admin.post(reverse("topic-rename", args=[run.pk, top.topic]), {"name": "Hot drinks"})

    mix = words_on(admin, "venue", run.pk, top.venue_id).split("Topic mix")[1]
    assert "Hot drinks" in mix
    assert sum(map(float, re.findall(r"([\d.]+)%", mix))) == pytest.approx(100, abs=0.3)


@pytest.mark.parametrize("scheme", PAPER_SCHEMES)
def test_a_venue_lists_its_reviews_in_the_schemes_order(admin, run, scheme):
    venue = Venue.objects.get(key="forno-blu")
    rows = run.rankings.get(scheme=scheme).rows.filter(venue=venue)

    page = admin.get(reverse("read-venue", args=[venue.pk]), {"run": run.pk, "scheme": scheme}).text

    listed = re.findall(r'<p class="text" dir="auto">(.*?)</p>', page)
    assert list(map(strip_tags, listed)) == [row.review.text for row in rows]
    assert ("<mark" in listed[0]) == (scheme != "random")


def test_highlights_mark_the_words_behind_the_score():
    scores, text = {"soup": 3.0, "cold": 1.0, "bread": -2.0, "was": 0.01}, "SOUP was cold; bread!"

    def marked(aggregate):
        return [(s.text, s.style) for s in highlight(text, scores, aggregate=aggregate) if s.style]

    assert marked("mean") == [("SOUP", "up-3"), ("cold", "up-1"), ("bread", "down")]
    assert marked("max") == [("SOUP", "up-3")]


def test_venues_can_be_searched(admin, run):
    found = words_on(admin, "venues", run.pk, q="pizzeria")

    assert "Forno Blu" in found
    assert "Ironworks Gym" not in found
    assert "No venue matches" in words_on(admin, "venues", run.pk, q="zoo")


def test_the_preview_shows_each_rho_their_mean_and_a_shortfall(admin, run):
    form = {"schemes": ["tfidf", "random"], "sampling": "extreme", "panel_size": 6}
    form |= {"venues": 30, "pairs_per_venue": 3}
    admin.post(reverse("study-create", args=[run.pk]), form | {"min_reviews": 15})
    study = Study.objects.get()
    assert "Choosing the pairs" in words_on(admin, "pairs", study.pk)
    work()

    page = words_on(admin, "pairs", study.pk)

    rhos = list(map(float, re.findall(r"ρ = (\S+)", page)))
    assert len(rhos) == 10
    mean = float(re.search(r"mean Spearman ρ of (\S+)", page).group(1))
    assert mean == pytest.approx(np.mean(rhos), abs=1e-3)
    assert "of the 90 pairs asked for. Only 10 venues" in page


def test_the_dashboard_shows_shares_agreement_and_what_is_undefined(admin, study):
    assert "No votes yet" in words_on(admin, "results", study.pk)
    for sides in ("aaaaaabb", "aaab----", "--------"):
        vote_for(study, sides)

    page = words_on(admin, "results", study.pk)

    assert "Annotator 1 6 75.0% 2 25.0% 0" in page
    assert "Annotator 3 0 – 0 – 8" in page
    assert "undefined" not in page
    assert "Pooled 9 75.0% 3 25.0% 12 Mean 75.0% 25.0%" in page
    assert "B = 0.750. They agree on 3 of the 4 pairs" in page
    assert "no pair in common" in words_on(admin, "results", study.pk, row=3, column=1)
    fourth_pair = words_on(admin, "pairs", study.pk).split("Pair 4")[1].split("Pair 5")[0]
    assert re.search(r"1 undecided.*1 vote Annotator 1.*1 vote Annotator 2", fourth_pair)


def test_the_areas_in_bangdiwalas_chart_give_b():
    boxes = agreement_boxes(np.array([[80, 10], [5, 5]]))

    assert boxes == [((0, 10, 85, 90), (0, 20, 80, 80)), ((85, 0, 15, 10), (95, 0, 5, 5))]
    possible, seen = np.sum([[box.width * box.height for box in two] for two in boxes], axis=0)
    assert seen / possible == pytest.approx(0.8237179487)


def test_the_invitation_says_when_its_link_is_local(admin, study, settings):
    assert "works only on this machine" in words_on(admin, "invite", study.pk)

    settings.SAMR_ADDRESS = Address("0.0.0.0", 8000, "https://votes.example.org")

    page = admin.get(reverse("invite", args=[study.pk])).text
    assert f"https://votes.example.org{study.annotator_path}" in page
    assert "this machine" not in page


def test_deleting_a_dataset_first_names_the_work_and_votes_that_would_go(admin, study):
    vote_for(study, "aaaaaaaa")
    OwnerAnswer.objects.create(dataset=study.source.dataset, review_key="1", answer="news")

    warning = words_on(admin, "dataset-delete", study.source.dataset_id)
    assert "reviews, 1 run, 1 owner’s answer and 8 votes" in warning
    admin.post(reverse("dataset-delete", args=[study.source.dataset_id]))

    assert not Dataset.objects.exists()


def test_users_markup_stays_text_and_invented_data_is_marked_on_every_page(admin, study):
    vote_for(study, "aaaaaaaa")
    vote_for(study, "ab-ab-ab")
    markup = '"><blink>'
    for model in (Dataset, Venue, Topic, Study, Annotator):
        model.objects.update(name=markup)
    Venue.objects.update(category=markup)
    Review.objects.update(text=Concat(Value(markup), F("text")), date=markup, stars=markup)
    Dataset.objects.update(invented=True)
    Study.objects.update(invented=True)
    Text.objects.update(text=Concat(Value(markup), F("text")))
    PairGroup.objects.update(category=markup)
    run = study.source.run
    admin.post(study.annotator_path)
    pages = [
        *map(reverse, ["datasets", "studies"]),
        *(reverse(name, args=[run.pk]) for name in ("run", "topics", "venues", "study-create")),
        *(reverse(name, args=[study.pk]) for name in ("results", "pairs", "invite", "study")),
        reverse("venue", args=[run.pk, Venue.objects.first().pk]),
        run.dataset.get_absolute_url(),
        study.annotator_path,
    ]

    for path in pages:
        page = admin.get(path, follow=True).text
        assert "&lt;blink&gt;" in page, path
        assert "<blink" not in page, path
        assert "Invented reviews" in page, path
