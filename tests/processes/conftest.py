import shutil

import pytest

from tests.support import servers
from tests.support.needs import missing
from tests.support.product import Product


@pytest.fixture
def product(request, tmp_path):
    """The product on the suite's engine, with a database and a broker of its own."""
    product = Product(tmp_path)
    if servers.ON_SERVERS:
        product.environment["DATABASE_URL"] = request.getfixturevalue("postgres_url")
        product.environment["REDIS_URL"] = request.getfixturevalue("redis_url")
    yield product
    product.stop()


@pytest.fixture
def redis_server():
    with servers.Redis() as server:
        yield server


@pytest.fixture
def redis_url(redis_server):
    return redis_server.url


@pytest.fixture
def postgres_url(postgres_server):
    return servers.new_database(postgres_server)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    found = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    program = next(found, None) or missing("Chromium is not on PATH")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=program)
        yield launched
        launched.close()


@pytest.fixture(scope="module")
def database_beside_the_browser(django_db_setup):
    """Playwright keeps an event loop in this thread, which Django takes for asynchronous code."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield
