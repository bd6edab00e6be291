import re
from datetime import timedelta

import pytest
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse
from django.utils import timezone

from annotation.models import AdminLink, ApiToken, Dataset, Study
from annotation.services.access import admin_has_password, admin_user, issue_admin_link
from tests.steps import vote_for

PASSWORD = {"new_password1": "a long walk home", "new_password2": "a long walk home"}
PUBLIC_ROUTES = {
    "login",
    "logout",
    "admin-link",
    "vote",
    "answer",
    "resume",
    "owner",
    "owner-download",
}


def routes(resolver=None, prefix=""):
    for entry in (resolver or get_resolver()).url_patterns:
        if isinstance(entry, URLResolver):
            yield from routes(entry, f"{entry.namespace}:" if entry.namespace else prefix)
        else:
            yield prefix + entry.name, list(entry.pattern.regex.groupindex)


def test_strangers_and_annotators_reach_no_admin_page_and_no_api_route(study, admin):
    vote_for(study, "abababab")
    admin.post(reverse("api-access"), {"name": "mine"})
    annotator, forger = (
        Client(),
        Client(HTTP_AUTHORIZATION=f"Bearer {study.invitations.get().token}"),
    )
    annotator.post(study.annotator_path)
    private = [
        reverse(name, kwargs={key: "csv" if key == "extension" else 1 for key in arguments})
        for name, arguments in routes()
        if name not in PUBLIC_ROUTES
    ]

    assert len(private) > 50
    for path in private:
        for client in (Client(), annotator, forger):
            for method in (client.get, client.post, client.delete):
                response = method(path)
                sent_to_login = response.get("Location", "").startswith("/login/")
                assert response.status_code == 401 or sent_to_login, path
    assert Study.objects.get().status == "open"
    assert Dataset.objects.count() == ApiToken.objects.count() == 1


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
