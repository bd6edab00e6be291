import csv
import html
import io
import re

import pytest
from django.urls import reverse
from scipy.stats import spearmanr

from annotation.models import Correlations
from annotation.services.rankings.runs import start_run
from modeling.common.settings import RankSettings
from tests.support.steps import work

CHOSEN = "schemes=tfidf&schemes=random"


@pytest.fixture
def run(dataset):
    schemes = ["chi2", "tfidf", "random"]
    run = start_run(dataset, settings=RankSettings(min_count=4), schemes=schemes)
    work()
    return run


def rows(api, run, route, query=CHOSEN):
    return api.get(f"/api/v1/runs/{run.pk}/{route}/?{query}").json()["results"]


def test_venues_come_by_scipys_rho_whether_or_not_the_run_kept_it(api, run):
    venues = rows(api, run, "disagreement")

    assert len(venues) > 3
    assert [one["spearman"] for one in venues] == sorted(one["spearman"] for one in venues)
    for venue in venues:
        reviews = rows(api, run, "side-by-side", f"{CHOSEN}&venue_id={venue['venue_id']}")
        scores = [(r["score_a"], r["score_b"]) for r in reviews if r["score_a"] is not None]
        assert venue["spearman"] == pytest.approx(spearmanr(scores).statistic)
        assert [r["rank_a"] for r in reviews] == list(range(1, venue["review_count"] + 1))
    assert Correlations.objects.all().delete()[0] == 3
    assert rows(api, run, "disagreement") == venues
    export = api.get(f"/api/v1/runs/{run.pk}/disagreement.csv?{CHOSEN}").getvalue().decode()
    assert list(csv.DictReader(io.StringIO(export))) == [
        {name: str(value) for name, value in venue.items()} for venue in venues
    ]


def test_the_marked_pairs_are_those_that_a_study_takes(api, run):
    fields = {"run": run.pk, "schemes": ["tfidf", "random"], "venues": 1}
    study = api.post("/api/v1/studies/", fields).json()
    work()
    pairs = api.get(f"/api/v1/studies/{study['id']}/pairs/").json()["results"]

    marked = {(r["pair"], r["favoured_by"]): r["review_id"] for r in rows(api, run, "side-by-side")}

    assert [(marked[n, "tfidf"], marked[n, "random"]) for n in (1, 2, 3)] == [
        (pair["review_a"], pair["review_b"]) for pair in pairs
    ]


def test_the_pages_lead_from_two_schemes_to_a_venue_and_to_a_study(api, admin, run):
    [venue, *_], reviews = rows(api, run, "disagreement"), rows(api, run, "side-by-side")

    listing = html.unescape(admin.get(f"{reverse('disagreement', args=[run.pk])}?{CHOSEN}").text)
    link, name = re.search(r'<a class="strong" href="(.*?)">(.*?)</a>', listing).groups()
    page = html.unescape(admin.get(link).text)

    assert name == venue["venue_name"]
    assert f"<strong>{venue['spearman']:.2f}</strong>" in page
    assert f"{reverse('study-create', args=[run.pk])}?{CHOSEN}" in listing
    listed = re.findall(r'<p class="text" dir="auto">(.*?)</p>', page.split("two-rankings")[1])
    by_second = sorted(reviews, key=lambda review: review["rank_b"])
    assert listed == [review["text"] for review in reviews + by_second]
    assert page.count('<li class="paired') == 12


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("schemes=chi2&schemes=chi2", "two different schemes"),
        ("schemes=chi2", "two different schemes"),
        ("schemes=chi2&schemes=yates", "It has chi2, tfidf, random."),
    ],
)
def test_a_bad_choice_of_schemes_is_explained(api, admin, run, query, message):
    for client, path in ((api, "/api/v1"), (admin, "")):
        response = client.get(f"{path}/runs/{run.pk}/disagreement/?{query}")

        assert response.status_code == 400
        assert message in response.text
