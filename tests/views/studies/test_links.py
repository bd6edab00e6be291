"""Whom each kind of link lets in, and what it gives away."""

from urllib.parse import urlsplit

import pytest
from django.test import Client
from django.urls import reverse

from annotation.models import Annotator
from annotation.services.studies.invitations import invite
from annotation.services.studies.voting import join_study
from tests.support.samples import csv_rows
from tests.support.steps import streamed

IDS = "?PROLIFIC_PID=5f1a&STUDY_ID=s9&SESSION_ID=x1"


def visit(path, method="get", client=None):
    """The last response, and all that the browser was sent on the way."""
    client, sent = client or Client(), ""
    response = getattr(client, method)(path)
    while True:
        sent += f"{response.headers}{response.cookies}{response.text}"
        if response.status_code != 302:
            return response, sent
        response = client.get(response.url)


def crowd_link(study):
    return invite(study, [""], personal=False, crowd=True)[0]


def test_a_link_from_the_api_gives_away_no_other_link(open_study, api):
    study = open_study("practice")
    made = api.post("/api/v1/annotators/", {"study": study.pk}).json()["personal_link"]
    path = urlsplit(made).path

    sent = made + visit(path)[1]
    for position in range(1, 10):
        fields = {"position": position, "answer": "first"}
        sent += Client().post(f"{path}answer/", fields, headers={"X-Partial": "1"}).text

    assert "All done" in sent
    assert study.invitations.get().token not in sent


def test_the_link_for_another_device_gives_away_no_other_link(study, client):
    client.post(study.annotator_path)
    own = Annotator.objects.get().personal_link

    assert own in client.get(study.annotator_path).text
    assert study.invitations.get().token not in own + visit(urlsplit(own).path)[1]


def test_a_personal_link_of_an_earlier_release_leads_to_the_new_one(study, client):
    person = join_study(study)

    assert client.get(f"{study.annotator_path}resume/{person.token}/").url == person.path
    assert client.get(f"{study.annotator_path}resume/{'0' * 32}/").status_code == 404


@pytest.mark.parametrize("kind", [{"personal": True}, {"personal": False}])
@pytest.mark.parametrize("method", ["get", "post"])
def test_a_known_id_on_another_link_is_neither_that_person_nor_a_new_one(study, kind, method):
    first, (other,) = crowd_link(study), invite(study, [""], **kind)
    Client().post(first.path + IDS)

    response, sent = visit(other.path + IDS, method)

    assert "already joined" in response.text
    assert first.token not in sent
    assert Annotator.objects.get().token not in sent


def test_a_crowd_link_gives_away_no_open_link(study, admin):
    admin.post(reverse("invite", args=[study.pk]), {"kind": "crowd", "cap": 5})
    shared, link = study.invitations.all()

    response, sent = visit(link.path + IDS, "post")

    assert "/?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID=" in link.link
    assert "First review" in response.text
    assert shared.token not in sent


@pytest.mark.parametrize("made_as", ["crowd", "open"])
@pytest.mark.parametrize("query", ["", "?PROLIFIC_PID=", "?PROLIFIC_PID=+", "?SESSION_ID=x1"])
def test_a_link_that_pays_participants_lets_nobody_in_without_an_id(open_study, made_as, query):
    study = open_study(completion_code="C0DE42")
    path = crowd_link(study).path if made_as == "crowd" else study.annotator_path
    Client().post(path + IDS)

    assert Client().post(path + query).status_code == 400
    assert Annotator.objects.count() == 1


def test_the_address_after_start_and_any_letter_case_are_the_same_participant(study, client):
    link = crowd_link(study)
    address = client.post(link.path + IDS).url
    client.post(f"{address}answer/", {"position": 1, "answer": "first"})

    for path in (address, link.path + IDS.upper(), f"{link.path}?PROLIFIC_PID=5F1a"):
        assert "1 of 8 done" in visit(path, "post")[0].text
    assert Annotator.objects.count() == 1


def test_one_participant_cannot_hand_the_same_work_in_to_a_second_platform_study(study):
    link = crowd_link(study)
    Client().post(link.path + IDS)

    page = visit(link.path + IDS.replace("s9", "s10"), "post")[0].text

    assert "return your submission" in page
    assert Annotator.objects.count() == 1


def test_personal_links_download_without_the_revoked(study, admin):
    kept, revoked = invite(study, ["=Zoë", "Gone"], personal=True)
    admin.post(reverse("invitation-revoke", args=[revoked.pk]))
    path = reverse("personal-links", args=[study.pk])

    content = streamed(admin.get(path))

    assert path in admin.get(reverse("invite", args=[study.pk])).text
    assert [row["link"] for row in csv_rows(content)] == [kept.link]
    assert "'=Zoë" in content.decode()
