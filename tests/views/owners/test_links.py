import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotation.models import Digest, OwnerLink
from annotation.services.datasets.datasets import import_dataset
from tests.support.samples import csv_bytes, csv_rows
from tests.support.steps import streamed

VENUES = [("v1", "Café Zoë"), ("v2", "=Joe’s"), ("v3", "Twin"), ("v4", "Twin")]


@pytest.fixture
def group(db):
    content = csv_bytes([(*venue, "Fine") for venue in VENUES], ["venue_id", "venue_name", "text"])
    return import_dataset(file_name="group.csv", content=content)


def addresses():
    rows = OwnerLink.objects.exclude(recipient=None).values_list("venue__key", "recipient__email")
    return sorted(rows)


def upload(admin, dataset, content):
    file = SimpleUploadedFile("owners.csv", content)
    return admin.post(reverse("owners", args=[dataset.pk]), {"file": file}, follow=True).text


def test_every_venue_gets_one_link_and_the_download_takes_addresses(group, admin, api):
    api.post("/api/v1/owner-links/", {"dataset": group.pk, "venue_id": "v1"})
    admin.post(reverse("owner-links-create", args=[group.pk]))
    assert api.post("/api/v1/owner-links/all/", {"dataset": group.pk}).json() == {"count": 0}

    rows = csv_rows(streamed(admin.get(f"/api/v1/datasets/{group.pk}/links.csv?excel=true")))
    links = {link.venue.key: link.link for link in OwnerLink.objects.filter(can_reply=True)}
    assert [links[row["venue_id"]] for row in rows] == [row["link"] for row in rows]
    assert len(rows) == 4

    filled = [(row | {"email": f"{row['venue_id']}@group.example"}).values() for row in rows]
    for _ in range(2):
        assert "addresses of 4 venues" in upload(admin, group, csv_bytes(filled, rows[0]))
    assert addresses() == [(key, f"{key}@group.example") for key, _ in VENUES]
    assert OwnerLink.objects.count() == 4


def test_a_file_as_people_write_it_names_venues_and_several_addresses(group, admin):
    rows = [
        ("cafe zoe", "Ann <Ann@Group.example>; bo@group.example"),
        ("=Joe's", ""),
        ("Twin", "twin@group.example"),
        ("Gone", "gone@group.example"),
    ]

    page = upload(admin, group, csv_bytes(rows, ["Restaurant", "Manager E-mail"], delimiter=";"))

    assert addresses() == [("v1", "ann@group.example"), ("v1", "bo@group.example")]
    assert "Left out 2 rows" in page


def test_one_bad_address_changes_nothing(group, admin, api):
    content = csv_bytes([("v1", "a@group.example"), ("v2", "b at group")], ["venue_id", "email"])
    many = ",".join(f"{n}@group.example" for n in range(11))
    form = reverse("owner-link-create", args=[group.venues.earliest("pk").pk])

    assert "Line 3: &#x27;b at group&#x27; is not an email" in upload(admin, group, content)
    sent = {"dataset": group.pk, "file": SimpleUploadedFile("a.csv", content)}
    assert "Line 3" in api.post("/api/v1/owner-links/addresses/", sent).text
    assert "up to 10 addresses" in admin.post(form, {"email": many}).text
    assert admin.post(form, {"email": "a@group.example\r\nBcc: b@group.example"}).status_code == 400
    assert not OwnerLink.objects.exists()


def test_a_new_address_never_gets_the_link_that_an_earlier_one_was_sent(group, admin):
    form = reverse("owner-link-create", args=[group.venues.get(key="v1").pk])
    admin.post(form, {"email": "old@group.example"})
    old = OwnerLink.objects.get()
    Digest.objects.create(link=old, recipient=old.recipient, after=0, up_to=1, status="sent")

    upload(admin, group, b"venue_id,email\nv1,new@group.example\n")

    assert addresses() == [("v1", "new@group.example")]
    assert OwnerLink.objects.get(recipient=None) == old


def test_a_script_changes_only_a_links_address_and_rights(group, api):
    made = api.post("/api/v1/owner-links/", {"dataset": group.pk, "venue_id": "v1"}).json()
    own = f"/api/v1/owner-links/{made['id']}/"
    assert (made["can_reply"], made["email"]) == (True, None)

    changed = api.patch(own, {"email": "A@group.example", "can_reply": False}, format="json").json()
    assert (changed["can_reply"], changed["email"]) == (False, "a@group.example")
    assert api.patch(own, {"venue_id": "v2"}).status_code == 400
    assert api.post("/api/v1/owner-links/allow/", {"dataset": group.pk}).json() == {"count": 1}
    assert api.patch(own, {"email": None}, format="json").json() == made
