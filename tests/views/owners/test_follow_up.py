import html
import re
from datetime import date

import pytest
from django.test import Client
from django.urls import reverse

from annotation.models import Evaluation, HandledMark, OwnerAnswer, OwnerLink
from annotation.services.accounts.throttles import Replies
from annotation.services.datasets.additions.merging import merge_venues
from annotation.services.datasets.additions.undoing import undo_import
from annotation.services.owners.findings import Timeline
from annotation.services.owners.follow_up import mark_handled
from annotation.services.owners.group import open_changes, open_incidents
from annotation.services.owners.links import create_missing_links
from tests.support.samples import csv_bytes, csv_rows
from tests.support.steps import streamed, work
from tests.support.uploads import send
from tests.support.venues import (
    HEADER,
    RIVAL,
    ROACH,
    VOMIT,
    add,
    file_of,
    loud_march,
    past,
    read_dataset,
)

DAY = date(2024, 3, 20)
NOTE = "Called <b>pest control</b>"


@pytest.fixture
def group(db):
    news = [("Deli", ROACH, DAY, 1), ("Inn", VOMIT, DAY, 1), ("Deli", RIVAL, DAY, 3)]
    dataset = read_dataset([*news, *past("Deli"), *loud_march("Deli"), *past("Inn", 3)])
    create_missing_links(dataset)
    return dataset


@pytest.fixture
def owner():
    """With no cookie, as in a mail program's browser."""
    return Client(enforce_csrf_checks=True)


def page_of(key):
    return OwnerLink.objects.get(venue__key=key).get_absolute_url()


def form_after(client, page, words, kind="handled"):
    """The address and fields of the first form of a kind that follows these words."""
    text = client.get(page).text.partition(words)[2]
    action, body = re.search(rf'(?s)action="([^"]*/{kind}/)"(.*?)</form>', text).groups()
    fields = re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', body)
    return action, {name: html.unescape(value) for name, value in fields}


def press(client, page, words, kind="handled", **given):
    action, fields = form_after(client, page, words, kind)
    return client.post(action, fields | given, follow=True)


def still_open(dataset):
    return sorted(one.kind for one in open_incidents(Timeline.of(dataset)))


def test_an_owner_marks_an_incident_and_an_analyst_opens_it_again(group, owner, admin):
    page = press(owner, page_of("Deli"), "cockroach", note=NOTE).text

    assert all(part in page for part in ("All handled", "by the owner", html.escape(NOTE)))
    assert still_open(group) == ["illness"]
    handled = reverse("handled", args=[group.pk])
    assert html.escape(NOTE) in admin.get(handled).text

    assert "Nothing yet" in press(admin, handled, "cockroach", "undo").text
    assert still_open(group) == ["contamination", "illness"]

    press(admin, group.get_absolute_url(), "vomiting")
    seen = owner.get(page_of("Inn")).text
    assert ("by an analyst" in seen, "admin" in seen) == (True, False)


def test_marks_and_answers_outlast_files_edits_merges_and_their_undoing(group, owner):
    press(owner, page_of("Deli"), "cockroach", note=NOTE)
    press(owner, page_of("Deli"), "cockroach", "answer", answer="news")
    edited = ("Deli", "r0", f"{ROACH} Never again.", DAY, 1, "writer-r0")
    deli, inn = group.venues.order_by("key")

    for change in (
        lambda: send(csv_bytes([edited], HEADER), group),
        lambda: merge_venues(group, [(deli, inn)]),
        lambda: undo_import(group.imports.last()),
        lambda: undo_import(group.imports.last()),
    ):
        change()
        work()
        page = owner.get(
            OwnerLink.objects.earliest("pk").get_absolute_url(), {"period": "all"}
        ).text
        assert still_open(group) == ["illness"]
        assert all(part in page for part in ("pest control", 'data-answer="news" aria-pressed="t'))


def test_an_edit_that_reports_more_opens_a_handled_incident_until_it_is_undone(group, owner):
    def edit(addition):
        send(csv_bytes([("Inn", "r1", f"{VOMIT} {addition}", DAY, 1, "writer-r1")], HEADER), group)
        work()
        return "illness" in still_open(group)

    press(owner, page_of("Inn"), "vomiting", note="Flu", false_alarm="")
    worse = "Update: my son is now in hospital with food poisoning."
    assert edit(worse)
    page = owner.get(page_of("Inn")).text
    assert all(part in page for part in ("Edited since it was handled", "False alarm. Flu"))

    undo_import(group.imports.last())
    work()
    assert "illness" not in still_open(group)

    assert edit(worse)
    press(owner, page_of("Inn"), "vomiting")
    assert not edit(f"{worse} Thanks for the refund.")


def test_a_merge_that_drops_a_twin_keeps_its_mark_and_an_undo_takes_its_own(group, owner):
    twin = ("Deli 2", "twin", ROACH, DAY, 1, "writer-r0")
    send(csv_bytes([twin], HEADER), group)
    work()
    create_missing_links(group)
    press(owner, page_of("Deli 2"), "cockroach")

    merge_venues(group, [(group.venues.get(key="Deli 2"), group.venues.get(key="Deli"))])
    work()
    assert (group.imports.last().duplicate_count, still_open(group)) == (1, ["illness"])

    undo_import(group.imports.last())
    undo_import(group.imports.last())
    assert not HandledMark.objects.filter(review_key="twin")


def test_a_change_that_gains_a_review_is_open_again_even_if_marked_from_an_old_page(group, owner):
    def open_count():
        return sum(map(len, open_changes(Timeline.of(group)).values()))

    before, stale = open_count(), form_after(owner, page_of("Deli"), "New theme")
    owner.post(stale[0], stale[1] | {"note": "Turned it down"})
    assert open_count() == before - 1

    add(group, [("Deli", "The music is still much too loud.", date(2024, 3, 28), 2)])
    owner.post(*stale)

    page = owner.get(page_of("Deli")).text
    assert all(part in page for part in ("Open again", "1 more review since", "Turned it down"))
    reopened = open_count()
    press(owner, page_of("Deli"), "New theme")
    assert open_count() == reopened - 1


def test_a_link_touches_only_its_own_venue_and_within_bounds(group, owner, monkeypatch):
    mark, ticket = form_after(owner, page_of("Deli"), "cockroach")
    answer, review = form_after(owner, page_of("Deli"), "cockroach", "answer")
    inn = page_of("Inn")
    refused = [
        (f"{inn}handled/", ticket),
        (f"{inn}answer/", review | {"answer": "news"}),
        (mark, {"finding": ticket["finding"][1:]}),
        (mark, ticket | {"note": "x" * 501}),
        (answer, review | {"answer": "maybe"}),
        (answer, {"review": "9" * 30, "answer": "news"}),
    ]
    assert [owner.post(*one).status_code for one in refused] == [400] * len(refused)

    OwnerLink.objects.update(can_reply=False)
    assert owner.post(mark, ticket).status_code == 403
    assert 'method="post"' not in owner.get(inn).text
    assert not HandledMark.objects.exists()
    assert not OwnerAnswer.objects.exists()

    OwnerLink.objects.update(can_reply=True)
    elsewhere = owner.post(mark, ticket | {"next": "//elsewhere.example/", "note": "a\0b"})
    assert elsewhere.url == page_of("Deli")
    monkeypatch.setattr(Replies, "limit", 2)
    assert owner.post(mark, ticket).status_code == 429


def test_answers_export_as_grades_and_an_evaluation_takes_them(group, owner, admin, api):
    start = {"dataset": group.pk, "owner_answers": True, "schemes": ["chi2", "tfidf"]}
    assert "No owner has answered" in api.post("/api/v1/evaluations/", start).text
    group.invented = True
    group.save()
    for words, answer in (("cockroach", "news"), ("Marco", "news"), ("Marco", "knew")):
        press(owner, page_of("Deli"), words, "answer", answer=answer)
    for answer in ("knew", ""):
        press(owner, page_of("Inn"), "vomiting", "answer", answer=answer)

    rows = csv_rows(streamed(api.get(f"/api/v1/datasets/{group.pk}/grades.csv")))
    found = [(row["review_id"], row["grade"], row["invented"].lower()) for row in rows]
    assert found == [("r0", "1", "true"), ("r2", "0", "true")]

    assert api.post("/api/v1/evaluations/", start).status_code == 201
    form = admin.get(reverse("evaluations", args=[group.pk]), {"answers": 1})
    assert re.search(r'name="owner_answers"[^>]*checked', form.text)
    fields = {one.html_name: one.value() for one in form.context["form"] if one.value() is not None}
    admin.post(form.request["PATH_INFO"], fields | {"schemes": ["chi2", "tfidf"]})
    work()
    assert [one.report["notes"][0][:16] for one in Evaluation.objects.all()] == [
        "2 graded reviews"
    ] * 2


def test_a_script_marks_reopens_and_answers(group, api):
    deli = {"dataset": group.pk, "venue_id": "Deli"}
    roach = deli | {"kind": "incident", "subject": "contamination", "review_ids": ["r0"]}

    def post(route, body):
        return api.post(f"/api/v1/{route}/", body, format="json").status_code

    assert post("handled-marks", roach | {"review_ids": ["r1"]}) == 400
    assert post("handled-marks", roach | {"subject": "roaches"}) == 400
    assert post("handled-marks", roach | {"note": NOTE}) == 204
    (row,) = api.get("/api/v1/handled-marks/").json()["results"]
    assert (row["subject"], row["note"], still_open(group)) == ("contamination", NOTE, ["illness"])
    found = api.get(f"/api/v1/datasets/{group.pk}/findings/?kind=incident").json()["results"]
    assert [(one["handled"], one["note"]) for one in found] == [(True, NOTE), (False, "")]
    assert (post("handled-marks/reopen", roach), len(still_open(group))) == (204, 2)
    assert post("owner-answers", deli | {"review_id": "r0", "answer": "news"}) == 204
    assert api.get(f"/api/v1/datasets/{group.pk}/grades/").json()["results"][0]["grade"] == 1


def test_a_backlog_is_marked_at_once_and_undone_without_touching_other_marks(db, admin, api):
    old = [("Deli", ROACH, date(2023, 1, 1), 1), ("Inn", VOMIT, date(2023, 2, 1), 1)]
    others = [("Bar", VOMIT, DAY, 1), ("Bar", ROACH, "", 1), ("Gym", ROACH, date(2022, 1, 1), 1)]
    dataset = read_dataset([*old, *others])
    page, handled = dataset.get_absolute_url(), reverse("handled", args=[dataset.pk])
    mark_handled(dataset, "incident:contamination", ["r4"], note="By hand")
    assert 'name="before" value="2024-03-01"' in admin.get(page).text
    action, fields = form_after(admin, page, "Mark many", "backlog")
    fields |= {"before": "2024-03-01", "note": "Old"}

    send(file_of([("Inn", ROACH, date(2020, 1, 1), 1)], prefix="n"), dataset)
    assert admin.post(action, fields).status_code == 400  # while it is being read
    work()
    assert admin.post(action, fields | {"before": "soon"}).status_code == 400
    assert "Marked 2 incidents handled" in admin.post(action, fields, follow=True).text
    again = admin.post(action, fields | {"note": "Again"}, follow=True)
    assert "No such incident is open" in again.text

    notes = dict(HandledMark.objects.values_list("review_key", "note"))
    assert notes == {"r0": "Old", "r1": "Old", "r4": "By hand"}
    press(admin, handled, "2 incidents at once", "undo")
    assert [mark.note for mark in HandledMark.objects.all()] == ["By hand"]
    answer = api.post("/api/v1/handled-marks/backlog/", {"dataset": dataset.pk})
    assert (answer.json(), still_open(dataset)) == ({"count": 5}, [])
