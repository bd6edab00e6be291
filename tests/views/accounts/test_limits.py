import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.test import Client

from annotation.models import Annotator
from annotation.models.accounts.access import RecentAttempts
from annotation.services.accounts.access import add_account, admin_user, issue_admin_link
from annotation.services.accounts.throttles import Guesses, Joins, SignIns, network_of
from annotation.services.errors import ConflictError
from annotation.services.studies.invitations import invite
from annotation.services.studies.studies import change_study
from samr_platform.protection import CONTENT_SECURITY_POLICY, MOST_PUBLIC_BODY_BYTES

RIGHT = "a long walk home"


@pytest.fixture
def account(db):
    user = admin_user()
    user.set_password(RIGHT)
    user.save()


def sign_in(password, client=None, address="203.0.113.1", name="admin"):
    given = {"username": name, "password": password}
    return (client or Client()).post("/login/", given, REMOTE_ADDR=address)


def test_guessing_is_stopped_for_a_while_and_locks_nobody_else_out(account, monkeypatch):
    usual_browser = Client()
    sign_in(RIGHT, usual_browser)
    usual_browser.post("/logout/")

    assert {sign_in("wrong").status_code for _ in range(Guesses.limit)} == {200}

    refusal = sign_in(RIGHT, name=" admin ")
    assert (refusal.status_code, "in 15 minutes" in refusal.text) == (429, True)
    assert 800 < int(refusal["Retry-After"]) <= 900
    assert sign_in(RIGHT, usual_browser).status_code == 302
    assert sign_in(RIGHT, address="203.0.113.2").status_code == 302
    passwords = dict.fromkeys(["new_password1", "new_password2"], RIGHT)
    assert Client().post(issue_admin_link(), passwords, REMOTE_ADDR="203.0.113.1").url == "/"
    assert "203.0.113" not in str(list(RecentAttempts.objects.values()))
    monkeypatch.setattr(Guesses, "timer", lambda _: time.time() + 901)
    assert sign_in(RIGHT).status_code == 302


def test_one_address_cannot_try_many_accounts(account):
    codes = [sign_in("wrong", name=f"user{n}").status_code for n in range(SignIns.limit + 1)]

    assert codes == [200] * SignIns.limit + [429]


def test_guesses_sent_at_once_are_all_counted(transactional_db):
    def guess(_):
        try:
            return sign_in("wrong").status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        codes = list(pool.map(guess, range(24)))

    assert sorted(codes) == [200] * Guesses.limit + [429] * (24 - Guesses.limit)


def test_an_ipv6_network_counts_as_one_address():
    assert network_of("2001:db8::1") == network_of("2001:db8::2") != network_of("2001:db8:0:1::1")
    assert network_of("::ffff:203.0.113.1") == network_of("203.0.113.1") == "203.0.113.1"


def test_joins_are_limited_but_never_for_someone_who_returns(study, monkeypatch):
    assert Joins.limit >= 500
    monkeypatch.setattr(Joins, "limit", 3)
    path, first = study.annotator_path, Client()
    first.post(path)
    Client().post(path)
    Client().post(f"{path}?PROLIFIC_PID=known")

    assert Client().post(path).status_code == 429
    assert Annotator.objects.count() == 3
    assert "First review" in first.post(path, follow=True).text
    assert "First review" in Client().post(f"{path}?PROLIFIC_PID=known", follow=True).text
    assert Client().post(invite(study, ["Ana"], personal=True)[0].path).status_code == 302
    assert Client().post(path, REMOTE_ADDR="203.0.113.2").status_code == 302


def test_public_routes_refuse_a_large_body_unread(study, django_assert_num_queries):
    path, claimed = study.annotator_path, {"CONTENT_LENGTH": str(MOST_PUBLIC_BODY_BYTES + 1)}
    client = Client(enforce_csrf_checks=True)
    client.cookies["csrftoken"] = "a" * 32

    # The test client fails if more is read than was sent.
    with django_assert_num_queries(0):
        for public in (path, f"{path}answer/", "/login/", "/admin-link/x/", "/owner/x/"):
            assert client.post(public, **claimed).status_code == 413
        assert client.post(f"{path}answer/", HTTP_X_PARTIAL="1", **claimed).status_code == 413
        assert client.post("/", **claimed).status_code == 302
        assert client.post("/api/v1/datasets/", **claimed).status_code == 401


def test_the_longest_vote_fits(study, client):
    change_study(study, ask_comment=True, reasons="😀" * 1000)
    client.post(study.annotator_path)
    remark = "%F0%9F%98%80" * 1000
    body = f"position=1&answer=first&reason={remark}&comment={remark}"

    client.post(f"{study.annotator_path}answer/", body, "application/x-www-form-urlencoded")

    assert study.votes.get().comment == "😀" * 1000


@pytest.mark.parametrize(
    ("name", "typed"), [("Bea@Example.com", "bea@example.com"), ("Émile", "éMILE")]
)
def test_a_name_signs_in_and_is_taken_and_is_guessed_at_in_any_letter_case(db, name, typed):
    user = add_account(name, admin=False)
    user.set_password(RIGHT)
    user.save()

    assert sign_in(RIGHT, name=typed).status_code == 302
    with pytest.raises(ConflictError):
        add_account(typed, admin=True)
    for _ in range(Guesses.limit):
        sign_in("wrong", name=typed)
    assert sign_in(RIGHT, name=name.upper()).status_code == 429


def test_joining_voting_and_signing_in_need_a_csrf_token(study, client):
    client.post(study.annotator_path)
    forged = Client(enforce_csrf_checks=True)
    forged.cookies = client.cookies

    for path in (study.annotator_path, f"{study.annotator_path}answer/", "/login/", "/logout/"):
        assert forged.post(path, {"position": 1, "answer": "first"}).status_code == 403
    assert not study.votes.exists()


def test_a_vote_from_the_pages_script_needs_its_token_origin_and_host_too(study, client):
    client.post(study.annotator_path)
    script = Client(enforce_csrf_checks=True, HTTP_X_PARTIAL="1")
    script.cookies, script.cookies["csrftoken"] = client.cookies, "a" * 32

    def sent(token="a" * 32, **headers):
        fields = {"position": 1, "answer": "first", "csrfmiddlewaretoken": token}
        return script.post(f"{study.annotator_path}answer/", fields, headers=headers)

    refusals = sent("b" * 32), sent(origin="https://other.example"), sent(host="other.example")

    assert [one.status_code for one in refusals] == [403, 403, 400]
    assert not study.votes.exists()
    assert sent()["Content-Security-Policy"] == CONTENT_SECURITY_POLICY
    assert study.votes.exists()


def test_every_kind_of_response_carries_the_policy_and_sends_no_referrer_away(study, client):
    pages = "/login/", "/", "/missing/", "/api/v1/", "/static/icon.svg", study.annotator_path
    responses = [*map(client.get, pages), Client(enforce_csrf_checks=True).post("/login/")]

    assert {response["Referrer-Policy"] for response in responses} == {"same-origin"}
    responses += [client.get("/health/"), client.get("/", HTTP_HOST="other.example")]
    assert {one["Content-Security-Policy"] for one in responses} == {CONTENT_SECURITY_POLICY}
    assert "unsafe" not in CONTENT_SECURITY_POLICY


def test_a_null_character_is_refused_before_the_database_sees_it(study, admin, client):
    assert admin.get(f"/runs/{study.source.run_id}/venues/?q=a%00").status_code == 400
    assert admin.get("/api/v1/datasets/%00/").status_code == 400
    assert client.get(study.annotator_path, HTTP_COOKIE='annotator="a\\000"').status_code == 200
