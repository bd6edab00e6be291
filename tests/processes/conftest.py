import os
import shutil
import subprocess
import tempfile
from importlib.util import find_spec
from pathlib import Path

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


@pytest.fixture
def postgres_url():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = shutil.which("initdb") or next(iter(debian), None) or missing("PostgreSQL is absent")
    if not find_spec("psycopg"):
        missing("psycopg is not installed")
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        quiet = {"user": user, "cwd": folder, "stdout": subprocess.DEVNULL, "check": True}
        subprocess.run(
            [initdb, "-D", "data", "-U", "samr", "-E", "UTF8", "-A", "trust", "-N"], **quiet
        )
        control = [Path(initdb).with_name("pg_ctl"), "-D", "data", "-w"]
        options = f"-h 127.0.0.1 -p {port} -k {folder}"
        subprocess.run([*control, "-l", "log", "-o", options, "start"], **quiet)
        try:
            yield f"postgres://samr@127.0.0.1:{port}/postgres"
        finally:
            subprocess.run([*control, "-m", "immediate", "stop"], **quiet)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    found = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    program = next(found, None) or missing("Chromium is not on PATH")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=program)
        yield launched
        launched.close()
