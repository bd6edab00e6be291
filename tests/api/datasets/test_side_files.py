"""Choices of columns and encoding for scores, grades and truth, which jobs read again."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotation.models import Evaluation, ItemRun, Menu
from annotation.services.datasets.datasets import import_dataset
from tests.support.samples import csv_bytes
from tests.support.steps import work


@pytest.fixture
def inn(db):
    rows = [(f"é{n}", "inn", ("Soup", "Tea", "Pie")[n % 3], "good " * n) for n in range(1, 13)]
    content = csv_bytes(rows, ["review_id", "venue_id", "item", "text"])
    return import_dataset(file_name="inn.csv", content=content)


def numbers():
    rows = [(f"é{n}", n % 4) for n in range(1, 13)]
    return SimpleUploadedFile("n.csv", csv_bytes(rows, ["review_id", "Wert"], encoding="cp850"))


def submit(admin, page, dataset, fields):
    path = reverse(page, args=[dataset.pk])
    defaults = {field.name: field.value() for field in admin.get(path).context["form"]}
    return admin.post(path, {k: v for k, v in defaults.items() if v is not None} | fields)


def send(api, route, dataset, columns, **fields):
    fields |= {"dataset": dataset.pk, "columns": json.dumps(columns), "encoding": "cp850"}
    assert api.post(f"/api/v1/{route}/", fields).status_code == 201


def mine_is_perfect():
    work()
    return Evaluation.objects.get().report["schemes"]["mine"]["ndcg5"]["mean"] == 1


def test_scores_and_grades_in_the_api(api, inn):
    send(api, "outside-scores", inn, {"score": "Wert"}, name="mine", file=numbers())
    send(api, "evaluations", inn, {"grade": "Wert"}, schemes=["mine"], grades=numbers())

    assert mine_is_perfect()


def test_scores_and_grades_on_the_pages(admin, inn):
    scores = {"name": "mine", "file-encoding": "cp850"}
    asked = submit(admin, "outside-scores", inn, scores | {"file": numbers()})
    assert "Columns found: review_id, Wert" in asked.text

    submit(admin, "outside-scores", inn, scores | {"file": numbers(), "file-score": "Wert"})
    grades = {"grades": numbers(), "grades-grade": "Wert", "grades-encoding": "cp850"}
    submit(admin, "evaluations", inn, grades | {"schemes": ["mine"]})

    assert mine_is_perfect()


def truth():
    return SimpleUploadedFile("t.csv", b"venue_id,item,Wert\ninn,Soup,5\ninn,Tea,3\ninn,Pie,1\n")


def test_truth_in_the_api(api, inn):
    send(api, "item-runs", inn, {"mean_stars": "Wert"}, truth=truth())
    work()

    assert ItemRun.objects.get().job.status == "finished"


def test_menu_and_truth_on_the_page(admin, inn):
    menu = SimpleUploadedFile("m.csv", "Gericht\nSoup\nTea\nCrème\n".encode("mac-roman"))
    fields = {"menu": menu, "menu-item": "Gericht", "menu-encoding": "mac-roman"}
    submit(admin, "items", inn, fields | {"truth": truth(), "truth-mean_stars": "Wert"})
    work()

    assert "Crème" in Menu.objects.get().lines
    assert ItemRun.objects.get().job.status == "finished"
