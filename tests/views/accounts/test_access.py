import re
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from annotation.models import AdminLink, ApiToken, Study
from annotation.services.accounts.access import (
    admin_has_password,
    admin_user,
    issue_admin_link,
    issue_token,
)

PASSWORD = {"new_password1": "a long walk home", "new_password2": "a long walk home"}


def test_the_admin_link_survives_previews_and_works_once(db, client):
    link = issue_admin_link()
    assert not admin_has_password()
    assert client.get(link).status_code == client.head(link).status_code == 200

    assert client.post(link, PASSWORD, follow=True).request["PATH_INFO"] == "/"

    assert Client().post(link, dict.fromkeys(PASSWORD, "another long one")).status_code == 410
    assert admin_user().check_password("a long walk home")


def test_a_weak_password_does_not_spend_the_link(db, client):
    link = issue_admin_link()

    response = client.post(link, dict.fromkeys(PASSWORD, "password"))

    assert "too common" in response.text
    assert client.get(link).status_code == 200
    assert not admin_has_password()


def test_a_link_ends_when_it_expires_or_a_newer_one_is_printed(db, client):
    older, newer = issue_admin_link(), issue_admin_link()
    assert (client.get(older).status_code, client.get(newer).status_code) == (410, 200)

    AdminLink.objects.update(expires_at=timezone.now() - timedelta(seconds=1))

    assert client.get(newer).status_code == 410


def test_a_new_password_signs_in_and_signs_other_browsers_out(admin, client):
    Client().post(issue_admin_link(), PASSWORD)

    client.post("/login/", {"username": "admin", "password": "a long walk home"})

    assert (client.get("/").status_code, admin.get("/").status_code) == (200, 302)


def test_a_token_is_shown_once_stored_hashed_and_can_be_revoked(admin):
    secret = re.search(r"samr_\w+", admin.post("/tokens/", {"name": "script"}).text).group()
    script, token = Client(HTTP_AUTHORIZATION=f"Bearer {secret}"), ApiToken.objects.get()
    assert secret not in admin.get("/tokens/").text + str(vars(token))
    assert script.get("/api/v1/datasets/").status_code == 200

    admin.post(reverse("revoke-token", args=[token.pk]))

    assert script.get("/api/v1/datasets/").status_code == 401


@pytest.mark.parametrize("path", ["/studies/{}/close/", "/api/v1/studies/{}/close/"])
def test_another_site_cannot_post_with_the_admins_cookie(study, path):
    client = Client(enforce_csrf_checks=True)
    client.force_login(admin_user())

    assert client.post(path.format(study.pk)).status_code == 403
    assert Study.objects.get().status == "open"


def add_account(admin, username, role):
    page = admin.post("/accounts/", {"username": username, "role": role}).text
    return re.search(r"/admin-link/\w+/", page).group()


@pytest.mark.parametrize(("role", "status"), [("viewer", 403), ("admin", 200)])
def test_an_account_is_added_by_a_link_and_removed_with_all_its_access(admin, role, status):
    own_link, link, newcomer = issue_admin_link(), add_account(admin, "vera", role), Client()
    assert link not in admin.get("/accounts/").text

    newcomer.post(link, PASSWORD)

    assert (newcomer.get("/").status_code, newcomer.get("/accounts/").status_code) == (200, status)
    assert (Client().get(link).status_code, Client().get(own_link).status_code) == (410, 200)
    assert not admin_has_password()

    vera = User.objects.get(username="vera")
    script = Client(HTTP_AUTHORIZATION=f"Bearer {issue_token(vera, name='hers')}")
    again = re.search(r"/admin-link/\w+/", admin.post(f"/accounts/{vera.pk}/link/").text).group()
    admin.post(f"/accounts/{vera.pk}/remove/")
    assert newcomer.get("/").status_code == 302
    assert script.get("/api/v1/datasets/").status_code == 401
    admin.post("/accounts/", {"username": "vera", "role": "admin"})
    assert Client().get(again).status_code == 410


@pytest.mark.parametrize("username", ["admin", "ADMIN", "two words", "<b>", ""])
def test_a_taken_or_odd_user_name_is_refused(admin, username):
    assert admin.post("/accounts/", {"username": username, "role": "viewer"}).status_code == 400
    assert User.objects.get().is_staff


def test_nobody_removes_their_own_account_or_the_first(admin, client):
    client.post(add_account(admin, "second", "admin"), PASSWORD)

    for account in User.objects.all():
        assert "can be removed" in client.post(f"/accounts/{account.pk}/remove/", follow=True).text

    assert User.objects.count() == 2


def test_read_only_tokens_come_from_the_page_and_the_command(admin, transactional_db, capsys):
    page = admin.post("/tokens/", {"name": "Board", "read_only": "on"}).text
    call_command("token", "--read-only")

    for text in (page, capsys.readouterr().out):
        script = Client(HTTP_AUTHORIZATION="Bearer " + re.search(r"samr_\w+", text).group())
        assert script.get("/api/v1/datasets/").status_code == 200
        assert script.post("/api/v1/datasets/").status_code == 403
