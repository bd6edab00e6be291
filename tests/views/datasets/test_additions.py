import pytest
from django.urls import reverse

from annotation.services.owners.links import create_owner_link
from annotation.views.datasets.upload_forms import answer_value
from modeling.files import preview
from tests.support.steps import work
from tests.support.uploads import contents, send
from tests.views.datasets.test_uploads import upload

OTHER = b"venue_name,text\nInn,good\nInn,Rats in the cellar\n"


@pytest.fixture
def unnamed(db):
    return send(b"text\ngood\nCold soup\n").dataset


def add(admin, dataset, content):
    return upload(admin, content, reverse("dataset-files", args=[dataset.pk]))


def test_another_venues_file_is_asked_about_and_not_pooled(admin, unnamed):
    page = add(admin, unnamed, OTHER)
    assert "may be the venue that the dataset has no name for" in admin.get(page).text
    assert admin.post(page, {"confirm": ""}).status_code == 400
    assert admin.post(page, {"confirm": "", "match": "[1"}).status_code == 400

    answer = {"match": answer_value("Inn", "")}
    assert "2 new reviews" in admin.post(page, answer).text
    admin.post(page, answer | {"confirm": ""})

    assert contents(unnamed) == {
        "All reviews": ["Cold soup", "good"],
        "Inn": ["Rats in the cellar", "good"],
    }


def test_many_venues_are_folded_away_only_while_all_of_them_match(admin, db):
    def file(text, count):
        return b"venue_id,text\n" + b"".join(b"shop-%d,%s\n" % (n, text) for n in range(count))

    dataset = send(file(b"Cold soup", 9)).dataset

    pages = [admin.get(add(admin, dataset, file(b"Damp", count))).text for count in (9, 10)]

    assert ["See or change the matches" in page for page in pages] == [True, False]


def test_a_plan_that_another_addition_has_outdated_is_shown_again(admin, unnamed):
    content, seen = b"text\nDamp\n", unnamed.imports.get().pk
    page = add(admin, unnamed, content)
    send(content, unnamed)

    shown = admin.post(page, {"confirm": "", "seen": seen}).text

    assert ("has changed meanwhile" in shown, "Nothing is new" in shown) == (True, True)
    assert unnamed.imports.count() == 2


def test_a_large_file_is_checked_in_full_before_it_is_added(admin, unnamed, monkeypatch):
    monkeypatch.setattr(preview, "PREVIEW_ROWS", 1)
    rows = b"".join(b"5,Soup %d\n" % n for n in range(900))
    page = add(admin, unnamed, b"stars,text\n" + rows + b"5,Cold soup\n")
    assert 'name="confirm"' not in admin.get(page).text

    admin.post(page, {"check": "", "stars": "="})
    work()

    shown = admin.get(page).text
    assert ("900 new reviews" in shown, '<option value="=" selected>' in shown) == (True, True)
    assert "900 new reviews" not in admin.post(page, {"stars": ""}).text
    admin.post(page, {"confirm": "", "stars": "="})
    work()
    assert len(contents(unnamed)["All reviews"]) == 902


def test_an_owner_sees_an_edit_and_an_old_run_shows_what_it_saw(admin, client, run):
    dataset = run.dataset
    venue = dataset.venues.get(key="copper-kettle")
    link, size = create_owner_link(venue, scheme="chi2").get_absolute_url(), venue.review_count
    rows = b"invented-1,copper-kettle,Got poisoned\nx,copper-kettle,A fox\n"
    source = send(b"review_id,venue_id,text\n" + rows, dataset).result
    work()

    edited = client.get(link, {"search": "poisoned"}).text
    assert (">Edited<" in edited, "Before the edit" in edited) == (True, True)
    for page in (
        reverse("venues", args=[run.pk]) + "?q=copper",
        reverse("venue", args=[run.pk, venue.pk]),
    ):
        old = admin.get(page, follow=True).text
        assert (f"{size} reviews" in old, "poisoned" in old) == (True, False)

    undo = reverse("import-undo", args=[source.pk])
    assert "earlier version of 1 edited review" in admin.get(undo).text
    assert "Took back" in admin.post(undo, follow=True).text
    assert "undone already" in admin.post(undo, follow=True).text
    assert "No review matches" in client.get(link, {"search": "poisoned"}).text


def test_venues_are_renamed_and_merged_and_a_second_press_changes_nothing(admin, db):
    dataset = send(b"venue_name,text\nInn,Loud\n<b>Pub,Dark\nDeli,Cold\n").dataset
    inn, pub, deli = (dataset.venues.get(key=key) for key in ("Inn", "<b>Pub", "Deli"))
    admin.post(reverse("venue-edit", args=[deli.pk]), {"name": "inn", "address": "2 Oak St"})
    assert "inn, 2 Oak St" in admin.get(reverse("read-venue", args=[deli.pk])).text

    for _ in range(2):
        admin.post(reverse("venues-merge", args=[dataset.pk]), {"merge": f"{pub.pk}:{inn.pk}"})

    assert contents(dataset) == {"Inn": ["Dark", "Loud"], "inn, 2 Oak St": ["Cold"]}
    assert "&lt;b&gt;Pub</bdi> into" in admin.get(reverse("dataset-files", args=[dataset.pk])).text
    assert admin.get(reverse("read-venue", args=[pub.pk]), follow=True).context["venue"] == inn
