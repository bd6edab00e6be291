"""A stand-in scheme fixes which reviews stand out. test_browser.py uses the real one."""

import re

import numpy as np
import pytest
from django.urls import reverse
from django.utils.html import strip_tags

from annotation.models import OwnerLink, Run
from annotation.services.datasets.datasets import import_dataset
from annotation.services.rankings.runs import start_run
from modeling.common.errors import SchemeUnavailableError
from modeling.common.settings import RankSettings
from modeling.schemes import SCHEMES
from modeling.schemes.base import Scheme, Scores
from modeling.schemes.explanations import Explanations
from tests.samples import csv_bytes, csv_rows
from tests.steps import streamed, work

MOUSE, RIVAL, PRAISE = "Nice tea. I saw a <mouse>. Bye.", "=Next door is cheaper", "Best day ever"
ROWS = [
    ("deli", MOUSE, "2024-03-01", "1", "writer-1"),
    ("deli", RIVAL, "2024-06-01", "3", "writer-2"),
    ("deli", PRAISE, "", "5", "writer-3"),
    ("deli", "Good soup", "2024-01-01", "4", "writer-4"),
    ("inn", "Bed bugs at the inn", "2024-01-01", "1", "writer-5"),
    ("gym", "Good weights", "2024-01-01", "4", "writer-6"),
]
# Score, reason bits, polarity, start, end and whether it is notable.
JUDGED = {
    MOUSE: (3, 0b101, -1, 10, 26, True),
    RIVAL: (2, 0b010, -1, 0, 0, True),
    PRAISE: (1, 0b1000, 1, 0, 0, False),
    "Bed bugs at the inn": (4, 0b001, -1, 0, 0, True),
}


def judge(context):
    rows = [JUDGED.get(review.text, (0, 0, 0, 0, 0, False)) for review in context.corpus.reviews]
    scores, *why = map(np.array, zip(*rows, strict=True))
    incident = np.array([2 * ("Bed bugs" in review.text) for review in context.corpus.reviews])
    return Scores(scores.astype(float), explanations=Explanations(*why, incident, incident < 0))


def use_as_surprise(monkeypatch, score):
    monkeypatch.setitem(SCHEMES, "surprise", Scheme("surprise", "Surprise", "", score))


@pytest.fixture
def shops(db):
    content = csv_bytes(ROWS, ["venue_id", "text", "date", "stars", "user_id"])
    return import_dataset(file_name="secret-project.csv", content=content)


@pytest.fixture
def ranked(shops, admin, monkeypatch):
    use_as_surprise(monkeypatch, judge)
    admin.post(reverse("read-first", args=[shops.pk]))
    work()
    return shops


def link_to(admin, dataset, key, scheme="surprise"):
    venue = dataset.venues.get(key=key)
    admin.post(reverse("owner-link-create", args=[venue.pk]), {"scheme": scheme})
    return venue.owner_links.get().get_absolute_url()


def listed(response):
    texts = re.findall(r'<p class="text" dir="auto">(.*?)</p>', response.text)
    return [strip_tags(text).replace("&lt;", "<").replace("&gt;", ">") for text in texts]


def test_the_owner_sees_what_to_read_first_and_why(ranked, admin, client):
    response = client.get(link_to(admin, ranked, "deli"))

    assert listed(response) == [MOUSE, RIVAL]
    assert '<mark class="passage">I saw a &lt;mouse&gt;.</mark>' in response.text
    for words in ("Points out a problem", "Reports an event", "1 Mar 2024", "Surprise scheme"):
        assert words in response.text.split("</form>")[1]


def test_the_link_shows_one_venue_and_no_writer_whatever_is_asked(ranked, admin, client):
    link = link_to(admin, ranked, "deli")

    pages = [client.get(link, query).text for query in ({"all": 1}, {"search": "bugs", "venue": 2})]
    sent = "".join(pages) + streamed(client.get(f"{link}reviews.csv")).decode()

    assert "Good soup" in sent
    assert not re.search("writer-|Bed bugs|weights|secret-project", sent)
    assert client.post(link).status_code == 405


@pytest.mark.parametrize(
    ("query", "texts"),
    [
        ({"reason": "competition"}, [RIVAL]),
        ({"polarity": "positive"}, [PRAISE]),
        ({"reason": "problem", "polarity": "positive"}, []),
        ({"since": "2024-06-01"}, [RIVAL]),
        ({"until": "2024-03-01", "all": "1"}, [MOUSE, "Good soup"]),
        ({"since": "soon"}, []),
    ],
)
def test_filters_reach_praise_and_competitors(ranked, admin, client, query, texts):
    assert listed(client.get(link_to(admin, ranked, "deli"), query)) == texts


def test_a_date_filter_says_what_it_leaves_out(ranked, admin, client):
    page = client.get(link_to(admin, ranked, "deli"), {"since": "2020-01-01"}).text

    assert "leave out 1 review with no known day" in page


def test_the_download_follows_the_filters_and_guards_formulas(ranked, admin, client):
    link = link_to(admin, ranked, "deli")

    (row,) = csv_rows(streamed(client.get(f"{link}reviews.csv", {"reason": "competition"})))

    assert (row["text"], row["rank"], row["stars"], row["polarity"]) == (
        (f"'{RIVAL}", "2", "3", "negative")
    )


def test_it_says_so_when_nothing_is_unusual(ranked, admin, client):
    response = client.get(link_to(admin, ranked, "gym"))

    assert "Nothing unusual" in response.text
    assert listed(response) == []


def test_a_revoked_link_stops_working(ranked, admin, client):
    link = link_to(admin, ranked, "deli")

    admin.post(reverse("owner-link-revoke", args=[OwnerLink.objects.get().pk]))

    assert client.get(link).status_code == client.get(f"{link}reviews.csv").status_code == 404


def test_a_script_makes_and_revokes_links_and_filters_by_reason(ranked, api, client):
    made = api.post("/api/v1/owner-links/", {"dataset": ranked.pk, "venue_id": "inn"}).json()
    assert listed(client.get(made["link"])) == ["Bed bugs at the inn"]
    query = {"reason": "problem", "since": "2024-02-01"}
    (row,) = api.get(f"/api/v1/runs/{Run.objects.get().pk}/rankings/", query).json()["results"]
    assert (row["reasons"], row["passage"]) == ("problem event", "I saw a <mouse>.")

    api.delete(f"/api/v1/owner-links/{made['id']}/")

    assert client.get(made["link"]).status_code == 404


def test_an_analyst_reads_and_searches_across_venues(ranked, admin):
    path = reverse("read-first", args=[ranked.pk])

    assert listed(admin.get(path)) == ["Bed bugs at the inn", MOUSE, RIVAL]
    assert listed(admin.get(path, {"search": "GYM"})) == ["Good weights"]


def test_without_its_model_the_page_says_why_and_swaps_no_scheme(shops, admin, client, monkeypatch):
    def no_model(context):
        raise SchemeUnavailableError("connect once to download its model.")

    use_as_surprise(monkeypatch, no_model)
    start_run(shops, settings=RankSettings(), schemes=["surprise", "random"])
    work()

    response = admin.get(reverse("read-first", args=[shops.pk]))

    assert "connect once to download" in response.text
    assert listed(response) == []
    assert "by the Random scheme" in client.get(link_to(admin, shops, "deli", "random")).text


def test_an_incident_is_marked_and_can_be_asked_for(ranked, admin, api, client):
    inn, deli = link_to(admin, ranked, "inn"), link_to(admin, ranked, "deli")
    rankings = f"/api/v1/runs/{ranked.runs.get().pk}/rankings/"

    assert "Possible incident: pests or a foreign object" in client.get(inn).text
    assert listed(client.get(inn, {"incident": "contamination"})) == ["Bed bugs at the inn"]
    assert listed(client.get(inn, {"incident": "theft"})) == []
    assert listed(client.get(deli, {"incident": "any"})) == []
    (row,) = api.get(rankings, {"incident": "any"}).json()["results"]
    assert (row["text"], row["incident"]) == ("Bed bugs at the inn", "contamination")


def test_reviews_in_another_language_are_listed_as_unread(admin, client):
    foreign = "Ada kecoa di dalam sup saya, sangat menjijikkan."
    rows = [["none", foreign], ["some", f"{foreign} Tidak enak."], ["some", "Lovely coffee!"]]
    dataset = import_dataset(file_name="id.csv", content=csv_bytes(rows, ["venue_id", "text"]))
    admin.post(reverse("read-first", args=[dataset.pk]))
    work()

    none, some = (link_to(admin, dataset, key) for key in ("none", "some"))

    assert "These reviews could not be read" in client.get(none).text
    assert "Nothing unusual" not in client.get(none).text
    assert "1 review could not be read" in client.get(some).text
    assert "Nothing unusual found in those that were read" in client.get(some).text
    assert listed(client.get(none, {"unread": 1})) == [foreign]
    assert len(listed(admin.get(reverse("read-first", args=[dataset.pk]), {"unread": 1}))) == 2


def test_a_ranking_from_before_the_reader_says_so(ranked, admin, client):
    link = link_to(admin, ranked, "deli")
    assert "did not look for incidents" not in client.get(link).text

    ranked.runs.get().rankings.update(by_reader=False)

    assert "did not look for incidents" in client.get(link).text


def test_an_empty_range_of_dates_is_not_called_usual(ranked, admin, client):
    page = client.get(link_to(admin, ranked, "deli"), {"until": "1990-01-01"}).text

    assert "No review matches" in page
    assert "Nothing unusual" not in page
