import json
import sqlite3

from celery import Celery

from samr_platform import broker


def test_the_brokers_file_keeps_only_what_a_worker_can_still_use(tmp_path):
    file = tmp_path / "broker.sqlite3"
    with Celery(broker="embedded://localhost", set_as_current=False, fixups=[]) as app:
        app.conf.broker_transport_options = {"file": file}
        for name, seconds in ("delivered", 60), ("expired", -5), ("waiting", 60):
            padding = "" if name == "waiting" else "x" * 300_000
            app.send_task(name, [padding], queue="jobs", expires=seconds)
        with app.connection_for_read() as reader:
            reader.default_channel.basic_get("jobs", no_ack=True)

    broker.purge(file)

    left = sqlite3.connect(file).execute("SELECT payload FROM message").fetchall()
    assert [json.loads(payload)["headers"]["task"] for (payload,) in left] == ["waiting"]
    assert file.stat().st_size < 100_000
