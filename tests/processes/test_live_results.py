import pytest
from playwright.sync_api import expect

from annotation.models import Study
from annotation.services.studies.studies import set_study_status
from annotation.services.studies.voting import cast_vote, join_study
from tests.processes.test_browser import watch

pytestmark = pytest.mark.usefixtures("database_beside_the_browser")


def test_the_verdict_follows_the_votes_without_a_reload(admins_page, open_study):
    page, problems, study = admins_page, [], open_study(schemes=["tfidf", "chi2"])
    watch(page, problems)
    voter = join_study(study)
    page.goto(f"/studies/{study.pk}/results/")
    expect(page.get_by_text("No votes yet")).to_be_visible()
    page.evaluate("window.loadedOnce = true")

    cast_vote(voter, position=1, answer="first")

    expect(page.locator(".verdict h2")).to_contain_text("leads, but not clearly", timeout=20_000)
    assert page.evaluate("window.loadedOnce")
    set_study_status(study, Study.Status.CLOSED)
    expect(page.locator("h1 .badge").first).to_have_text("Closed", timeout=20_000)
    expect(page.get_by_text("Voting is over")).to_be_visible()
    assert not problems
