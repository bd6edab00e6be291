"""Separate web and worker processes, as docs/operators/deployment.md sets them up."""

import os
import re
import shutil
import signal
import socket
import sqlite3
import ssl
import subprocess
from contextlib import ExitStack, closing

import pytest
import requests

from tests.processes.work import open_study, outcome, start_run, upload
from tests.support.needs import missing
from tests.support.product import PASSWORD, eventually, free_port, is_listening
from tests.support.samples import ROOT, csv_bytes, planted_reviews

KEY = "a key for tests, which is long enough and has letters of many kinds"


@pytest.fixture
def deployed(postgres_url, redis_url, product):
    product.environment |= {
        "DATABASE_URL": postgres_url,
        "REDIS_URL": redis_url,
        "SAMR_SECRET_KEY": KEY,
        "SAMR_PORT": str(product.port),
    }
    return product


def freeze(product, pid):
    """Not while it holds a lock on a SQLite file, which would stop every other process too."""
    with ExitStack() as stack:
        for file in product.home.glob("*.sqlite3"):
            database = stack.enter_context(closing(sqlite3.connect(file, timeout=60)))
            database.execute("BEGIN EXCLUSIVE")
        os.kill(pid, signal.SIGSTOP)
        eventually(lambda: b"T" in subprocess.check_output(["ps", "-o", "stat=", "-p", str(pid)]))


def test_short_jobs_pass_long_ones_and_workers_yield_to_the_web_server(product):
    product.start("serve")
    api = product.client()
    dataset = upload(api, csv_bytes(planted_reviews(reviews=4000, venues=100)))
    long = {"dataset": dataset, "schemes": ["samr-vt"], "rounds": 500, "topics": 200}
    runs = [api("POST", "runs/", json=long)["id"] for _ in range(4)]
    eventually(lambda: api("GET", "runs/?status=running")["count"])
    long_worker = product.children()["worker --jobs=long"]

    freeze(product, long_worker)  # so that its jobs last on a machine of any speed
    try:
        study = open_study(api)  # an upload, a run and a choice of pairs
        last = api("GET", f"runs/{runs[-1]}/")
    finally:
        os.kill(long_worker, signal.SIGCONT)

    assert study["pair_count"] > 0
    assert last["status"] == "queued"
    web, *workers = (
        os.getpriority(os.PRIO_PROCESS, pid) for _, pid in sorted(product.children().items())
    )
    assert workers == [min(web + 5, 19)] * 2


def two_workers(deployed):
    assert deployed.run("migrate").returncode == 0
    deployed.launch("web")
    workers = []
    for name in ("one", "two"):
        own = {
            "SAMR_HOME": f"{deployed.folder}/{name}",
            "SAMR_CACHE_DIR": f"{deployed.folder}/{name}",
        }
        workers.append(deployed.launch("worker", "--threads=1", **own))
    eventually(lambda: all(one.log.read_text().count("Ready") == 2 for one in workers))
    eventually(lambda: is_listening(deployed.port))
    return workers


@pytest.mark.once
def test_an_evaluation_and_a_large_run_spread_over_two_workers_that_share_no_disk(deployed):
    assert "Run `samr migrate` first" in deployed.run("web").stderr
    workers = two_workers(deployed)
    api = deployed.client()

    design = {"dataset": upload(api), "schemes": ["chi2"], "datasets": 8}
    evaluation = f"evaluations/{api('POST', 'evaluations/', json=design)['id']}/"

    assert outcome(api, evaluation) == "finished"
    assert api("GET", evaluation)["report"]["unit_count"] == 8
    trials = [re.findall(r"Job (\d+) started: run_trial", one.log.read_text()) for one in workers]
    assert all(trials)
    assert len(trials[0] + trials[1]) == len({*trials[0], *trials[1]}) == 8
    run = start_run(api, schemes=["chi2"])
    assert outcome(api, run) == "finished"
    assert not [path for path in deployed.folder.iterdir() if path.is_dir()]

    rows = [(n % 50, f"Great coffee and a lovely patio, on visit {n}.") for n in range(15_000)]
    content = csv_bytes([*rows, (0, "There was a cockroach in my soup.")], ["venue_id", "text"])

    run = start_run(api, content, schemes=["surprise"])

    assert outcome(api, run) == "finished"
    shares = [re.findall(r"read a share of (\d+)", one.log.read_text()) for one in workers]
    assert all(shares)
    assert sum(map(int, shares[0] + shares[1])) <= 15_001
    assert api("GET", f"{run}rankings/?incident=any")["count"] == 1


@pytest.fixture
def nginx(deployed):
    """deploy/nginx.conf on loopback ports. Yields its HTTPS address and certificate."""
    program = shutil.which("nginx") or shutil.which("/usr/sbin/nginx") or missing("nginx is absent")
    folder, port = deployed.folder, free_port()
    names = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"]
    files = ["-keyout", folder / "privkey.pem", "-out", folder / "fullchain.pem"]
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", *names, *files]
    subprocess.run(request, check=True, capture_output=True)
    site = (ROOT / "deploy" / "nginx.conf").read_text()
    for theirs, ours in {
        "/etc/letsencrypt/live/votes.example.org": folder,
        "/var/log/nginx": folder,
        "listen 443": f"listen 127.0.0.1:{port}",
        "listen 80": f"listen 127.0.0.1:{free_port()}",
        "127.0.0.1:8000": f"127.0.0.1:{deployed.port}",
    }.items():
        site = site.replace(theirs, str(ours))
    kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
    temporary = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; events {{}} http {{{temporary}{site}}}"
    )
    with subprocess.Popen([program, "-e", "stderr", "-c", folder / "nginx.conf"]) as server:
        try:
            eventually(lambda: is_listening(port))
            yield f"https://localhost:{port}", str(folder / "fullchain.pem")
        finally:
            server.terminate()


@pytest.mark.once
def test_behind_nginx_with_tls_the_checks_pass_and_no_log_holds_a_secret(deployed, nginx):
    url, certificate = nginx
    deployed.environment |= {"SAMR_PUBLIC_URL": url, "SAMR_PROXIES": "127.0.0.1"}
    link = deployed.run("admin-link").stdout.split()[-1]
    web = deployed.launch("web")
    checked = deployed.run("check", "--deploy", "--fail-level", "WARNING")
    eventually(lambda: is_listening(deployed.port))
    browser, tls = requests.Session(), {"verify": certificate, "headers": {"Origin": url}}

    form = dict.fromkeys(["new_password1", "new_password2"], PASSWORD)
    form["csrfmiddlewaretoken"] = browser.get(f"{link}?id=p123", **tls).cookies["csrftoken"]
    home = browser.post(link, form, **tls)
    plain = {"headers": {"X-Forwarded-Proto": "http"}, "allow_redirects": False}

    assert checked.returncode == 0, checked.stderr
    assert (home.status_code, home.url) == (200, f"{url}/")
    with socket.create_connection(("127.0.0.1", int(url.rsplit(":", 1)[1])), 20) as raw:
        trusting = ssl.create_default_context(cafile=certificate)
        with trusting.wrap_socket(raw, server_hostname="localhost") as stranger:
            head = "POST /api/v1/datasets/ HTTP/1.1\r\nHost: localhost\r\nContent-Length: 500000000"
            stranger.sendall(f"{head}\r\n\r\nonly this much".encode())
            assert b" 401 " in stranger.recv(100)
    assert "max-age" in home.headers["Strict-Transport-Security"]
    assert all(cookie.secure for cookie in browser.cookies)
    assert requests.get(f"{deployed.url}/login/", **plain).headers["Location"] == f"{url}/login/"
    assert requests.get(f"{deployed.url}/health/", **plain).json()["status"] == "ok"
    assert "POST /admin-link/<secret>/ 302" in web.log.read_text()
    for log in (web.log, deployed.folder / "samr.log"):
        assert "POST" in log.read_text()
        assert link.split("/")[-2] not in log.read_text()
        assert "p123" not in log.read_text()


@pytest.mark.once
def test_the_web_command_takes_its_address_as_options(product):
    product.migrate()
    product.launch("web", "--port", product.port, "--public-url", "http://votes.example.org")
    eventually(lambda: is_listening(product.port))

    page = requests.get(f"{product.url}/login/", headers={"Host": "votes.example.org"})

    assert page.status_code == 200
    assert "http://votes.example.org/admin-link/" in product.run("admin-link").stdout


@pytest.mark.once
@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("SAMR_SECRET_KEY", "short", "SAMR_SECRET_KEY"),
        ("SAMR_WEB_PROCESSES", "0", "SAMR_WEB_PROCESSES should"),
        ("SAMR_PROXIES", "*", "SAMR_PROXIES should"),
        ("DATABASE_URL", "postgres://a:hunter2@127.0.0.1:{port}/a", "database cannot be reached"),
    ],
)
def test_a_wrong_variable_is_a_clear_error(product, name, value, words):
    product.environment[name] = value.format(port=free_port())

    result = product.run("web")

    assert result.returncode == 1
    assert words in result.stderr
    assert "Traceback" not in result.stderr
    assert "hunter2" not in result.stderr
