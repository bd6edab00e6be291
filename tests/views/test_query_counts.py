import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.models import Dataset, Study
from annotation.services.accounts.access import admin_user, issue_token
from annotation.services.datasets.menus import import_menus
from annotation.services.owners.links import create_owner_link
from annotation.services.rankings.evaluations import start_evaluation
from annotation.services.rankings.item_runs import start_item_run
from annotation.services.rankings.learning import start_learning
from annotation.services.rankings.runs import start_run
from annotation.services.rankings.schemes import add_outside_scores
from annotation.services.studies.invitations import invite
from annotation.services.studies.people import set_excluded
from modeling.common.settings import ItemSettings, MixSettings, RankSettings
from tests.support.routes import addresses
from tests.support.samples import DEMO_FILE, csv_bytes, csv_rows
from tests.support.simulated_votes import add_votes
from tests.support.steps import work
from tests.support.uploads import send

SETTINGS = RankSettings(topics=3, min_count=2, rounds=2)


@pytest.fixture
def grow(dataset, open_study):
    """Adds more of everything that a page may list."""
    rows, venue = (
        csv_rows(DEMO_FILE.read_bytes()),
        dataset.venues.order_by("-review_count", "pk")[0],
    )
    import_menus(dataset, DEMO_FILE.with_name("invented_menus.csv").read_bytes())

    def more(number):
        added = [(venue.key, f"Rude on day {number}"), (f"new {number}", "A new place")]
        send(csv_bytes(added, ["venue_id", "text"]), dataset)
        send(csv_bytes(added, ["venue_id", "text"]))
        dataset.refresh_from_db()
        scores = csv_bytes([(rows[n]["review_id"], n) for n in (0, 1)], ["review_id", "score"])
        add_outside_scores(dataset=dataset, name=f"own{number}", file_name="s.csv", content=scores)
        start_run(dataset, settings=SETTINGS, schemes=["surprise", "samr-vt"])
        start_evaluation(dataset, settings=SETTINGS, mix=MixSettings(datasets=2), schemes=["chi2"])
        start_item_run(dataset, settings=ItemSettings())
        open_study("practice", "attention")
        for study in Study.visible():
            add_votes(study, annotators=3, votes=24)
            set_excluded(study.annotators.last(), True)
            invite(study, ["Simulated voter"], personal=True)
            invite(study, ["Simulated voters"], personal=False)
        start_learning()
        work()
        create_owner_link(venue, scheme="surprise")
        issue_token(admin_user(), name=f"script {number}")

    return more


def query_count(client, address):
    with CaptureQueriesContext(connection) as queries:
        response = client.get(address)
        response.getvalue()
    assert response.status_code < 500, address
    return len(queries)


def test_no_address_makes_more_queries_when_there_is_more_of_everything(grow, admin):
    grow(1)
    before = {address: query_count(admin, address) for address in addresses()}

    grow(2)
    grow(3)

    after = {address: query_count(admin, address) for address in before}
    assert len(before) > 200
    assert Dataset.visible().count() == 4
    assert {key: (before[key], n) for key, n in after.items() if n > min(before[key], 25)} == {}
