import pytest
from playwright.sync_api import expect

from tests.processes.work import open_study
from tests.support.product import PASSWORD, Product
from tests.support.samples import DEMO_FILE, csv_rows

PHONE = {"viewport": {"width": 375, "height": 700}, "has_touch": True, "is_mobile": True}
PAST_THE_DOUBLE_TAP_GUARD = 650
LOOPBACK = "http://127.0.0.1:", "http://localhost:"


def watch(page, problems):
    page.on("pageerror", problems.append)
    page.on("request", lambda r: r.url.startswith(LOOPBACK) or problems.append(r.url))
    page.on("response", lambda r: r.status < 400 or problems.append(r.url))


def open_page(browser, url, problems, **device):
    page = browser.new_context(**device).new_page()
    watch(page, problems)
    page.goto(url)
    return page


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def expect_done(page, count):
    expect(page.locator(".status")).to_contain_text(f"{count} of")
    page.wait_for_timeout(PAST_THE_DOUBLE_TAP_GUARD)


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("link", name=name).click()
    return csv_rows(started.value.path().read_bytes())


def sign_in_and_upload(browser, product, problems):
    admin = open_page(browser, product.start("serve")["Admin"], problems)
    admin.get_by_label("New password", exact=True).fill(PASSWORD)
    admin.get_by_label("New password confirmation").fill(PASSWORD)
    press(admin, "Save and sign in")

    admin.get_by_label("Reviews file").set_input_files(DEMO_FILE)
    press(admin, "Upload")
    press(admin, "Import")
    return admin


def test_from_upload_to_an_owners_page_with_no_settings(browser, product):
    problems = []
    admin = sign_in_and_upload(browser, product, problems)

    admin.locator("#incidents .review a").first.click(timeout=90_000)
    top_review = admin.locator("#needs-action .text").first.inner_text()
    press(admin, "Create a link")
    owner = open_page(browser, admin.get_by_label("Owner link").input_value(), problems, **PHONE)

    expect(owner.locator("#needs-action .text").first).to_have_text(top_review)
    assert owner.evaluate("document.documentElement.scrollWidth") <= 375
    rows = download(owner, "Download as CSV")
    assert {row["text"]: row["section"] for row in rows}[top_review] == "Needs action"
    owner.emulate_media(media="print")
    expect(owner.get_by_role("link", name="Download as CSV")).to_be_hidden()
    assert problems == []


def test_from_upload_to_export_with_a_real_worker(browser, product):
    problems = []
    admin = sign_in_and_upload(browser, product, problems)
    admin.get_by_role("link", name="Research").click()
    admin.get_by_text("Settings for a new run").click()
    admin.get_by_label("Surprise").uncheck()  # so that this test needs no download
    press(admin, "Start a run")
    expect(admin.get_by_text("Objective by round")).to_be_visible(timeout=90_000)
    assert len(download(admin, "Rankings as CSV")) == 170 * 6

    admin.get_by_role("link", name="Topics").click()
    admin.get_by_label("Name of topic 1", exact=True).fill("Breakfast")
    admin.keyboard.press("Enter")
    expect(admin.get_by_text("Saved")).to_be_visible()
    admin.get_by_role("link", name="Venues").click()
    admin.get_by_role("link", name="Forno Blu").click()
    expect(admin.locator(".ranked mark").first).to_be_visible()
    admin.go_back()

    admin.get_by_role("link", name="Create a study").click()
    admin.get_by_label("Venues", exact=True).fill("2")
    admin.get_by_label("Pairs per venue").fill("1")
    press(admin, "Choose the pairs")
    expect(admin.get_by_text("2 pairs from 2 venues")).to_be_visible(timeout=30_000)
    favoured = {pair["text_a"] for pair in download(admin, "Pairs as CSV")}
    admin.on("dialog", lambda dialog: dialog.accept())
    press(admin, "Open for voting")

    for device in ({}, PHONE):
        link = admin.get_by_label("Annotator link").input_value()
        voter = open_page(browser, link, problems, **device)
        press(voter, "Start")
        for done in range(2):
            expect_done(voter, done)
            voter.keyboard.press("1" if voter.inner_text("#first p") in favoured else "2")
        expect(voter.get_by_role("heading", name="All done")).to_be_focused()

    press(admin, "Close")
    expect(admin.locator(".figures")).to_contain_text("100.0%")
    expect(admin.get_by_role("img", name="They agree on 2 of 2 pairs")).to_be_visible()
    assert [vote["choice"] for vote in download(admin, "Votes as CSV")] == ["samr-vt"] * 4

    admin.goto(f"{product.url}/api/v1/docs/")
    expect(admin.get_by_text("/api/v1/annotators/").first).to_be_visible(timeout=30_000)
    assert problems == []
    assert "Traceback" not in product.log.read_text()


@pytest.fixture(scope="module")
def voting_link(tmp_path_factory):
    product = Product(tmp_path_factory.mktemp("voting"))
    try:
        product.start("serve")
        study = open_study(product.client(), venues=6, pairs_per_venue=2, simulated=False)
        yield study["annotator_link"]
    finally:
        product.stop()


@pytest.fixture
def phone(browser, voting_link):
    page = open_page(browser, voting_link, [], **PHONE)
    press(page, "Start")
    expect_done(page, 0)
    return page


def test_a_double_tap_or_a_held_key_votes_once(phone):
    # Timed inside the page, so that a busy machine cannot stretch the gap between the taps.
    phone.evaluate("""() => {
        const tap = () => document.querySelector("button[value=first]").click();
        const ballot = document.getElementById("ballot");
        const watcher = new MutationObserver(() => { watcher.disconnect(); setTimeout(tap, 50); });
        watcher.observe(ballot, { childList: true });
        tap();
        tap();
    }""")
    expect_done(phone, 1)
    phone.keyboard.down("2")
    expect_done(phone, 2)
    phone.keyboard.down("2")
    phone.wait_for_timeout(300)

    phone.reload()

    expect(phone.locator(".status")).to_contain_text("2 of")


def test_tap_undo_and_resume_on_a_phone(phone, voting_link):
    first_pair = phone.inner_text(".sides")
    phone.tap("#second")
    expect_done(phone, 1)
    phone.get_by_role("button", name="Undo").tap()
    expect_done(phone, 0)
    assert phone.inner_text(".sides") == first_pair
    phone.get_by_role("button", name="Undecided").tap()
    expect_done(phone, 1)

    later = phone.context.new_page()
    later.goto(voting_link)

    assert later.inner_text(".sides") == phone.inner_text(".sides")
    assert later.evaluate("document.documentElement.scrollWidth") <= 375


def test_a_screen_reader_is_taken_to_each_new_pair(phone):
    phone.keyboard.press("ArrowLeft")

    heading = phone.get_by_role("heading", name="Pair 2:")
    expect(heading).to_be_focused()
    described = heading.get_attribute("aria-describedby").split()
    assert phone.inner_text("#second p") in " ".join(phone.inner_text(f"#{id}") for id in described)


def test_a_vote_with_no_connection_is_sent_when_it_returns(phone):
    phone.context.set_offline(True)
    phone.keyboard.press("1")
    expect(phone.get_by_role("alert")).to_contain_text("No connection")

    phone.context.set_offline(False)

    expect(phone.locator(".status")).to_contain_text("1 of")


def test_a_vote_whose_reply_was_lost_counts_once(phone):
    def lose_the_reply(route):
        route.fetch()
        route.abort()

    phone.route("**/answer/", lose_the_reply, times=2)
    phone.keyboard.press("1")
    expect(phone.locator(".status")).to_contain_text("1 of", timeout=20_000)

    phone.reload()

    expect(phone.locator(".status")).to_contain_text("1 of")


def test_an_unsent_vote_outlives_its_tab(phone, voting_link):
    phone.route("**/answer/", lambda route: route.abort())
    phone.keyboard.press("1")
    expect(phone.get_by_role("alert")).to_contain_text("No connection")
    later = phone.context.new_page()
    phone.close()

    later.goto(voting_link)

    expect(later.locator(".status")).to_contain_text("1 of")


def test_selecting_a_word_with_the_mouse_is_no_vote(browser, voting_link):
    page = open_page(browser, voting_link, [])
    press(page, "Start")
    expect_done(page, 0)

    page.dblclick("#first .text", position={"x": 10, "y": 10})
    page.wait_for_timeout(300)
    page.reload()

    expect(page.locator(".status")).to_contain_text("0 of")
