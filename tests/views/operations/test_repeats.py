"""Double clicks, reloads, and forms sent after a session has ended."""

import re
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client

from annotation.models import ApiToken, Invitation, OwnerLink, Run, Study, Submission, Upload
from annotation.services.accounts.access import (
    add_account,
    admin_user,
    issue_admin_link,
    user_with_link,
)
from annotation.services.studies.studies import set_study_status
from tests.support.samples import DEMO_FILE

PASSWORD = "a long walk home"


def form_on(client, path, **values):
    token = re.search(r'csrfmiddlewaretoken" value="(\w+)', client.get(path).text)[1]
    return {"csrfmiddlewaretoken": token, **values}


def twin_of(client):
    """The browser as it is when it has dropped the answer to a first click."""
    twin = Client()
    twin.cookies = deepcopy(client.cookies)
    return twin


def test_a_second_click_makes_nothing_more_and_a_fresh_form_does(admin, draft):
    venue = draft.source.dataset.venues.first()
    check = {"kind": "practice", "heading": "Blu", "expected": "a", "other": "b"}
    forms = [
        (f"/studies/{draft.pk}/checks/", check | {"feedback": "Because."}, draft.checks),
        (f"/studies/{draft.pk}/invite/", {"kind": "personal", "names": "Ana"}, Invitation.objects),
        (f"/venues/{venue.pk}/links/", {"scheme": "chi2"}, OwnerLink.objects),
        (f"/runs/{draft.source.run_id}/again/", {}, Run.objects),
        ("/tokens/", {"name": "Script"}, ApiToken.objects),
    ]
    for path, values, made in forms:
        before, form = made.count(), form_on(admin, "/", **values)

        first, second = admin.post(path, form), admin.post(path, form)

        assert made.count() == before + 1, path
        assert (second.content, second.get("Location")) == (first.content, first.get("Location"))
        admin.post(
            path, form_on(admin, "/", **values | ({"names": "Bo"} if "names" in values else {}))
        )
        assert made.count() == before + 2, path


def test_clicks_at_the_same_moment_show_the_same_single_token(transactional_db, admin):
    form = form_on(admin, "/tokens/", name="Script")

    def click(browser):
        try:
            return re.search(r"samr_\w{48}", browser.post("/tokens/", form).text)[0]
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        (token,) = set(pool.map(click, [twin_of(admin) for _ in range(4)]))

    assert ApiToken.objects.count() == 1
    assert token.encode() not in bytes(Submission.objects.get().answer)


def test_a_reload_keeps_the_password_link_alive_even_after_other_work(admin):
    path, form = f"/accounts/{add_account('bea', admin=False).pk}/link/", form_on(admin, "/")
    secret = re.search(r"admin-link/(\w+)", admin.post(path, form).text)[1]
    admin.post("/tokens/", form_on(admin, "/tokens/"))

    assert secret in admin.post(path, form).text
    assert user_with_link(secret).username == "bea"
    assert Client().post(path, form).url.startswith("/login/")


def test_a_repeated_removal_gets_the_message_and_no_404(admin):
    path, form = f"/accounts/{add_account('bea', admin=False).pk}/remove/", form_on(admin, "/")
    twin_of(admin).post(path, form)

    assert "Removed “bea”" in admin.post(path, form, follow=True).text


def test_an_old_page_still_acts_after_something_else_was_done(admin, study):
    form = form_on(admin, "/")
    for verb in ("pause", "open", "pause"):
        admin.post(f"/studies/{study.pk}/{verb}/", form)

    study.refresh_from_db()
    assert study.status == "paused"


def test_a_file_is_taken_once_but_an_edited_one_of_the_same_name_again(admin):
    form, content = form_on(admin, "/"), DEMO_FILE.read_bytes()
    for sent in (content, content, content.replace(b"the", b"THE")):
        admin.post("/", form | {"file": SimpleUploadedFile("reviews.csv", sent)})

    assert Upload.objects.count() == 2


def test_a_double_click_on_a_password_link_still_signs_in(db, client):
    link = issue_admin_link()
    form = form_on(client, link, new_password1=PASSWORD, new_password2=PASSWORD)
    twin_of(client).post(link, form)

    assert client.post(link, form).url == "/"
    assert client.get("/accounts/").status_code == 200


def test_a_double_click_on_start_makes_one_annotator(study, client):
    form = form_on(client, study.annotator_path)
    twin_of(client).post(study.annotator_path, form)

    assert "First review" in client.post(study.annotator_path, form, follow=True).text
    assert study.annotators.count() == 1


def test_start_pressed_during_a_pause_works_when_it_is_sent_again_after_it(study, client):
    form = form_on(client, study.annotator_path)
    set_study_status(study, Study.Status.PAUSED)
    client.post(study.annotator_path, form)
    set_study_status(study, Study.Status.OPEN)

    assert "First review" in client.post(study.annotator_path, form, follow=True).text


@pytest.mark.parametrize(
    ("referrer", "landing"),
    [
        ("http://127.0.0.1/tokens/?page=1", "/tokens/?page=1"),
        ("http://127.0.0.1/accounts/1/link/", "/accounts/"),
        ("http://other.example/tokens/", "/"),
        ("", "/"),
    ],
)
def test_signing_in_after_a_post_leads_back_to_the_forms_page(db, referrer, landing):
    user, browser = admin_user(), Client(headers={"Host": "127.0.0.1"})
    user.set_password(PASSWORD)
    user.save()

    asked = browser.post("/tokens/1/revoke/", headers={"Referer": referrer}, follow=True)
    given = {"username": "admin", "password": PASSWORD}
    page = browser.post(asked.redirect_chain[-1][0], given, follow=True)

    assert "that was not done" in asked.text
    assert (page.status_code, page.redirect_chain[-1][0]) == (200, landing)


def test_a_buttons_address_explains_itself(admin):
    answer = admin.get("/tokens/1/revoke/")

    assert (answer.status_code, answer["Allow"]) == (405, "POST")
    assert "Go to the datasets" in answer.text
