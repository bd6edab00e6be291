"""Voting and the owner's page in a second engine: pytest tests/processes/firefox.py

Playwright drives only a Firefox of its own making, so this uses Mozilla's client, Marionette.
"""

import gc
import shutil
import time

import pytest
from marionette_driver.marionette import Marionette

from tests.support.needs import missing
from tests.support.product import Product, eventually

PAST_THE_DOUBLE_TAP_GUARD = 0.65
NARROWEST_WINDOW = 500


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    product = Product(tmp_path_factory.mktemp("demo"))
    try:
        product.links = product.start("demo")
        yield product
    finally:
        product.stop()


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    program = shutil.which("firefox-esr") or shutil.which("firefox") or missing("No Firefox")
    folder = str(tmp_path_factory.mktemp("firefox"))
    browser = Marionette(bin=program, headless=True, port=0, workspace=folder, gecko_log=folder)
    try:
        browser.start_session()
        browser.timeout.implicit = 30
        browser.set_window_rect(width=NARROWEST_WINDOW, height=800)
        yield browser
    finally:
        browser.cleanup()
        browser.instance = None  # its profile cannot tidy up once Python is exiting
        gc.collect()


def find(firefox, selector):
    return firefox.find_element("css selector", selector)


def press(firefox, words):
    firefox.find_element("xpath", f"//*[self::button or self::summary][.='{words}']").click()


def type_key(firefox, key):
    firefox.actions.sequence("key", "keyboard").send_keys(key).perform()


def expect(firefox, selector, words):
    """In one step, as the page may be replaced between finding an element and reading it."""
    script = "return document.querySelector(arguments[0])?.innerText ?? ''"
    eventually(lambda: words in (firefox.execute_script(script, [selector]) or ""), 30)


def expect_done(firefox, count):
    expect(firefox, ".status", f"{count} of")
    time.sleep(PAST_THE_DOUBLE_TAP_GUARD)


def fits(firefox):
    return firefox.execute_script("return document.documentElement.scrollWidth <= innerWidth")


@pytest.fixture
def voter(firefox, demo):
    firefox.navigate(demo.links["Annotator"])
    firefox.delete_all_cookies()
    firefox.refresh()
    press(firefox, "Start")
    expect_done(firefox, 0)
    return firefox


def test_keys_clicks_and_undo_vote_without_a_page_load(voter):
    first_pair = find(voter, ".sides").text
    voter.execute_script("document.body.dataset.loaded = 'once'")

    type_key(voter, "1")
    expect_done(voter, 1)
    assert voter.get_active_element().tag_name == "h1"
    press(voter, "Undo")
    expect_done(voter, 0)
    assert find(voter, ".sides").text == first_pair
    find(voter, "#second h2").click()
    expect_done(voter, 1)

    assert find(voter, "body").get_attribute("data-loaded") == "once"
    assert fits(voter)


def test_a_double_click_votes_once(voter):
    voter.execute_script("const b = document.querySelector('[value=first]'); b.click(); b.click()")
    expect_done(voter, 1)

    voter.refresh()

    assert find(voter, ".status").text.startswith("1 of")


def test_an_unsent_vote_outlives_its_page(voter):
    voter.execute_script("window.fetch = () => Promise.reject(new TypeError())", sandbox=None)
    type_key(voter, "2")
    expect(voter, "#trouble", "No connection")

    voter.refresh()

    expect_done(voter, 1)


def test_an_owner_answers_marks_a_finding_handled_and_searches(firefox, demo):
    firefox.navigate(demo.links["Owner"])
    quote = find(firefox, "#needs-action .text").text
    assert fits(firefox)

    find(firefox, "form.answer [data-answer=news]").click()
    find(firefox, "form.answer [data-answer=news][aria-pressed=true]")
    press(firefox, "Mark handled")
    find(firefox, "details[open] [name=note]").send_keys("Rang the guest.")
    find(firefox, "details[open] button.primary").click()
    expect(firefox, "main", "Rang the guest.")

    find(firefox, "nav a[href='?all=1']").click()
    word = max(filter(str.isalpha, quote.split()), key=len)
    find(firefox, "[name=search]").send_keys(word)
    press(firefox, "Filter")
    eventually(lambda: f"search={word}" in firefox.get_url(), 30)
    expect(firefox, ".review .text", word)
    assert fits(firefox)
