import html
import re
from datetime import date

import pytest
from django.urls import reverse

from annotation.models import HandledMark, Job, Overview, StoredFinding
from annotation.services.datasets.datasets import import_dataset
from tests.support.steps import streamed, work
from tests.support.uploads import send
from tests.support.venues import (
    LOUD,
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

RUDE = "The waiter was rude and ignored us all evening, terrible service."


@pytest.fixture
def group(db):
    rude = [(venue, f"{RUDE} {venue}", date(2024, 2, 20), 1) for venue in ("bar", "gym", "inn")]
    rows = [("inn", VOMIT, date(2021, 1, 1), 1), *past("deli"), *past("bar", 9), *rude]
    dataset = read_dataset([*rows, ("gym", RIVAL, date(2024, 2, 2), 3)])
    add(dataset, [("deli", ROACH, date(2024, 3, 2), 1), *loud_march("deli")])
    return dataset


def venues_in(page):
    return re.findall(r'<th scope="row">.*?<bdi>(.*?)</bdi>', page, re.DOTALL)


def test_it_has_open_incidents_venues_that_moved_and_a_table(group, admin):
    page = admin.get(group.get_absolute_url()).text

    assert listed(section(page, "incidents")) == [ROACH, VOMIT]
    assert set(re.findall("<bdi>(deli|bar|gym|inn)</bdi>", section(page, "moved"))) == {"deli"}
    assert set(listed(section(page, "moved"))) & set(LOUD)
    assert "at 2 venues · 1 new" in page
    assert venues_in(page) == ["deli", "inn", "bar", "gym"]
    only = admin.get(group.get_absolute_url(), {"show": "incidents", "kind": "illness"}).text
    assert listed(only) == [VOMIT]


def test_a_complaint_that_is_new_at_three_venues_crosses_them(admin):
    venues = "bar", "gym", "inn"
    rude = [(venue, f"{RUDE} {venue}", date(2024, 3, 20), 1) for venue in venues]
    dataset = read_dataset([*(row for venue in venues for row in past(venue, 9)), *rude])

    assert "at 3 venues" in section(admin.get(dataset.get_absolute_url()).text, "themes")


def test_an_addition_leads_to_all_of_its_incidents_and_says_when_they_were_written(group, admin):
    late = [("inn", f"{ROACH} Table {day}.", date(2020, 5, day), 1) for day in range(3, 10)]

    upload = send(file_of(late, prefix="late"), group)
    work()

    page = admin.get(upload.get_absolute_url(), follow=True).text
    assert len(listed(section(page, "incidents"))) == len(late)
    inn = reverse("read-venue", args=[group.venues.get(key="inn").pk])
    assert "7 reviews, 3 to 9 May 2020" in admin.get(inn).text


def test_the_table_sorts_by_any_column_with_blanks_last(group, admin):
    def order(sort):
        return venues_in(admin.get(group.get_absolute_url(), {"sort": sort}).text)

    assert order("-venue") == ["inn", "gym", "deli", "bar"]
    assert order("stars") == ["inn", "gym", "bar", "deli"]
    assert order("-reviews")[:2] == ["deli", "bar"]
    assert (order("service")[:2], order("-service")[:2]) == (["bar", "deli"], ["deli", "bar"])
    assert order("shares__x") == order("")


def test_what_is_handled_is_no_longer_open(group, admin):
    for one in StoredFinding.objects.filter(venue__key="deli"):
        subject = HandledMark.subject_of(one.kind, one.subject)
        for key in one.review_keys:
            HandledMark.objects.get_or_create(dataset=group, review_key=key, subject=subject)

    page = admin.get(group.get_absolute_url()).text

    assert listed(section(page, "incidents")) == [VOMIT]
    assert "No clear change is open" in section(page, "moved")


def test_the_report_has_every_section_and_refers_to_nothing_outside_itself(group, admin):
    page = admin.get(group.get_absolute_url()).text

    report = streamed(admin.get(reverse("group-report", args=[group.pk]))).decode()

    assert (listed(report), venues_in(report)) == (listed(page), venues_in(page))
    assert not re.search(r'(href|src|action)="[^#]|writer-', report)


def test_the_reviews_of_all_venues_can_be_listed_and_searched_without_a_run(group, admin):
    path = reverse("read-first", args=[group.pk])

    assert set(listed(admin.get(path).text)[:2]) == {ROACH, VOMIT}
    assert listed(admin.get(path, {"search": "marco"}).text) == [RIVAL]
    assert '"passage">Nice tea.</mark>' in admin.get(path, {"search": "teas"}).text
    assert listed(admin.get(path, {"until": "2022-01-01"}).text) == [VOMIT]
    assert len(listed(admin.get(path, {"all": 1, "new": 1}).text)) == 1 + len(LOUD)
    assert "have not been ranked by Random" in admin.get(path, {"scheme": "random"}).text


def test_a_dataset_from_a_script_is_read_at_one_press_which_can_be_taken_back(admin):
    dataset = import_dataset(file_name="a.csv", content=file_of([("inn", VOMIT, "", "")]))
    start, stop = (reverse(f"findings-{verb}", args=[dataset.pk]) for verb in ("start", "stop"))
    assert "Read the reviews" in admin.get(dataset.get_absolute_url()).text

    admin.post(start)
    assert "Waiting for a worker" in admin.post(start, follow=True).text
    assert Job.objects.count() == 1
    assert "Read the reviews" in admin.post(stop, follow=True).text
    admin.post(start)
    work()

    assert listed(admin.get(dataset.get_absolute_url()).text) == [VOMIT]
    assert Overview.objects.get().job.finished


def test_a_long_report_lists_every_incident_and_venue_as_text(db, admin):
    days = range(1, 19)
    dataset = read_dataset([(f"<i>{day}", ROACH, date(2024, 3, day), 1) for day in days])

    report = streamed(admin.get(reverse("group-report", args=[dataset.pk]))).decode()

    assert len(listed(section(report, "incidents"))) == 15
    assert venues_in(section(report, "older")) == ["&lt;i&gt;3", "&lt;i&gt;2", "&lt;i&gt;1"]
    assert section(report, "older").count(html.escape(ROACH)) == 3
    assert len(venues_in(section(report, "venues"))) == len(days)
    assert report.rstrip().endswith("</html>")


def test_with_no_past_it_claims_no_comparison(db, admin, api):
    foreign = "inn", "Ada kecoa di dalam sup saya, sangat menjijikkan.", "", 1
    dataset = read_dataset([foreign, *((key, RIVAL, "", 3) for key in ("bar", "gym"))])

    page = admin.get(dataset.get_absolute_url()).text

    assert "no dates to compare" in page
    assert not re.search("grown|less before|No clear change", page)
    assert api.get(f"/api/v1/datasets/{dataset.pk}/overview/").json()["unreadable_count"] == 1
