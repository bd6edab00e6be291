"""Runs the product as a user does, on loopback and in a workspace of its own."""

import hashlib
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from functools import cache
from importlib.metadata import version
from pathlib import Path

import requests

PASSWORD = "a long walk home"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def eventually(condition, seconds=180):
    """It asks less often as time passes, since asking takes CPU from what it waits for."""
    deadline, pause = time.monotonic() + seconds, 0.03
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(pause := min(1.2 * pause, 0.15))
    return result


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def children_of(parent):
    """The words of their commands, by process id."""
    listing = subprocess.check_output(["ps", "-A", "-ww", "-o", "pid=,ppid=,args="], text=True)
    rows = map(str.split, listing.splitlines())
    return {int(pid): words for pid, own, *words in rows if int(own) == parent}


@cache
def migrated_database():
    """An empty SQLite file with every table. Migrating takes seconds, so runs share one."""
    root = Path(__file__).resolve().parents[2]
    migrations = sorted((root / "annotation" / "migrations").glob("*.py"))
    key = hashlib.sha256(b"".join([version("django").encode(), *map(Path.read_bytes, migrations)]))
    file = root / ".pytest_cache" / "databases" / f"{key.hexdigest()[:16]}.sqlite3"
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=file.parent) as folder:
            product = Product(Path(folder), DATABASE_URL="")
            migrating = product.run("migrate", "--skip-checks")
            assert migrating.returncode == 0, migrating.stderr
            (product.home / "samr.sqlite3").replace(file)
    return file


class Product:
    def __init__(self, folder, **environment):
        self.folder, self.home, self.log = folder, folder / "home", folder / "log"
        self.environment = os.environ | {"SAMR_HOME": str(self.home)} | environment
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.process, self.others = None, []

    def options(self, arguments):
        command = [sys.executable, "-m", "samr_platform", *map(str, arguments)]
        return {"args": command, "env": self.environment, "cwd": self.folder, "text": True}

    def run(self, *arguments):
        return subprocess.run(**self.options(arguments), capture_output=True, timeout=180)

    def migrate(self, folder=""):
        """Saves the next command the time, if the workspace is new and on SQLite."""
        database = self.home / folder / "samr.sqlite3"
        if not (database.exists() or self.environment.get("DATABASE_URL")):
            database.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(migrated_database(), database)

    def start(self, *arguments, migrated=True):
        """Returns the links that it printed, by their first word."""
        if migrated:
            self.migrate("demo" if "demo" in arguments else "")
        with self.log.open("w") as log:
            options = self.options([*arguments, "--port", self.port])
            self.process = subprocess.Popen(**options, stdout=log, stderr=log)
        eventually(lambda: "Ctrl-C" in self.log.read_text() or self.process.poll() is not None)
        assert self.process.poll() is None, self.log.read_text()
        lines = [line.split() for line in self.log.read_text().splitlines() if " link: " in line]
        return {words[0]: words[-1] for words in lines}

    def launch(self, *arguments, **environment):
        """One more process, such as `web` or `worker`. Its output is in its `log`."""
        log = self.folder / f"log-{len(self.others)}"
        options = self.options(arguments) | {"env": self.environment | environment}
        with log.open("w") as file:
            process = subprocess.Popen(**options, stdout=file, stderr=file)
        process.log = log
        self.others.append(process)
        return process

    def stop(self):
        running = list(filter(None, [self.process, *self.others]))
        for process in running:
            process.terminate()
        for process in running:
            process.wait(30)

    def children(self):
        """Process ids by command, of this server's own children."""
        return {
            " ".join(words[words.index("samr_platform") + 1 : -1]): pid
            for pid, words in children_of(self.process.pid).items()
            if words[-1] == "--supervised"
        }

    def client(self, *token_options):
        token = self.run("token", *token_options).stdout.strip()

        def call(method, path, **options):
            headers = {"Authorization": f"Bearer {token}"}
            url = f"{self.url}/api/v1/{path}"
            response = requests.request(method, url, headers=headers, timeout=60, **options)
            assert response.ok, response.text
            return response.json()

        return call
