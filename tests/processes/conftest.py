import shutil
import subprocess

import pytest

from tests.needs import missing
from tests.processes.product import Product, eventually, free_port, is_listening


@pytest.fixture
def product(tmp_path):
    product = Product(tmp_path)
    yield product
    product.stop()


@pytest.fixture
def redis_url(tmp_path):
    program = shutil.which("redis-server") or missing("redis-server is not on PATH")
    port = free_port()
    options = ["--bind", "127.0.0.1", "--port", str(port), "--save", "", "--dir", tmp_path]
    with subprocess.Popen([program, *options], stdout=subprocess.DEVNULL) as server:
        try:
            eventually(lambda: is_listening(port))
            yield f"redis://127.0.0.1:{port}/0"
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    found = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    program = next(found, None) or missing("Chromium is not on PATH")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=program)
        yield launched
        launched.close()
