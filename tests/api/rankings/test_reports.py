import csv
import html
import io
import json
from importlib import import_module
from zipfile import ZipFile

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

import samr_platform as samr
from annotation.models import Evaluation
from annotation.services.datasets.menus import import_menus
from annotation.services.rankings.evaluations import start_evaluation
from annotation.services.rankings.item_runs import start_item_run
from modeling.common.settings import ItemSettings, MixSettings, RankSettings
from modeling.files.options import AUTOMATIC
from tests.support.samples import DEMO_FILE, csv_bytes, csv_rows
from tests.support.steps import work
from tests.support.uploads import send

MIX = {"datasets": 2, "pseudo_venues": 2}
SCHEMES = ["chi2", "tfidf"]


@pytest.fixture
def evaluation(dataset):
    settings = RankSettings(min_count=2)
    started = start_evaluation(dataset, settings=settings, mix=MixSettings(**MIX), schemes=SCHEMES)
    work()
    return Evaluation.objects.get(pk=started.pk)


def get(api, evaluation, path):
    return api.get(f"/api/v1/evaluations/{evaluation.pk}/{path}")


def records(response):
    return list(csv.DictReader(io.StringIO(response.getvalue().decode())))


def scores_file(rows):
    scores = [(row["review_id"], len(row["text"])) for row in rows]
    return SimpleUploadedFile(
        f"{rows[0]['dataset']}.csv", csv_bytes(scores, ["review_id", "score"])
    )


def test_a_token_downloads_the_files_that_python_saves(api, evaluation, tmp_path):
    samr.evaluate(DEMO_FILE, SCHEMES, min_count=2, **MIX).save(tmp_path)
    saved = {file.name: file.read_bytes().decode() for file in tmp_path.iterdir()}

    with ZipFile(io.BytesIO(get(api, evaluation, "report.zip").getvalue())) as archive:
        found = {name: archive.read(name).decode("utf-8-sig") for name in archive.namelist()}

    assert json.loads(found.pop("report.json")) == json.loads(saved.pop("report.json"))
    assert found == saved
    names = get(api, evaluation, "tables/").json()["tables"]
    assert names == ["summary", "comparisons", "datasets", "pseudo-venues"]
    for name, text in saved.items():
        folder = "charts" if name.endswith(".svg") else "tables"
        assert get(api, evaluation, f"{folder}/{name}").getvalue().decode() == text
    for path in ("tables/venues.csv", "tables/pseudo-venue-1-3.tex", "charts/ndcg5.svg"):
        assert get(api, evaluation, path).status_code == 404


def test_scores_for_the_export_join_the_report_and_can_be_taken_out(api, evaluation):
    path = f"/api/v1/evaluations/{evaluation.pk}/scores/"
    parts = [records(get(api, evaluation, f"mixed.csv?dataset={number}")) for number in (1, 2)]
    assert records(get(api, evaluation, "mixed.csv")) == parts[0] + parts[1]
    partial = api.post(path, {"name": "long", "file": scores_file(parts[0])})
    assert "dataset 2" in partial.json()["detail"]

    added = api.post(path, {"name": "long", "file": list(map(scores_file, parts))})

    scores = {row["review_id"]: len(row["text"]) for row in parts[0] + parts[1]}
    wanted = samr.evaluate(DEMO_FILE, SCHEMES, min_count=2, mixed_scores={"long": scores}, **MIX)
    assert added.json()["report"] == json.loads(json.dumps(wanted.to_dict()))
    again = api.post(path, {"name": "long", "file": list(map(scores_file, parts))})
    assert "is taken" in again.json()["detail"]
    assert api.delete(f"{path}chi2/").status_code == 400
    assert api.delete(f"{path}long/").status_code == 204
    assert get(api, evaluation, "").json()["report"] == evaluation.report


def test_the_export_stays_as_it_was_ranked_when_reviews_are_added_or_edited(api, evaluation):
    before = records(get(api, evaluation, "mixed.csv"))
    rows = csv_rows(DEMO_FILE.read_bytes())
    later = [row | {"text": f"Edited: {row['text']}"} for row in rows[::2]]
    later.append(rows[0] | {"review_id": "later", "text": "An invented late review."})

    send(csv_bytes([list(row.values()) for row in later], list(rows[0])), evaluation.dataset)
    work()

    assert evaluation.dataset.imports.latest("pk").edited_count == 85
    assert records(get(api, evaluation, "mixed.csv")) == before


def test_the_pages_add_a_ranker_and_show_how_it_orders_a_pseudo_venue(api, admin, evaluation):
    form = {"name": "long", "file": scores_file(records(get(api, evaluation, "mixed.csv")))}
    results = admin.post(reverse("mixed-scores", args=[evaluation.pk]), form, follow=True).text
    assert ">long</text>" in results
    rows = records(get(api, evaluation, "tables/pseudo-venue-2-1.csv"))
    link = reverse("pseudo-venue", args=[evaluation.pk, 2, 1])
    assert link in admin.get(reverse("pseudo-venues", args=[evaluation.pk, 2])).text

    page = html.unescape(admin.get(link, {"scheme": "long"}).text)

    shown = sorted(rows, key=lambda row: page.index(row["text"]))
    assert [int(row["rank_long"]) for row in shown] == list(range(1, 21))
    assert [len(row["text"]) for row in shown] == sorted(len(r["text"]) for r in rows)[::-1]
    assert page.count(f"Planted from {rows[0]['venue_name']}") == 5
    for _ in range(2):
        removed = admin.post(reverse("mixed-scores-remove", args=[evaluation.pk]), {"name": "long"})
        assert removed.status_code == 302
    assert ">long</text>" not in admin.get(evaluation.get_absolute_url()).text


def test_an_evaluation_of_an_earlier_release_shows_what_it_has(api, admin, evaluation):
    wanted = records(get(api, evaluation, "tables/datasets.csv"))
    kept = "unit", "unit_count", "metrics", "headline", "schemes", "order", "unavailable", "notes"
    report = {name: evaluation.report[name] for name in kept}
    for figures in report["schemes"].values():
        for figure in figures.values():
            del figure["values"]
    Evaluation.objects.update(report=report)
    evaluation.trials.update(pseudo_venues=None)

    import_module("annotation.migrations.0026_values_of_old_evaluations").fill(apps, None)

    assert get(api, evaluation, "tables/").json()["tables"] == ["summary", "datasets"]
    assert records(get(api, evaluation, "tables/datasets.csv")) == wanted
    assert {r["p_against_chance"] for r in records(get(api, evaluation, "tables/summary.csv"))} == {
        ""
    }
    assert "Run it again" in get(api, evaluation, "mixed.csv").json()["detail"]
    assert "MAP by dataset" in admin.get(evaluation.get_absolute_url()).text


def test_an_unfinished_evaluation_says_so(api, dataset):
    queued = start_evaluation(dataset, settings=RankSettings(), mix=MixSettings(**MIX))

    for path in ("report.zip", "tables/summary.csv", "mixed.csv"):
        assert "its status is queued" in get(api, queued, path).json()["detail"]


def test_an_item_run_has_statistics_and_with_a_truth_results_by_venue(api, admin, dataset):
    menus = DEMO_FILE.with_name("invented_menus.csv").read_bytes()
    import_menus(dataset, menus, AUTOMATIC)
    lines = list(csv.DictReader(io.StringIO(menus.decode())))
    stars = [(line["venue_id"], line["item"], 1 + n % 4) for n, line in enumerate(lines)]
    truth = "truth.csv", csv_bytes(stars, ["venue_id", "item", "mean_stars"])
    plain, judged = (
        start_item_run(dataset, settings=ItemSettings(), schemes=["frequency"], truth=given)
        for given in (None, truth)
    )
    work()

    statistics = records(api.get(f"/api/v1/item-runs/{plain.pk}/tables/statistics.csv"))
    by_venue = records(api.get(f"/api/v1/item-runs/{judged.pk}/tables/venues.csv"))

    venues = {line["venue_id"] for line in lines}
    assert [float(row["value"]) for row in statistics[:2]] == [
        len(venues),
        len(lines) / len(venues),
    ]
    assert {row["venue_id"] for row in by_venue} == venues
    assert "no truth" in api.get(f"/api/v1/item-runs/{plain.pk}/report.zip").json()["detail"]
    assert "Mentions of items" in admin.get(plain.get_absolute_url()).text
    assert "NDCG@10 by venue" in admin.get(judged.get_absolute_url(), {"measure": "ndcg10"}).text
