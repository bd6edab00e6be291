import re
from datetime import date

import pytest
from django.urls import reverse

from annotation.models import Digest, Job, Overview, OwnerLink, Pulse, Recipient
from annotation.services.datasets.additions.merging import merge_venues
from annotation.services.datasets.additions.undoing import undo_import
from annotation.services.datasets.datasets import delete_dataset, import_dataset
from annotation.services.datasets.imports import preview_file, receive_upload, start_import
from annotation.services.operations.health import beat
from annotation.services.owners import digests
from annotation.services.owners.follow_up import mark_handled
from annotation.services.owners.links import set_addresses
from modeling.files.options import ReadOptions
from tests.support.mail_server import mail_server
from tests.support.product import free_port
from tests.support.steps import work
from tests.support.uploads import send, stored_models
from tests.support.venues import ROACH, ROUTINE, VOMIT, add, file_of, loud_march, past, read_dataset

DAY = date(2024, 3, 5)
BAD_WEEK = [("Deli", ROACH, DAY, 1), ("Inn", VOMIT, DAY, 1)]


@pytest.fixture
def inbox(settings):
    with mail_server() as inbox:
        settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", inbox.port
        settings.DEFAULT_FROM_EMAIL = "Insights <insights@group.example>"
        yield inbox


def subscribe(dataset):
    venues = dataset.venue_pks()
    set_addresses(dataset, {pk: [f"{key.lower()}@group.example"] for key, pk in venues.items()})


@pytest.fixture
def group(db):
    dataset = read_dataset([*past("Deli"), *past("Inn", 6), ("Deli", VOMIT, date(2024, 2, 1), 1)])
    subscribe(dataset)
    return dataset


def add_and_send(dataset, rows, prefix="n"):
    source = add(dataset, rows, prefix)
    work()
    return source


def statuses():
    return dict(Digest.objects.order_by("pk").values_list("link__venue__key", "status"))


def test_an_owner_gets_what_an_addition_brought_their_venue_alone(group, inbox, admin, api):
    add_and_send(group, [BAD_WEEK[0], *loud_march("Deli"), ("Inn", ROUTINE[0], DAY, 5)])

    (message,) = inbox.messages
    text, html = (message.get_body([kind]).get_content() for kind in ("plain", "html"))
    link = OwnerLink.objects.get(venue__key="Deli")
    assert (message["To"], statuses()) == ("deli@group.example", {"Deli": "sent", "Inn": "skipped"})
    assert re.match(r"Deli: 1 possible incident, \d changes?", message["Subject"])
    assert all(part in text for part in ("a <cockroach> in", "WHAT CHANGED", "loud", link.link))
    assert "a &lt;cockroach&gt; in" in html
    assert not re.search("vomiting|writer-|secret-project", text + html)
    preview = api.get(f"/api/v1/owner-links/{link.pk}/digest/").json()
    assert (preview["subject"], preview["text"].split()) == (message["Subject"], text.split())
    assert "&lt;cockroach&gt;" in admin.get(reverse("digest-preview", args=[link.pk])).text
    work()
    assert len(inbox.messages) == 1

    delete_dataset(group)
    assert not {"Digest", "Recipient", "Job"} & set(stored_models())


def test_only_a_post_unsubscribes_and_no_file_subscribes_again(group, inbox, client):
    add_and_send(group, BAD_WEEK[:1])
    (message,) = inbox.messages
    address = message["List-Unsubscribe"].strip(" <>")
    assert message["List-Unsubscribe-Post"] == "List-Unsubscribe=One-Click"
    assert OwnerLink.objects.get(venue__key="Deli").token not in address

    client.handler.enforce_csrf_checks = True
    assert "Stop the digests?" in client.get(address).text
    assert not Recipient.objects.exclude(unsubscribed_at=None)
    assert "You are unsubscribed" in client.post(address, {"List-Unsubscribe": "One-Click"}).text
    OwnerLink.objects.all().delete()
    subscribe(group)
    add_and_send(group, [("Deli", VOMIT + " Again.", DAY, 1)], "m")
    assert len(inbox.messages) == 1

    client.post(address, {"again": ""})
    add_and_send(group, [("Deli", ROACH + " Again.", DAY, 1)], "o")
    assert inbox.messages[1]["Subject"].startswith("Deli: 1 possible incident")


def test_undoing_adding_again_and_merging_send_nothing(group, inbox):
    undo_import(add_and_send(group, BAD_WEEK))
    work()
    add_and_send(group, BAD_WEEK, "again")
    merge_venues(group, [tuple(group.venues.order_by("-key"))])
    work()
    work()

    assert inbox.addresses == ["deli@group.example", "inn@group.example"]


def test_the_first_read_of_an_old_dataset_sends_nothing(db, inbox):
    dataset = import_dataset(file_name="old.csv", content=file_of(past("Deli", 6)))
    send(file_of(BAD_WEEK, prefix="n"), dataset)
    assert not Overview.objects.exists()

    subscribe(dataset)
    work()
    work()

    assert (Overview.objects.get().job.status, inbox.messages, statuses()) == ("finished", [], {})


def test_two_files_in_a_row_make_one_digest_without_what_was_handled(group, inbox):
    send(file_of(BAD_WEEK, prefix="n"), group)
    add(group, [("Deli", VOMIT + " Again.", DAY, 1)], "m")
    mark_handled(group, "incident:illness", ["n1"])
    work()

    assert [message["Subject"] for message in inbox.messages] == ["Deli: 2 possible incidents"]


@pytest.mark.parametrize("change", [{"EMAIL_HOST": ""}, {"SAMR_DEMO": True}])
def test_with_no_mail_server_or_in_the_demo_nothing_is_sent_then_or_later(
    group, inbox, admin, settings, change
):
    for name, value in change.items():
        setattr(settings, name, value)
    add_and_send(group, BAD_WEEK)
    assert "No digests are sent" in admin.get(reverse("owners", args=[group.pk])).text

    settings.EMAIL_HOST, settings.SAMR_DEMO = "127.0.0.1", False
    add_and_send(group, [("Deli", ROUTINE[0] + " Yes.", DAY, 5)], "m")

    assert (inbox.messages, set(statuses().values())) == ([], {"skipped"})


def test_failures_show_and_a_retry_sends_only_what_never_arrived(
    group, inbox, admin, api, settings, caplog
):
    page, retry = (reverse(name, args=[group.pk]) for name in ("owners", "digests-retry"))
    settings.EMAIL_PORT = free_port()
    add_and_send(group, BAD_WEEK)
    assert re.search(r"(?s)2 digests could not be sent.*Connection refused", admin.get(page).text)

    settings.EMAIL_PORT, inbox.refused = inbox.port, {"inn@group.example"}
    inbox.on_message = lambda server: server.transport.abort()
    admin.post(retry)
    work()
    assert statuses() == {"Deli": "unsure", "Inn": "failed"}
    assert re.search("(?s)550 No such mailbox.*Deli.{20,40} may not have", admin.get(page).text)

    inbox.refused, inbox.on_message = set(), lambda server: None
    counts = [api.post("/api/v1/digests/retry/", {"dataset": group.pk}).json() for _ in range(2)]
    work()
    assert counts == [{"count": 1}, {"count": 0}]
    assert inbox.addresses == ["deli@group.example", "inn@group.example"]
    assert [row["status"] for row in api.get("/api/v1/digests/?venue_id=Inn").data["results"]] == [
        "sent"
    ]
    assert not re.search("group.example|[0-9a-f]{32}", caplog.text)


def test_digests_of_a_job_that_gave_up_can_be_tried_again(group, inbox):
    add(group, BAD_WEEK)
    Digest.objects.filter(link__venue__key="Inn").update(status="sending")
    Job.objects.filter(status="queued").update(status="failed", message="Out of memory")

    digests.settle_digests()

    assert statuses() == {"Deli": "failed", "Inn": "unsure"}


def test_a_restored_backup_sends_neither_what_waited_nor_what_was_unread(group, inbox):
    add(group, BAD_WEEK[:1])
    send(file_of(BAD_WEEK[1:], prefix="m"), group)

    digests.send_nothing_restored()
    work()
    work()

    assert (inbox.messages, statuses()) == ([], {"Deli": "skipped"})


def test_an_upload_that_a_backup_holds_sends_nothing_but_the_next_one_does(group, inbox):
    content, options = file_of(BAD_WEEK[:1], prefix="m"), ReadOptions()
    upload = receive_upload(file_name="week.csv", content=content, dataset=group)

    beat(Pulse.RESTORE)
    start_import(upload, options, preview_file(content, options, group))
    work()
    add_and_send(group, BAD_WEEK[1:])

    assert upload.result.imported_count == 1
    assert inbox.addresses == ["inn@group.example"]


def test_a_digest_says_what_is_still_open_and_what_was_not_read(group, inbox):
    foreign = "Ada kecoa di dalam sup saya, sangat menjijikkan."
    add_and_send(group, [BAD_WEEK[0], ("Deli", foreign, DAY, 1)])

    (message,) = inbox.messages
    for kind in ("plain", "html"):
        body = message.get_body([kind]).get_content()
        assert "Still open from before: 1 possible incident." in body
        assert "Not read, being in another language: 1 review." in body
