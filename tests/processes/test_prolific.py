"""The hand-off in a browser, with a stand-in for Prolific on loopback.

It does what docs.prolific.com describes: it fills in the study address's placeholders, and takes a
submission at /submissions/complete?cc=CODE.
"""

import threading
from socketserver import ThreadingMixIn
from urllib.parse import parse_qsl
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server

import pytest
from playwright.sync_api import expect

from annotation.models import Study
from annotation.services.studies.studies import add_check, set_study_status
from tests.processes.test_browser import PAST_THE_DOUBLE_TAP_GUARD, press
from tests.support.samples import csv_rows
from tests.support.steps import streamed


class StandIn:
    def __init__(self):
        self.study_url, self.submissions = "", {}

    def __call__(self, request, respond):
        path, query = request["PATH_INFO"], dict(parse_qsl(request["QUERY_STRING"]))
        if path == "/start":
            who, address = query["who"], self.study_url
            for name, value in {
                "PROLIFIC_PID": who,
                "STUDY_ID": "s1",
                "SESSION_ID": f"x{who}",
            }.items():
                address = address.replace("{{%" + name + "%}}", value)
            respond("302 Found", [("Location", address), ("Set-Cookie", f"who={who}; Path=/")])
            return []
        if path == "/submissions/complete":
            cookies = dict(one.split("=", 1) for one in request["HTTP_COOKIE"].split("; "))
            self.submissions[cookies["who"]] = query["cc"], request.get("HTTP_REFERER")
        respond("200 OK", [("Content-Type", "text/plain")])
        return [b"Submitted"]


class ThreadedServer(ThreadingMixIn, WSGIServer):
    daemon_threads = True  # a browser keeps spare connections open


@pytest.fixture
def prolific():
    stand_in = StandIn()
    with make_server("127.0.0.1", 0, stand_in, ThreadedServer, WSGIRequestHandler) as server:
        stand_in.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield stand_in
        server.shutdown()


@pytest.mark.usefixtures("database_beside_the_browser")
def test_each_participant_goes_back_with_the_code_for_how_they_ended(
    browser, live_server, prolific, new_study, api
):
    address = f"{prolific.url}/submissions/complete?cc=PAID"
    study = new_study(votes_per_person=2, completion_code="PAID", completion_url=address)
    add_check(study, kind="attention", heading="Inn", expected="Right", other="Wrong")
    set_study_status(study, Study.Status.OPEN)
    link = api.post("/api/v1/invitations/", {"study": study.pk, "crowd": True}).json()["link"]
    prolific.study_url = live_server.url + link[link.index("/vote/") :]

    def arrive(who):
        page = browser.new_context().new_page()
        page.goto(f"{prolific.url}/start?who={who}")
        return page

    def take_part(who, answers, avoided="Wrong"):
        page = arrive(who)
        with page.expect_navigation():
            press(page, "Start")
        for done in range(1, answers + 1):
            page.wait_for_timeout(PAST_THE_DOUBLE_TAP_GUARD)
            page.keyboard.press("2" if page.inner_text("#first p") == avoided else "1")
            expect(page.locator(".status")).to_contain_text(f"{done} of 3")
        return page

    pages = [take_part("good", 3), take_part("careless", 3, avoided="Right"), take_part("slow", 2)]
    idle = take_part("idle", 0)
    expect(arrive("GOOD").locator(".code")).to_have_text("PAID")
    set_study_status(study, Study.Status.CLOSED)
    for page in pages:
        page.reload()
        page.get_by_role("link", name="Finish and return").click()
        expect(page.get_by_text("Submitted")).to_be_visible()
    idle.reload()

    for page in (idle, arrive("late")):
        expect(page.get_by_text("Please return your submission")).to_be_visible()
    assert prolific.submissions == {
        "good": ("PAID", None),
        "careless": ("FAILEDCHECKS", None),
        "slow": ("CUTSHORT", None),
    }
    rows = csv_rows(streamed(api.get(f"/api/v1/studies/{study.pk}/people.csv")))
    assert [(row["participant_id"], row["session_id"], row["outcome"]) for row in rows] == [
        ("good", "xgood", "completed"),
        ("careless", "xcareless", "failed_checks"),
        ("slow", "xslow", "cut_short"),
        ("idle", "xidle", "no_votes"),
    ]
