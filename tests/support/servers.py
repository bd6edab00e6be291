"""PostgreSQL and Redis for tests, each on a free loopback port."""

import os
import shutil
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from tests.support.needs import missing
from tests.support.product import eventually, free_port, is_listening

# Set to anything, it moves the tests from SQLite to PostgreSQL and Redis.
ON_SERVERS = bool(os.environ.get("TEST_POSTGRES"))


class Redis:
    """Keeps nothing on disk, so a restart loses every message."""

    def __init__(self, port=None):
        self.program = shutil.which("redis-server") or missing("redis-server is not on PATH")
        self.port = port or free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def start(self):
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen([self.program, *options], stdout=subprocess.DEVNULL)
        eventually(lambda: is_listening(self.port))

    def stop(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()


@contextmanager
def postgres():
    """Yields the server's URL."""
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
        options = ["-U", "samr", "-E", "UTF8", "--locale", "C.UTF-8", "-A", "trust", "-N"]
        subprocess.run([initdb, "-D", "data", *options], **quiet)
        control = [Path(initdb).resolve().with_name("pg_ctl"), "-D", "data", "-w"]
        options = f"-h 127.0.0.1 -p {port} -k {folder} -F"
        subprocess.run([*control, "-l", "log", "-o", options, "start"], **quiet)
        try:
            yield f"postgres://samr@127.0.0.1:{port}/postgres"
        finally:
            subprocess.run([*control, "-m", "immediate", "stop"], **quiet)


def new_database(server_url):
    import psycopg

    name = f"samr_{uuid.uuid4().hex[:12]}"
    with psycopg.connect(server_url, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
    return f"{server_url.rpartition('/')[0]}/{name}"
