"""In a real browser: setting a study up loses no work, and remarks can be given on a phone."""

import pytest
from playwright.sync_api import expect

from annotation.models import Study, Vote
from annotation.services.studies.own_files import create_file_study
from annotation.services.studies.studies import set_study_status
from annotation.services.studies.voting import join_study
from tests.processes.test_browser import PHONE, expect_done, press
from tests.support.steps import outputs_file

pytestmark = [pytest.mark.once, pytest.mark.usefixtures("database_beside_the_browser")]


def test_a_draft_is_neither_opened_nor_discarded_unasked(admins_page, draft):
    page, asked = admins_page, []
    page.goto(f"/studies/{draft.pk}/settings/")
    page.get_by_label("Votes for each person").fill("4")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Saved.")).to_be_visible()
    page.get_by_label("Votes for each pair").fill("3")

    for button in ("Discard", "Open for voting"):
        page.once("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
        press(page, button)
    assert Study.objects.get().status == "draft"
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Open for voting")

    expect(page.get_by_label("Annotator link")).to_be_visible()
    assert ["deleted for good" in asked[0], "cannot change" in asked[1]] == [True, True]
    design = Study.objects.values_list("status", "votes_per_pair", "votes_per_person")
    assert design.get() == ("open", 3, 4)


def test_remarks_are_never_covered_and_an_arrow_still_votes(browser, live_server, open_study):
    study = open_study(reasons="A problem\nA rival\nAn overlooked aspect", ask_comment=True)
    small = PHONE | {"viewport": {"width": 320, "height": 480}}
    page = browser.new_context(**small).new_page()
    page.goto(live_server.url + join_study(study).path)
    expect_done(page, 0)
    remarks, buttons = (page.locator(part).bounding_box() for part in (".remarks", ".answers"))

    page.get_by_label("Comment").fill("Odd")
    page.get_by_label("A rival").click()
    page.keyboard.press("ArrowRight")
    expect_done(page, 1)

    assert remarks["y"] + remarks["height"] <= buttons["y"]
    assert Vote.objects.values_list("answer", "reason").get() == ("second", "A rival")
    page.keyboard.press("z")
    expect_done(page, 0)
    expect(page.get_by_label("Comment")).to_have_value("Odd")
    expect(page.get_by_label("A rival")).to_be_checked()


def test_keys_answer_several_questions_in_turn(browser, live_server):
    file = outputs_file()
    study = create_file_study(file.name, file.read(), more_questions="Fluent?\nShort?")
    set_study_status(study, Study.Status.OPEN)
    page = browser.new_context().new_page()
    page.goto(live_server.url + join_study(study).path)
    expect_done(page, 0)

    for key in "11z20":  # the second is taken back
        page.keyboard.press(key)
    expect_done(page, 1)

    assert Vote.objects.values_list("answer", "more_answers").get() == ("first", "su")
    press(page, "Undo")
    expect_done(page, 0)
    assert not Vote.objects.exists()
