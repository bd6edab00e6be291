"""Runs the product as a user does, on loopback and in a workspace of its own."""

import os
import socket
import subprocess
import sys
import time

import requests

PASSWORD = "a long walk home"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def eventually(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return result


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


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
        return subprocess.run(**self.options(arguments), capture_output=True, timeout=90)

    def start(self, *arguments):
        """Returns the links that it printed, by their first word."""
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
        listing = subprocess.check_output(["ps", "-A", "-ww", "-o", "pid=,ppid=,args="], text=True)
        rows = [line.split() for line in listing.splitlines()]
        own = [row for row in rows if row[1] == str(self.process.pid) and row[-1] == "--supervised"]
        names = {" ".join(row[row.index("samr_platform") + 1 : -1]): row[0] for row in own}
        return {name: int(pid) for name, pid in names.items()}

    def client(self, *token_options):
        token = self.run("token", *token_options).stdout.strip()

        def call(method, path, **options):
            headers = {"Authorization": f"Bearer {token}"}
            url = f"{self.url}/api/v1/{path}"
            response = requests.request(method, url, headers=headers, timeout=60, **options)
            assert response.ok, response.text
            return response.json()

        return call
