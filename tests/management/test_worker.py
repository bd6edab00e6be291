import sqlite3
import sys

import pytest

from tests.support.product import Product, eventually


@pytest.mark.once
def test_a_worker_fails_a_hung_job_and_starts_afresh(tmp_path):
    product = Product(tmp_path, SAMR_JOB_TIMEOUT="5", SAMR_WORKER_TIMEOUT="5")
    product.migrate()
    hanging = (
        "import django, os, time; os.environ['DJANGO_SETTINGS_MODULE'] = 'samr_platform.settings'; "
        "django.setup(); from annotation.services.datasets import datasets; "
        "datasets.clean_up = lambda claim: time.sleep(600); "
        "from samr_platform.cli import main; main()"
    )
    options = product.options
    product.options = lambda words: (
        options(words) | {"args": [sys.executable, "-c", hanging, *words]}
    )
    database = sqlite3.connect(product.home / "samr.sqlite3", isolation_level=None)
    database.execute(
        "INSERT INTO annotation_job (task, status, progress, message, attempts) "
        "VALUES ('samr.clean_up', 'queued', 0, '', 0)"
    )
    try:
        worker = product.launch("worker", "--jobs=long", SAMR_LOG_LEVEL="INFO")
        eventually(lambda: worker.log.read_text().count("Ready for long jobs") == 2)

        assert database.execute("SELECT status FROM annotation_job").fetchall() == [("failed",)]
        assert database.execute("SELECT name FROM annotation_pulse").fetchall() == [("long",)]
    finally:
        database.close()
        product.stop()
