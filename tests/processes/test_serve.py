import os
import shutil
import signal
import socket
import subprocess
import sys

import pytest
import requests

from tests.processes.work import outcome, start_run
from tests.support.needs import missing
from tests.support.product import children_of, eventually, free_port, is_listening
from tests.support.samples import DEMO_FILE, ROOT, csv_bytes, planted_reviews, python_blocks


@pytest.fixture
def ps():
    return shutil.which("ps") or missing("ps is not on PATH")


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.once
def test_a_signal_stops_the_web_server_and_the_worker(ps, product, number):
    product.start("serve")
    children = product.children()
    assert children.keys() == {"web", "worker --jobs=short", "worker --jobs=long"}
    answering = children_of(children["web"])
    assert "already running" in product.run("serve", "--port", 0).stderr

    product.process.send_signal(number)

    assert product.process.wait(30) == (-number if number == signal.SIGKILL else 0)
    eventually(lambda: not any(map(is_running, [*children.values(), *answering])))
    assert not is_listening(product.port)
    assert "Traceback" not in product.log.read_text()


def test_children_that_die_are_started_again(ps, product):
    product.start("serve")
    api, before = product.client(), product.children()
    answering = children_of(before["web"])

    for pid in before.values():
        os.kill(pid, signal.SIGKILL)

    eventually(lambda: len(set(product.children().values()) - set(before.values())) == 3)
    eventually(lambda: not any(map(is_running, answering)))
    eventually(lambda: is_listening(product.port))
    assert outcome(api, start_run(api)) == "finished"


def test_a_run_interrupted_by_a_stop_finishes_after_the_next_start(product):
    product.start("serve")
    api = product.client()
    content = csv_bytes(planted_reviews(reviews=1500, venues=100))
    run = start_run(api, content, rounds=500, topics=60)
    eventually(lambda: "round" in api("GET", run)["message"])
    [first] = api("GET", "jobs/?task=samr.train")["results"]

    product.stop()
    product.start("serve")

    assert outcome(api, run) == "finished"
    assert api("GET", f"{run}rankings/")["count"] == 1500 * 6
    assert api("GET", f"jobs/{first['id']}/")["started_at"] > first["started_at"]


@pytest.mark.once
def test_defaults_are_safe_and_a_public_url_sets_hosts_origins_and_links(product):
    public = "http://votes.example.org"
    links = product.start("serve", "--public-url", public, migrated=False)
    assert links["Admin"].startswith(f"{public}/admin-link/")
    link = product.run("admin-link").stdout.split()[-1].replace(public, product.url)

    def set_password(origin):
        token = requests.get(link).cookies["csrftoken"]
        form = dict.fromkeys(["new_password1", "new_password2"], "a long walk home")
        headers = {"Origin": origin, "X-CSRFToken": token, "Cookie": f"csrftoken={token}"}
        return requests.post(link, form, headers=headers, allow_redirects=False).status_code

    assert requests.get(link, headers={"Host": "votes.example.org"}).status_code == 200
    assert requests.get(link, headers={"Host": "other.example.org"}).status_code == 400
    assert (set_password("http://other.example.org"), set_password(public)) == (403, 302)
    assert "DEBUG" not in requests.get(f"{product.url}/absent").text
    assert all(path.stat().st_mode & 0o077 == 0 for path in product.home.glob("s*"))
    product.stop()
    assert product.start("serve") == {}  # the admin has a password now


@pytest.mark.once
def test_a_busy_port_or_a_broken_broker_is_a_clear_error(product):
    product.migrate()
    with socket.create_server(("127.0.0.1", product.port)):
        busy = product.run("serve", "--port", product.port)
    (product.home / "broker.sqlite3").write_text("not a database" * 100)
    assert "Delete " in product.run("serve", "--port", product.port).stderr
    product.environment["REDIS_URL"] = f"redis://127.0.0.1:{free_port()}"
    no_redis = product.run("serve", "--port", product.port)

    assert (busy.returncode, no_redis.returncode) == (1, 1)
    assert "Try another --port" in busy.stderr
    assert "Cannot reach the task broker" in no_redis.stderr


@pytest.mark.once
def test_two_workspaces_started_at_once_never_share_a_port(product):
    product.migrate()
    shutil.copytree(product.home, other := product.folder / "other")
    servers = [
        product.launch("serve", "--port", product.port, SAMR_HOME=str(home))
        for home in (product.home, other)
    ]
    eventually(lambda: all(one.poll() or "Ctrl-C" in one.log.read_text() for one in servers))

    (refused,) = (one for one in servers if one.poll())
    assert "Try another --port" in refused.log.read_text()


@pytest.mark.once
def test_a_wheels_demo_seeds_once_and_keeps_out_of_the_real_workspace(product, browser, tmp_path):
    site = tmp_path / "site"
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--no-compile", "--quiet"]
    subprocess.run([sys.executable, "-m", "pip", "install", *offline, "-t", site, ROOT], check=True)
    product.environment["PYTHONPATH"] = str(site)
    for compiled in ROOT.glob("modeling/*/__pycache__/*.nb[ic]"):  # numba checks that they fit
        (site / compiled.parent.relative_to(ROOT)).mkdir(exist_ok=True)
        shutil.copy(compiled, site / compiled.relative_to(ROOT))

    first = product.start("demo")
    product.stop()
    second = product.start("demo")
    product.run("serve", "--help")  # which must not count as starting a workspace
    api = product.client()

    where = product.run("shell", "-v0", "-c", "import annotation; print(annotation.__file__)")
    assert where.stdout.startswith(str(site))
    assert "Invented reviews" in requests.get(second["Annotator"]).text
    assert "Choose a password" in requests.get(second["Admin"]).text
    assert requests.get(f"{product.url}/static/js/vote.js").status_code == 200
    assert first["Annotator"] == second["Annotator"]
    assert [dataset["invented"] for dataset in api("GET", "datasets/")["results"]] == [True] * 2
    assert [run["status"] for run in api("GET", "runs/")["results"]][1:] == ["finished"]
    assert (first["Owner"], api("GET", "imports/")["count"]) == (second["Owner"], 3)
    harbour = api("GET", "datasets/2/findings/?venue_id=harbour")["results"]
    assert {"incident", "theme", "stars"} <= {finding["kind"] for finding in harbour}
    assert api("GET", "datasets/2/overview/")["shared_themes"]
    assert api("GET", "runs/")["count"] == 2
    studies = api("GET", "studies/")["results"]
    assert [(s["status"], s["simulated"]) for s in studies] == [("open", False), ("closed", True)]
    assert [api("GET", f"studies/{s['id']}/votes/")["count"] for s in studies] == [0, 72]
    page = browser.new_page()
    page.goto(second["Owner"])
    assert [page.pdf(format=size).count(b"/Type /Page\n") for size in ("A4", "Letter")] == [1, 1]

    product.stop()
    assert not (product.home / "samr.sqlite3").stat().st_size
    (product.home / "samr.sqlite3").unlink()  # so that `start` can put a migrated one there
    product.start("serve")
    assert product.client()("GET", "datasets/")["count"] == 0


@pytest.mark.once
def test_the_scripts_in_the_docs_work(product, tmp_path):
    shutil.copy(DEMO_FILE, tmp_path / "reviews.csv")
    product.start("serve")
    access = {"SAMR_URL": product.url, "SAMR_TOKEN": product.run("token").stdout.strip()}

    for script in (python_blocks("api.md")[0], python_blocks("python.md")[-1]):
        printed = subprocess.check_output(
            [sys.executable, "-c", script], cwd=tmp_path, env=os.environ | access, text=True
        )

        assert f"Send this link: {product.url}/vote/" in printed
        assert len((tmp_path / "rankings.jsonl").read_text().splitlines()) == 10 * 5
        (tmp_path / "rankings.jsonl").unlink()
