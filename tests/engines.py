"""The pytest plugin that runs the suite on SQLite, or with TEST_POSTGRES=1 on real servers."""

from urllib.parse import urlsplit

import pytest
from django.conf import settings
from django.db import connection

from tests.support import servers


def uses_database(test):
    wanted = {"db", "transactional_db", "django_db_setup"}.intersection(test.fixturenames)
    return bool(wanted or test.get_closest_marker("django_db"))


def pytest_report_header():
    return f"engine: {'PostgreSQL and Redis' if servers.ON_SERVERS else 'SQLite'}"


def pytest_collection_modifyitems(config, items):
    """A test that is the same on both engines runs in the SQLite pass alone."""
    if servers.ON_SERVERS:
        same = [t for t in items if not (uses_database(t) or "product" in t.fixturenames)]
        same += [t for t in items if t.get_closest_marker("once") and t not in same]
        items[:] = [test for test in items if test not in same]
        config.hook.pytest_deselected(items=same)


@pytest.fixture(scope="session")
def postgres_server():
    with servers.postgres() as url:
        yield url


@pytest.fixture(scope="session")
def _servers_behind_settings(postgres_server):
    connection.settings_dict["PORT"] = urlsplit(postgres_server).port
    with servers.Redis(urlsplit(settings.CELERY_BROKER_URL).port):
        yield


@pytest.fixture(scope="session", autouse=True)
def _engine(request):
    if servers.ON_SERVERS:
        request.getfixturevalue("_servers_behind_settings")
