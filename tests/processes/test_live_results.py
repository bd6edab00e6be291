from playwright.sync_api import expect

from tests.processes.test_browser import open_page, press
from tests.support.product import PASSWORD, eventually
from tests.support.samples import DEMO_FILE


def test_the_verdict_follows_the_votes_without_a_reload(browser, product):
    problems = []
    page = open_page(browser, product.start("serve")["Admin"], problems)
    page.get_by_label("New password", exact=True).fill(PASSWORD)
    page.get_by_label("New password confirmation").fill(PASSWORD)
    press(page, "Save and sign in")
    api, schemes = product.client(), ["tfidf", "chi2"]
    api("POST", "datasets/", files={"file": DEMO_FILE.read_bytes()})
    api("POST", "runs/", json={"dataset": 1, "schemes": schemes})
    eventually(lambda: api("GET", "runs/1/")["status"] == "finished")
    api("POST", "studies/", json={"run": 1, "schemes": schemes})
    eventually(lambda: api("GET", "studies/1/")["status"] == "draft")
    api("POST", "studies/1/open/")
    voter = api("POST", "annotators/", json={"study": 1})["id"]
    page.goto(f"{product.url}/studies/1/results/")
    expect(page.get_by_text("No votes yet")).to_be_visible()
    page.evaluate("window.loadedOnce = true")

    api("POST", f"annotators/{voter}/vote/", json={"position": 1, "answer": "first"})

    expect(page.locator(".verdict h2")).to_contain_text("leads, but not clearly", timeout=20_000)
    assert page.evaluate("window.loadedOnce")
    api("POST", "studies/1/close/")
    expect(page.locator("h1 .badge").first).to_have_text("Closed", timeout=20_000)
    expect(page.get_by_text("Voting is over")).to_be_visible()
    assert not problems
