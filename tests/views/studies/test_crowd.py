import re

import pytest
from django.test import Client
from django.urls import reverse

from annotation.models import Annotator, Invitation, Study, Vote
from annotation.services.studies.studies import change_study
from annotation.services.studies.voting import join_study
from tests.support.samples import csv_rows
from tests.support.steps import answer_all, streamed

PROLIFIC = "?PROLIFIC_PID=5f1a&STUDY_ID=s9&SESSION_ID=x1"


def answer(client, path, position, **fields):
    fields = {"position": position, "answer": "first"} | fields
    return client.post(f"{path}answer/", fields, follow=True)


def test_the_first_page_gives_the_wording_the_count_a_time_and_asks_for_consent(open_study, client):
    study = open_study(
        "practice",
        votes_per_person=5,
        question="Which is <b>odder</b>?",
        instructions="Read both.\n\nPick one.",
        consent="We keep your votes.",
    )

    page = client.get(study.annotator_path).text
    refused = client.post(study.annotator_path)

    for words in ("Which is &lt;b&gt;odder", ">Pick one.</li>", "6 pairs", "We keep your votes."):
        assert words in page
    assert re.search(r"about \d+ minute", page)
    assert "Agree to take part" in refused.text
    client.post(study.annotator_path, {"consented": "on"})
    assert Annotator.objects.get().consented


def test_a_study_too_long_for_one_sitting_names_its_size_on_no_screen(study, client):
    Study.objects.update(mean_length=50_000)

    start = client.get(study.annotator_path).text
    ballot = client.post(study.annotator_path, follow=True).text

    assert "as many pairs as you like" in start
    assert "<span>0 done</span>" in ballot


def test_an_open_link_stops_at_its_cap_and_when_revoked_but_lets_starters_finish(study, admin):
    link, starter = study.invitations.get(), Client()
    admin.post(reverse("invitation-cap", args=[link.pk]), {"cap": 1})
    starter.post(link.path)

    assert "is full" in Client().post(link.path, follow=True).text
    admin.post(reverse("invitation-cap", args=[link.pk]), {"cap": ""})
    admin.post(reverse("invitation-revoke", args=[link.pk]))
    assert "no longer works" in Client().post(link.path, follow=True).text

    assert "1 of 8 done" in answer(starter, link.path, 1).text
    assert Annotator.objects.count() == 1


def test_a_personal_link_is_one_person_in_any_browser_until_it_is_revoked(study, admin):
    admin.post(reverse("invite", args=[study.pk]), {"kind": "personal", "names": "Red\r\n\r\nBlue"})
    link, laptop, phone = Invitation.objects.get(name="Red"), Client(), Client()

    laptop.post(link.path)
    answer(laptop, link.path, 1)
    resumed = phone.get(link.path, follow=True).text
    admin.post(reverse("invitation-revoke", args=[link.pk]))
    answer(phone, link.path, 2)

    assert "1 of 8 done" in resumed
    assert study.annotator_path not in resumed  # or they could join again as someone else
    assert [(one.name, one.vote_count) for one in Annotator.objects.all()] == [("Red", 1)]


def test_a_participant_resumes_in_another_browser_and_not_as_the_last_user_of_this_one(study):
    path, first, second = study.annotator_path, Client(), Client()
    first.post(path + PROLIFIC)
    answer(first, path, 1)

    assert "1 of 8 done" in second.get(path + PROLIFIC, follow=True).text
    assert "0 of 8 done" in first.post(path + "?PROLIFIC_PID=other", follow=True).text
    assert list(Annotator.objects.values_list("participant_id", "session_id")) == [
        ("5f1a", "x1"),
        ("other", ""),
    ]


def test_a_placeholder_is_not_taken_for_a_participant(study, client):
    response = client.post(study.annotator_path + "?PROLIFIC_PID={{%PROLIFIC_PID%}}")

    assert (response.status_code, Annotator.objects.count()) == (400, 0)


def test_the_list_of_who_finished_leaves_out_those_who_left(open_study, admin):
    study = open_study(votes_per_person=1)
    path, finisher = study.annotator_path, Client()
    finisher.post(path + PROLIFIC)
    answer(finisher, path, 1)
    Client().post(path + "?PROLIFIC_PID=left", follow=True)

    rows = csv_rows(streamed(admin.get(f"/api/v1/studies/{study.pk}/people.csv?finished=true")))

    assert [(row["participant_id"], row["platform_study_id"], row["votes"]) for row in rows] == [
        ("5f1a", "s9", "1")
    ]


def test_an_attention_check_is_sent_in_the_very_markup_of_a_pair(open_study, client):
    study = open_study("attention", ask_comment=True, completion_code="C0DE42")
    study.checks.update(category="Pizza")
    client.post(study.annotator_path)

    pages = [client.get(study.annotator_path).text]
    pages += [answer(client, study.annotator_path, position).text for position in range(1, 9)]

    shapes = {re.sub(r'>[^<]*<|value="\w*"|disabled', "", page) for page in pages}
    assert sum("Right 0" in page for page in pages) == 1
    assert len(shapes) == 1


def test_practice_shows_its_feedback_without_scripts(open_study, client):
    study = open_study("practice")
    assert "Practice example" in client.post(study.annotator_path, follow=True).text

    assert "Because." in answer(client, study.annotator_path, 1).text
    assert "Practice example" not in client.get(study.annotator_path).text


def test_a_reason_and_a_comment_are_kept_and_shown_to_the_admin_as_text(study, client, admin):
    change_study(study, reasons="A problem\nA rival", ask_comment=True)
    assert 'value="A rival"' in client.post(study.annotator_path, follow=True).text

    answer(client, study.annotator_path, 1, reason="A rival", comment="<i>odd</i>")

    assert Vote.objects.get().reason == "A rival"
    assert "&lt;i&gt;odd" in admin.get(reverse("pairs", args=[study.pk])).text


def test_saving_settings_unchanged_logs_nothing_and_cannot_touch_the_design(study, admin):
    page = reverse("study-settings", args=[study.pk])
    fields = {"question": study.question, "lease_minutes": 5, "votes_per_pair": 1}
    fields["instructions"] = study.instructions.replace("\n", "\r\n")

    assert admin.post(page, fields).status_code == 302
    assert admin.post(page, fields | {"completion_url": "javascript:x()"}).status_code == 400

    assert Study.objects.get().votes_per_pair is None
    assert [event.action for event in study.events.all()] == ["open"]


def test_the_people_page_flags_excludes_and_logs(study, client, admin):
    client.post(study.annotator_path, {"name": "Quick"})
    for position in range(1, 9):
        answer(client, study.annotator_path, position)

    exclude = reverse("exclude", args=[Annotator.objects.get().pk])
    page = admin.post(exclude, {"note": "Did not read"}, follow=True).text

    for words in ("Picked the first in 8 of 8", "Reinstate", "Did not read", "by admin"):
        assert words in page


def test_a_study_whose_pairs_all_have_their_votes_takes_nobody_to_pay(open_study, client):
    study = open_study(votes_per_pair=1, completion_code="C0DE42")
    answer_all(join_study(study))

    assert "is full" in client.post(study.annotator_path + PROLIFIC, follow=True).text
    assert Annotator.objects.count() == 1


def test_undo_in_one_participants_tab_leaves_the_next_participants_vote(study, client):
    path = study.annotator_path
    client.post(path + PROLIFIC)
    stamp = re.search(r'name="stamp" value="(\w+)"', answer(client, path, 1).text).group(1)
    client.post(path + "?PROLIFIC_PID=other")
    answer(client, path, 1)

    answer(client, path, 2, answer="undo", stamp=stamp)

    assert Vote.objects.count() == 2


@pytest.mark.parametrize("design", [{}, {"votes_per_pair": 1}, {"stop_early": True}])
def test_undo_keeps_every_reason_and_comment_even_on_a_check(open_study, client, design):
    study = open_study("attention", reasons="A problem\nA rival", ask_comment=True, **design)
    path = study.annotator_path
    client.post(path, follow=True)
    for position in range(1, 9):
        answer(client, path, position, reason="A rival", comment=f"<Note {position}>")

    pages = [answer(client, path, 9, answer="undo", reason="A rival", comment="<Note 9>").text]
    pages += [answer(client, path, position, answer="undo").text for position in range(8, 1, -1)]
    pages += [answer(client, path, position, comment="New").text for position in range(1, 9)]

    notes = [re.search(r"&lt;Note (\d)&gt;</textarea>", page).group(1) for page in pages]
    assert "".join(notes) == "87654321" + "23456789"
    assert all('value="A rival" checked' in page for page in pages)
    assert set(Vote.objects.values_list("comment", flat=True)) == {"New"}


def test_opening_from_the_settings_saves_them_or_does_not_open(draft, admin):
    page = reverse("study-settings", args=[draft.pk])
    fields = {"question": "Odder?", "lease_minutes": 5, "panel_size": 6, "then": "open"}

    assert admin.post(page, fields | {"votes_per_pair": 0}).status_code == 400
    assert Study.objects.get().status == "draft"
    admin.post(page, fields | {"votes_per_pair": 3})

    assert Study.objects.values_list("status", "votes_per_pair").get() == ("open", 3)


def test_the_checks_form_keeps_its_kind(draft, admin):
    fields = {"kind": "attention", "heading": "Inn", "expected": "Fire!", "other": "Fine"}

    page = admin.post(reverse("checks", args=[draft.pk]), fields, follow=True).text

    assert 'value="attention" selected' in page
