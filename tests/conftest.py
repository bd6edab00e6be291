import gc
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.test import Client
from hypothesis import settings as hypothesis_settings
from rest_framework.test import APIClient

from annotation.models import Study
from annotation.services.accounts.access import admin_user, issue_token
from annotation.services.datasets.datasets import import_dataset
from annotation.services.rankings.pairing import create_study
from annotation.services.rankings.runs import start_run
from annotation.services.studies.studies import add_check, set_study_status
from modeling.common.settings import PairSettings, RankSettings
from tests.engines import uses_database
from tests.support import servers
from tests.support.product import migrated_database
from tests.support.replaying import replay, restart_ids
from tests.support.samples import DEMO_FILE, PAPER_SCHEMES
from tests.support.steps import work

gc.set_threshold(50_000)  # the default collects after every 700 objects
hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60)
hypothesis_settings.load_profile("seeded")


_preparing = ThreadPoolExecutor(2)


def _compile_the_solver():
    command = [sys.executable, "-m", "samr_platform", "rank", "--scheme=samr-vt", DEMO_FILE]
    subprocess.run(command, capture_output=True)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes():
    """While the workers collect, does what each would do first. A test will report any failure."""
    _preparing.submit(migrated_database)
    _preparing.submit(_compile_the_solver)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_node_collection_finished():
    _preparing.shutdown()


def pytest_collection_finish():
    gc.freeze()  # or each full collection would go through every library again


@pytest.fixture(autouse=True)
def _ids_start_at_one(request):
    """PostgreSQL's counters outlast a rollback, and SQLite's a test that commits."""
    if uses_database(request.node):
        request.getfixturevalue("_django_db_helper")
        restart_ids()


@pytest.fixture(scope="session")
def django_db_keepdb(django_db_modify_db_settings):
    """On SQLite, the suite starts from a copy of a migrated file. No plugin could override this."""
    if not servers.ON_SERVERS:
        shutil.copy(migrated_database(), connection.settings_dict["TEST"]["NAME"])
    return not servers.ON_SERVERS


@pytest.fixture
def dataset(db):
    return replay(lambda: import_dataset(file_name="street.csv", content=DEMO_FILE.read_bytes()))


def _start_run(dataset):
    return start_run(dataset, settings=RankSettings(topics=5, min_count=2), schemes=PAPER_SCHEMES)


@pytest.fixture
def queued_run(dataset):
    return _start_run(dataset)


@pytest.fixture
def run(dataset):
    def finished():
        run = _start_run(dataset)
        work()
        run.refresh_from_db()
        return run

    return replay(finished)


@pytest.fixture
def new_study(run):
    """Makes a draft of eight pairs for each two schemes, unless told otherwise."""

    def make(schemes=("samr-vt", "chi2"), venues=4, pairs_per_venue=2, **options):
        settings = PairSettings(venues=venues, pairs_per_venue=pairs_per_venue)
        study = create_study(run, schemes=schemes, settings=settings, **options)
        work()
        return Study.visible().get(pk=study.pk)

    return make


@pytest.fixture
def open_study(new_study):
    def make(*checks, **options):
        study = new_study(**options)
        for number, kind in enumerate(checks):
            texts = {"expected": f"Right {number}", "other": f"Wrong {number}"}
            add_check(study, kind=kind, heading="Forno Blu", feedback="Because.", **texts)
        set_study_status(study, Study.Status.OPEN)
        return study

    return make


@pytest.fixture
def draft(new_study):
    return new_study()


@pytest.fixture
def study(draft):
    set_study_status(draft, Study.Status.OPEN)
    return draft


@pytest.fixture
def admin(db):
    client = Client()
    client.force_login(admin_user())
    return client


@pytest.fixture
def api(db):
    client = APIClient()
    client.credentials(HTTP_AUTHORIZATION=f"Bearer {issue_token(admin_user(), name='tests')}")
    return client
