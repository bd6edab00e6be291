"""In a real browser: the content security policy, planted markup, and accessibility."""

from urllib.parse import urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.conf import settings
from django.test import Client
from playwright.sync_api import expect

from annotation.models import Study
from annotation.services.accounts.access import admin_user
from annotation.services.studies.invitations import invite, revoke_invitation
from annotation.services.studies.studies import set_study_status
from annotation.services.studies.voting import cast_vote, join_study, next_screen
from tests.processes.test_browser import PAST_THE_DOUBLE_TAP_GUARD, PHONE
from tests.support.planted import MARKUP, PRIVATE, every_path, new_study, plant

pytestmark = [pytest.mark.once, pytest.mark.usefixtures("database_beside_the_browser")]


@pytest.fixture
def planted(transactional_db):
    return plant()


def watched_page(browser, problems, **device):
    page = browser.new_context(**device).new_page()
    page.on("console", lambda m: "Content Security Policy" in m.text and problems.append(m.text))
    page.on("pageerror", problems.append)
    page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
    return page


def test_no_page_breaks_the_policy_or_runs_planted_markup(browser, live_server, planted, tmp_path):
    admin, problems = Client(), []
    admin.force_login(admin_user())
    page, name = watched_page(browser, problems), settings.SESSION_COOKIE_NAME
    cookie = {"name": name, "value": admin.cookies[name].value, "url": live_server.url}
    page.context.add_cookies([cookie])
    responses = {path: admin.get(path) for _, path in every_path(planted)}
    pages = [
        path
        for path, response in responses.items()
        if response.status_code == 200
        and not response.streaming
        and "text/html" in response["Content-Type"]
    ]
    report = tmp_path / "report.html"
    report.write_bytes(b"".join(responses[f"/studies/{planted.study.pk}/report.html"]))

    assert len(pages) > 40
    for address in (*(live_server.url + path for path in (*pages, "/missing/")), report.as_uri()):
        page.goto(address)
        if address.endswith("/docs/"):
            page.locator(".opblock-summary").first.click(timeout=60_000)
            page.get_by_role("button", name="Try it out").click()
            page.get_by_role("button", name="Execute").click()
            expect(page.locator(".live-responses-table")).to_contain_text("200", timeout=30_000)
        assert (page.locator("x-planted").count(), problems) == (0, []), address
    expect(page.locator("h1")).to_contain_text(MARKUP)
    expect(page.locator(".figures")).to_have_css("display", "grid")

    for address in (report.as_uri(), live_server.url):
        page.goto(address)
        page.evaluate("document.body.innerHTML = '<button onclick=\"window.ran = 1\">Go</button>'")
        page.click("button")
        assert page.evaluate("window.ran") is None
    assert len(problems) == 2


def test_axe_finds_no_serious_fault_for_annotators_or_owners(browser, live_server, planted):
    problems, study = [], new_study(planted.study.source.run, votes_per_pair=1)
    page, link = watched_page(browser, problems, **PHONE), live_server.url + study.annotator_path

    def check(words, address=None):
        if address:
            page.goto(address)
        expect(page.locator("body")).to_contain_text(words, timeout=30_000)
        page.evaluate("document.querySelectorAll('details').forEach((one) => (one.open = true))")
        page.wait_for_function("() => !document.getAnimations().length")  # a pair fades in
        for fault in Axe().run(page).response["violations"]:
            if fault["impact"] in ("serious", "critical"):
                problems.append((words, fault["id"], [node["html"] for node in fault["nodes"]]))
        assert not page.locator("x-planted").count()

    def answer():
        page.wait_for_timeout(PAST_THE_DOUBLE_TAP_GUARD)
        with page.expect_response("**/answer/"):
            page.click("button[value=first]")

    check("not opened yet", link)
    set_study_status(study, Study.Status.OPEN)
    (full,), (revoked,) = (invite(study, [""], personal=False, cap=1) for _ in range(2))
    Client().post(full.path, {"consented": "on"})
    revoke_invitation(revoked)
    check("is full", live_server.url + full.path)
    check("no longer works", live_server.url + revoked.path)
    check("incomplete", f"{link}?PROLIFIC_PID=%7B%7B")
    check("agree to take part", link)
    page.check("[name=consented]")
    page.click("button.start")
    check("Practice example")
    answer()
    check("would choose")
    page.click("a.start")
    check("Why?")
    page.context.set_offline(True)
    page.click("button[value=first]")
    check("No connection")
    page.context.set_offline(False)
    expect(page.locator(".status")).to_contain_text("2 done", timeout=30_000)

    hold_a_pair(join_study(study))
    while page.reload() and page.locator("button[value=first]").count():
        answer()
    check("Try again shortly")
    set_study_status(study, Study.Status.PAUSED)
    check("Voting is paused", link)
    set_study_status(study, Study.Status.CLOSED)
    check("Your code", link)
    check(
        "Your votes are saved",
        live_server.url + urlsplit(planted.study.annotators.first().personal_link).path,
    )
    page.context.clear_cookies()
    check("Voting has closed", link)

    owner = f"{live_server.url}/owner/{planted.owner_token}/"
    check("most unexpected first", f"{owner}?all=1")
    check("No review matches", f"{owner}?search=zzzz")
    check("not valid", f"{owner}?since=soon")
    check("Page not found", f"{live_server.url}/owner/revoked/")
    page.set_viewport_size({"width": 1280, "height": 800})
    check("Needs action", owner)
    assert problems == []


def hold_a_pair(annotator):
    """Answer the practice pair and any check, and leave a real pair on the screen."""
    while PRIVATE in (ballot := next_screen(annotator).ballot).first:
        cast_vote(annotator, position=ballot.position, answer="first")
