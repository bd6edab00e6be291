"""A venue's page, for its owner and for analysts."""

import html
import re
from datetime import date

import pytest
from django.urls import reverse
from django.utils.html import strip_tags

from annotation.models import HandledMark, JudgedReview, OwnerLink, StoredFinding
from annotation.services.datasets.datasets import import_dataset
from annotation.services.owners.follow_up import mark_handled
from annotation.services.owners.links import create_owner_link
from annotation.services.rankings.runs import start_run
from modeling.common.settings import RankSettings
from tests.support.samples import csv_rows
from tests.support.steps import streamed, work
from tests.support.uploads import send
from tests.support.venues import (
    CLOSING,
    LOUD,
    PRAISE,
    RIVAL,
    ROACH,
    VOMIT,
    add,
    file_of,
    listed,
    loud_march,
    past,
    read_dataset,
    section,
)

BUGS = "There were bed bugs in our room at the inn."
MARCH = [
    ("deli", ROACH, date(2024, 3, 2), 1),
    ("deli", RIVAL, date(2024, 3, 3), 3),
    ("deli", PRAISE, date(2024, 3, 4), 5),
    *loud_march("deli"),
]
OTHERS = [("deli", VOMIT, date(2023, 11, 2), 1), ("inn", BUGS, date(2024, 1, 1), 1)]


@pytest.fixture
def shops(db):
    return read_dataset([*OTHERS, *past("deli"), *MARCH, *past("gym", 3)])


def link_to(dataset, key="deli", scheme="surprise"):
    return create_owner_link(dataset.venues.get(key=key), scheme=scheme).get_absolute_url()


def ranked(dataset, *schemes):
    run = start_run(dataset, settings=RankSettings(min_count=1), schemes=schemes)
    work()
    return run


def test_the_owner_sees_five_sections_for_the_latest_month(shops, client):
    page = client.get(link_to(shops)).text

    headings = [strip_tags(one).strip() for one in re.findall("<h2>(.*?)</h2>", page)]
    assert headings == [
        *("March 2024", "Needs action 2", "What changed", "Unexpected", "Good news"),
        "Aspects and dishes",
    ]
    now, _, before = section(page, "needs-action").partition("Still open from before: 1 possible")
    assert (listed(now), listed(before)) == ([ROACH], [VOMIT])
    assert '<mark class="passage">I found a &lt;cockroach&gt; in my soup.</mark>' in page
    assert len(set(listed(section(page, "what-changed"))) & set(LOUD)) >= 5
    assert "<svg" in section(page, "what-changed")
    assert listed(section(page, "unexpected")) == [RIVAL]
    assert listed(section(page, "good-news")) == [PRAISE]
    assert "Praised" in section(page, "aspects")
    assert not re.search(r"\b(scheme|run|seed)s?\b", page, re.IGNORECASE)


def test_a_period_chooses_among_its_own_reviews_and_cuts_no_incident(db, client):
    roaches = [("deli", f"{ROACH} Table {n}.", date(2023, 5, n), 1) for n in range(1, 29)]
    dataset = read_dataset([*roaches, ("deli", CLOSING, date(2024, 3, 2), 3), *past("deli", 5)])
    link = link_to(dataset)

    may = client.get(link, {"since": "2023-05-01", "until": "2023-05-31"}).text
    spring = client.get(link, {"since": "2024-02-01", "until": "2024-04-30"}).text

    assert len(listed(section(may, "needs-action"))) == 28
    assert listed(section(spring, "unexpected")) == [CLOSING]
    assert "Nothing unusual" not in may + spring


def test_there_is_no_all_clear_for_what_was_not_looked_at(shops, client):
    gym, deli = link_to(shops, "gym"), link_to(shops)
    assert "Nothing unusual found" in client.get(gym).text

    empty = client.get(deli, {"until": "1990-01-01"}).text
    backwards = client.get(deli, {"since": "2024-03-01", "until": "2024-01-01"}).text
    send(file_of([("gym", VOMIT, date(2024, 3, 1), 1)], prefix="n"), shops)

    assert "No reviews in this period" in empty
    assert "ends before it starts" in backwards
    assert not re.search("Nothing unusual|No incident", empty + backwards)
    assert "2 possible incidents outside this period are still open" in empty
    waiting = client.get(gym).text
    assert "1 newer review has not been read yet" in waiting
    assert "No incident was found in those that were read" in waiting
    assert "Nothing unusual found in those that were read" in waiting


@pytest.mark.parametrize("text", ["Good soup.", "Ada kecoa di dalam sup saya, sangat menjijikkan."])
def test_a_quiet_or_unreadable_file_hides_nothing_that_is_open(shops, client, text):
    add(shops, [("deli", text, date(2024, 9, 1), 5)])
    link = link_to(shops)

    for page in (client.get(link).text, client.get(link, {"new": 1}).text):
        assert listed(section(page, "needs-action")) == [ROACH, VOMIT]
        assert '<details class="still-open" open>' in section(page, "needs-action")
        assert set(listed(section(page, "what-changed"))) & set(LOUD)
        assert "too few reviews to tell" in page


def test_after_an_addition_the_page_opens_on_what_is_new_with_edits_marked(shops, client):
    add(shops, [("deli", "The chicken was fine after all.", date(2024, 4, 2), 4)], prefix="r")
    add(shops, [("gym", CLOSING, date(2024, 4, 2), 4)])

    gym, deli = client.get(link_to(shops, "gym")).text, link_to(shops)

    assert "New on" in gym
    assert listed(gym) == [CLOSING]
    edited = client.get(deli, {"all": 1, "new": 1}).text
    assert listed(edited) == ["The chicken was fine after all."]
    assert ">Edited<" in edited
    assert VOMIT in edited.partition("Before the edit")[2]
    assert VOMIT not in listed(client.get(deli, {"period": "all"}).text)


def test_a_change_stays_on_the_page_after_its_period_until_it_is_handled(shops, client):
    add(shops, [("deli", "Good soup.", date(2024, 9, 1), 5)])
    link = link_to(shops)
    assert set(listed(section(client.get(link).text, "what-changed"))) & set(LOUD)

    for one in StoredFinding.objects.exclude(kind="incident"):
        mark_handled(shops, HandledMark.subject_of(one.kind, one.subject), one.review_keys)

    assert "Still open from before" not in section(client.get(link).text, "what-changed")


def test_the_link_shows_one_venue_and_no_writer_whatever_is_asked(shops, client):
    link = link_to(shops)
    queries = {"period": "all"}, {"all": 1}, {"search": "bugs", "venue": 2}, {"run": 1}

    sent = "".join(client.get(link, query).text for query in queries)
    sent += streamed(client.get(f"{link}reviews.csv?all=1")).decode()

    assert VOMIT in sent
    assert not re.search("writer-|bed bugs|secret-project", sent)
    assert client.post(link).status_code == 405


def test_filters_reach_every_review_of_their_kind(shops, client):
    link = link_to(shops)
    cases = [
        ({"reason": "competition"}, [RIVAL]),
        ({"polarity": "positive", "since": "2024-03-01"}, [PRAISE]),
        ({"incident": "illness"}, [VOMIT]),
        ({"incident": "theft"}, []),
        ({"search": "COCKROACHES"}, [ROACH]),
        ({"notable": 1, "until": "2023-12-31"}, [VOMIT]),
        ({"since": "soon"}, []),
    ]
    for query, texts in cases:
        assert listed(client.get(link, query).text) == texts, query


def test_the_download_has_the_pages_period_in_an_owners_words(shops, client):
    link = link_to(shops)

    button = re.search('href="([^"]*)">Download as CSV', client.get(link).text)[1]
    rows = csv_rows(streamed(client.get(button)))
    (rival,) = csv_rows(streamed(client.get(f"{link}reviews.csv", {"reason": "competition"})))

    assert len(rows) == len(MARCH)
    assert rows[0] == {
        **{"date": "2024-03-02", "stars": "1", "section": "Needs action"},
        **{"about": "Pests or a foreign object", "tone": "negative"},
        **{"passage": "I found a <cockroach> in my soup.", "text": ROACH, "new": ""},
    }
    assert (rows[-1]["section"], rows[-1]["text"]) == ("Good news", PRAISE)
    assert rival["text"] == f"'{RIVAL}"


def test_a_revoked_link_stops_working(shops, admin, client):
    link = link_to(shops)

    admin.post(reverse("owner-link-revoke", args=[OwnerLink.objects.get().pk]))

    assert client.get(link).status_code == client.get(f"{link}reviews.csv").status_code == 404


def test_a_script_makes_a_link_before_anything_is_read_and_revokes_it(api, client):
    dataset = import_dataset(file_name="a.csv", content=file_of(OTHERS))
    made = api.post("/api/v1/owner-links/", {"dataset": dataset.pk, "venue_id": "inn"}).json()
    early = client.get(made["link"])
    assert (early.status_code, "Not ready yet" in early.text) == (503, True)

    work()

    assert listed(client.get(made["link"]).text) == [BUGS]
    api.delete(f"/api/v1/owner-links/{made['id']}/")
    assert client.get(made["link"]).status_code == 404


def test_an_older_ranking_stands_in_until_then_and_gives_no_all_clear(db, client):
    dataset = import_dataset(file_name="a.csv", content=file_of([*OTHERS, *past("deli", 2)]))
    run = ranked(dataset, "surprise")
    run.rankings.update(by_reader=False)
    run.rankings.get().rows.update(notable=False)
    assert not JudgedReview.objects.exists()

    page = client.get(link_to(dataset), {"until": "2023-12-31"}).text

    assert listed(page) == [VOMIT]
    assert "did not look for incidents" in page


def test_a_link_made_with_another_scheme_keeps_its_order_and_every_incident(shops, client):
    run = ranked(shops, "random")
    march = run.rankings.get().rows.filter(venue__key="deli", review__day__month=3)

    page = client.get(link_to(shops, scheme="random")).text

    others = [row.review.text for row in march if row.review.text in (RIVAL, PRAISE)]
    assert [text for text in listed(section(page, "unexpected")) if text not in LOUD] == others
    assert listed(section(page, "needs-action")) == [ROACH, VOMIT]
    assert "order given by Random" in page


def test_an_analyst_has_one_page_for_a_venue_with_its_rankings_on_it(shops, admin, client):
    run, deli = ranked(shops, "tfidf"), shops.venues.get(key="deli")
    page = reverse("read-venue", args=[deli.pk])

    from_run = admin.get(reverse("venue", args=[run.pk, deli.pk]), follow=True)

    assert listed(admin.get(page).text) == listed(client.get(link_to(shops)).text)
    assert from_run.redirect_chain == [(f"{page}?run={run.pk}", 302)]
    assert "Topic mix" in from_run.text
    assert len(csv_rows(streamed(admin.get(f"{page}reviews.csv")))) == deli.review_count


def test_reviews_in_another_language_are_listed_as_unread(db, admin, client):
    foreign, day = "Ada kecoa di dalam sup saya, sangat menjijikkan.", date(2024, 2, 1)
    rows = [("none", foreign, day, 1), ("some", f"{foreign} Tidak enak.", day, 1)]
    dataset = read_dataset([*rows, *past("some", 1)])

    none, some = (client.get(link_to(dataset, key)).text for key in ("none", "some"))

    assert "These reviews could not be read" in none
    assert not re.search("Nothing unusual|No incident", none)
    assert "1 review could not be read" in some
    assert "Nothing unusual found in those that were read" in some
    assert listed(client.get(link_to(dataset, "none"), {"unread": 1}).text) == [foreign]
    everywhere = admin.get(reverse("read-first", args=[dataset.pk]), {"unread": 1})
    assert len(listed(everywhere.text)) == 2


def test_a_long_review_shows_its_passage_and_opens_to_the_rest(db, client):
    text = f"{'We came on a Tuesday and sat by the window. ' * 8}{VOMIT} Then we left."
    dataset = read_dataset([("deli", text, "", "")])

    page = html.unescape(client.get(link_to(dataset)).text)

    assert f'<bdi class="excerpt">… {VOMIT} …</bdi>' in page
    assert listed(page) == [text]
