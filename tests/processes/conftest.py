import shutil

import pytest
from django.conf import settings

from tests.support import servers
from tests.support.needs import missing
from tests.support.product import Product

# Chromium would build its own toolbar and a spare process for each window, at a second of CPU.
_UNUSED = (
    "InitialWebUI,PreloadTopChromeWebUI,SpareRendererForSitePerProcess,WebUIOmniboxAimPopup,"
    "WebUIOmniboxFullPopup,WebUIOmniboxPopup,WebUIReloadButton,RenderDocument,"
    # Playwright's own list, which a second one replaces.
    "AimEnabled,AvoidCorsURLLoaderRestartOnRedirect,AvoidUnnecessaryBeforeUnloadCheckSync,"
    "DestroyProfileOnBrowserClose,HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,LensOverlay,"
    "MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,PreconnectToSearch,"
    "ThirdPartyStoragePartitioning"
)
_OPTIONS = ["--disable-gpu", "--disable-software-rasterizer", f"--disable-features={_UNUSED}"]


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
def chromium():
    from playwright.sync_api import sync_playwright

    found = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    program = next(found, None) or missing("Chromium is not on PATH")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=program, args=_OPTIONS)
        yield launched
        launched.close()


@pytest.fixture
def browser(chromium):
    yield chromium
    for context in chromium.contexts:  # or their pages would go on polling
        context.close()


@pytest.fixture
def admins_page(browser, live_server, admin):
    """Signed in to the server that runs in this process."""
    context, name = browser.new_context(base_url=live_server.url), settings.SESSION_COOKIE_NAME
    cookie = {"name": name, "value": admin.cookies[name].value, "url": live_server.url}
    context.add_cookies([cookie])
    return context.new_page()


@pytest.fixture(scope="module")
def database_beside_the_browser(django_db_setup):
    """Playwright keeps an event loop in this thread, which Django takes for asynchronous code."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield
