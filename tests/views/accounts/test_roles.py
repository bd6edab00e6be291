import io
import re
from collections import defaultdict
from contextlib import contextmanager
from html.parser import HTMLParser
from urllib.parse import urljoin, urlsplit
from zipfile import ZipFile

from django.db import connection, transaction
from django.test import Client
from django.urls import resolve

from annotation.roles import VIEWER_ROUTES
from annotation.services.accounts.access import admin_user, issue_token
from tests.support.planted import MARKUP, PRIVATE, every_path, plant

METHODS = ("GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE")
# Their paths hold the secret that opens them, or they need none.
PUBLIC = {"login", "logout", "admin-link", "vote", "answer", "resume", "owner", "owner-download"}
PUBLIC |= {"owner-mark", "owner-answer", "unsubscribe"}


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.links, self.posts, self.names = set(), set(), set()
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        given = dict(attrs)
        self.names |= {tag, *given}
        if tag == "a" and "href" in given:
            self.links.add(given["href"])
        if given.get("method") == "post":
            self.posts.add(given.get("action", ""))


def text_of(response):
    body = b"".join(response.streaming_content) if response.streaming else response.content
    if body.startswith(b"PK"):
        archive = ZipFile(io.BytesIO(body))
        body = b"".join(map(archive.read, archive.namelist()))
    return f"{response.headers}\n{body.decode(errors='replace')}"


@contextmanager
def writes():
    seen = []

    def watch(execute, statement, *rest):
        if not re.match(r"[\s(]*(SELECT|SAVEPOINT|RELEASE|ROLLBACK)", statement):
            seen.append(statement)
        return execute(statement, *rest)

    with connection.execute_wrapper(watch):
        yield seen


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


def bearing(token):
    return Client(HTTP_AUTHORIZATION=f"Bearer {token}")


def refused(response):
    to_sign_in = response.get("Location", "").startswith("/login/")
    return to_sign_in or response.status_code in (401, 403)


def outsiders(planted):
    annotator, owner = bearing(planted.arguments["personal_token"]), bearing(planted.owner_token)
    resume = "/vote/{token}/resume/{personal_token}/".format(**planted.arguments)
    assert "First review" in annotator.get(resume, follow=True).text
    assert owner.get(f"/owner/{planted.owner_token}/").status_code == 200
    return {"stranger": Client(), "annotator": annotator, "owner": owner}


def test_every_route_for_every_role_and_method(db):
    planted = plant()
    paths = list(every_path(planted))
    private = [(name, path) for name, path in paths if name not in PUBLIC]
    assert {name for name, _ in private} > VIEWER_ROUTES
    for name, path in paths:
        view = resolve(path).func
        is_public = not getattr(view, "login_required", True) and not name.startswith("api:")
        assert is_public == (name in PUBLIC), name

    # Access goes by route and method. What leaks depends on the object, so each of those is read.
    first_paths = dict(reversed(private))

    def methods(name, path, *, in_reach=True):
        return METHODS if path == first_paths[name] else ("GET",) * in_reach

    reader = bearing(issue_token(admin_user(), name="Reader", read_only=True))
    clients = outsiders(planted) | {"viewer": signed_in(planted.viewer), "reader": reader}
    shown, opened = {}, defaultdict(set)
    for role, client in clients.items():
        for name, path in private:
            in_reach = role == "viewer" or (role == "reader" and name.startswith("api:"))
            may_read = in_reach and name in VIEWER_ROUTES and (role, name) != ("reader", "api:docs")
            for method in methods(name, path, in_reach=in_reach):
                with writes() as written:
                    response = client.generic(method, f"{path}?pseudonymous=false")
                    text = text_of(response)
                client.cookies.pop("messages", None)  # each refusal adds one, which nothing shows
                case = role, method, path
                assert not written, case
                assert refused(response) != (may_read and method in ("GET", "HEAD")), case
                assert not [secret for secret in planted.secrets if secret in text], case
                if response.status_code == 200:
                    opened[role].add(name)
                    if method == "GET" and "text/html" in response["Content-Type"]:
                        shown[path] = Page(text)
    assert opened["viewer"] == VIEWER_ROUTES - {"study", "venue", "api:no-such-route"}
    assert set(opened) == {"viewer", "reader"}

    for path, page in shown.items():
        assert page.posts <= {"/logout/"}, path
        targets = {resolve(urlsplit(urljoin(path, link)).path).view_name for link in page.links}
        assert targets <= VIEWER_ROUTES, path

    admins = {
        "session": signed_in(admin_user()),
        "token": bearing(issue_token(admin_user(), name="")),
    }
    unseen = planted.secrets
    for role, client in admins.items():
        for name, path in private:
            for method in methods(name, path):
                with transaction.atomic():
                    response = client.generic(method, path)
                    text = text_of(response) if method == "GET" else ""
                    unseen = [secret for secret in unseen if secret not in text]
                    transaction.set_rollback(True)
                is_page = not name.startswith("api:") or name == "api:docs"
                assert refused(response) == (role == "token" and is_page), (role, method, path)
    hashed = planted.secrets[1:3]
    assert unseen == hashed


def test_markup_stays_text_on_every_page(db):
    planted, admin = plant(), signed_in(admin_user())
    queries = "", "?all=1&scheme=samr-vt", f"?search={MARKUP}&q={MARKUP}&next={MARKUP}"
    with_markup = set()
    for name, path in every_path(planted):
        for query in (*queries, f"?scheme={MARKUP}&row={MARKUP}&since={MARKUP}"):
            response = admin.get(path + query)
            assert response["X-Content-Type-Options"] == "nosniff"
            if "text/html" in response.get("Content-Type", "") or name == "report-archive":
                text = text_of(response)
                # The archive also holds CSV and JSON, after the page.
                page = text.partition("</html>")[0]
                assert not {"x-planted", "onclick"} & Page(page).names, path + query
                with_markup |= {name} if "&lt;x-planted" in page and not query else set()
    pages = {
        "dataset-files",
        "upload",
        "owner",
        "read-venue",
        "topics",
        "venue-items",
        "evaluation",
    }
    assert with_markup > pages | {"results", "report", "pairs", "people", "checks", "vote"}
    assert PRIVATE in admin.get(f"/studies/{planted.study.pk}/pairs/").text
