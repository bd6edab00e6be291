import csv
import io
import json
import re
from zipfile import ZipFile

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils.html import strip_tags

from annotation.api.studies.results import ResultsSerializer
from annotation.models import PairGroup, Study, Venue
from annotation.services.datasets.venues import rename_venue
from annotation.services.studies.people import set_excluded
from annotation.services.studies.results import may_stop
from modeling.stats.wording import WITHHELD, span
from tests.support.crowds import crowd_study, systems_study
from tests.support.samples import csv_bytes, csv_rows
from tests.support.steps import command, streamed, vote_for

SCHEMES = ["tfidf", "chi2", "random"]
SHAPE = {"venues": 5, "pairs": 60, "annotators": 12, "each": 4}


def words_in(html):
    return " ".join(strip_tags(html.replace("<", " <")).split())


def dashboard(admin, study):
    return words_in(admin.get(reverse("results", args=[study.pk])).text)


@pytest.mark.parametrize("schemes", [2, 3])
@pytest.mark.parametrize("stop_early", [False, True])
def test_the_command_gives_the_apis_results_from_a_shuffled_export(
    api, queued_run, tmp_path, capfd, schemes, stop_early
):
    design = {"stop_early": stop_early, "panel_size": 4, "sampling": "random"}
    study = crowd_study(queued_run, schemes=SCHEMES[:schemes], **SHAPE, **design)
    study.votes.filter(pair__number__gt=50, annotator__number__gt=6).delete()
    set_excluded(study.annotators.get(number=3), True)
    rows = csv_rows(streamed(api.get(f"/api/v1/studies/{study.pk}/votes.csv")))
    file = tmp_path / "votes.csv"
    file.write_bytes(csv_bytes([list(row.values()) for row in reversed(rows)], list(rows[0])))

    command("agreement", file, "--json")

    results = api.get(f"/api/v1/studies/{study.pk}/results/").json()
    assert json.loads(capfd.readouterr().out) == results | {"schemes": sorted(results["schemes"])}
    assert results["excluded_annotators"] == ["3"]
    assert results["length_bias"]["votes"] > 100
    assert results["verdict"]["sequential"]
    assert results["design"]["planned_votes"] == 240
    assert results.keys() == ResultsSerializer().fields.keys()
    ResultsSerializer(data=results).is_valid(raise_exception=True)


@pytest.mark.parametrize(("each", "figure"), [(2, "Krippendorff’s α"), (12, "mean Bangdiwala’s B")])
def test_the_agreement_at_the_top_is_alpha_where_people_share_few_pairs(admin, each, figure):
    study = crowd_study(None, schemes=SCHEMES[:2], **SHAPE | {"each": each})

    assert f"{figure} by chance" in dashboard(admin, study)


def test_the_matrix_can_be_left_out_and_a_crowds_must_be_asked_for(api, queued_run, monkeypatch):
    url = f"/api/v1/studies/{crowd_study(queued_run, schemes=SCHEMES, **SHAPE).pk}/results/"

    assert len(api.get(url).json()["bangdiwala_b"]) == 12
    assert api.get(url, {"matrix": "false"}).json()["bangdiwala_b"] is None
    assert api.get(url, {"matrix": "some"}).status_code == 400
    monkeypatch.setattr("annotation.api.studies.results._MOST_IN_MATRIX", 11)
    assert api.get(url).json()["bangdiwala_b"] is None
    assert len(api.get(url, {"matrix": "true"}).json()["bangdiwala_b"]) == 12


@pytest.mark.parametrize(("lead", "settled"), [(0.9, True), (0.5, False)])
def test_every_output_gives_one_verdict_whether_or_not_the_study_is_closed(
    admin, api, queued_run, lead, settled
):
    study = crowd_study(queued_run, schemes=SCHEMES[:2], lead=lead, **SHAPE)

    for status in ("open", "paused", "closed"):
        Study.objects.update(status=status)
        zipped = ZipFile(
            io.BytesIO(streamed(admin.get(reverse("report-archive", args=[study.pk]))))
        )
        results = api.get(f"/api/v1/studies/{study.pk}/results/").json()

        assert json.loads(zipped.read("results.json"))["words"] == results["words"]
        assert results["verdict"]["settled"] == ("beats" in results["words"]["headline"]) == settled
        for page in (dashboard(admin, study), words_in(zipped.read("report.html").decode())):
            assert ("TF-IDF beats χ²" in page) == settled
            assert span(results["verdict"]["interval"]) in page
    assert not may_stop(study)


def test_after_an_exclusion_the_page_asks_for_another_person(admin, open_study):
    study = open_study(stop_early=True, panel_size=3)
    *_, last = (vote_for(study, "aaaaaabb") for _ in range(3))

    set_excluded(last, True)

    page = dashboard(admin, study)
    assert "16 of its 24 planned votes, and the rest take at least 1 more annotator" in page
    assert "new pairs" not in page


@pytest.mark.parametrize(("lead", "panel_size"), [(0.9, 4), (0.5, 4), (0.9, 5)])
def test_a_study_may_stop_exactly_when_its_dashboard_names_a_winner(
    admin, queued_run, lead, panel_size
):
    design = {"stop_early": True, "panel_size": panel_size, "lead": lead, "pair_count": 500}
    study = crowd_study(queued_run, schemes=SCHEMES, **SHAPE | {"pairs": 120}, **design)

    named = "TF-IDF beats every other scheme" in dashboard(admin, study)

    assert may_stop(study) == named == (lead == 0.9)


def test_a_stopped_study_says_when_exclusions_undo_its_verdict(admin, queued_run):
    design = {"stop_early": True, "panel_size": 4, "status": "stopped"}
    study = crowd_study(queued_run, schemes=SCHEMES[:2], **SHAPE, **design)

    for annotator in study.annotators.all():
        set_excluded(annotator, True, note="Rushed", by="admin")

    page = dashboard(admin, study)
    assert "No verdict yet" in page
    assert "the votes that count have changed since" in page
    assert "leaves out 240 votes by 12 excluded annotators" in page
    assert "Excluded: Annotator 12, by admin “Rushed”" in page


def test_results_by_venue_tell_renamed_branches_apart(admin, study):
    vote_for(study, "aaaaaaaa")
    for number, venue in enumerate(Venue.objects.filter(key__in=study.groups.values("key")[:2])):
        rename_venue(venue, name="Deli", address=f"{number} Elm St")

    page = dashboard(admin, study)

    assert [page.count(f"Deli, {number} Elm St") for number in (0, 1)] == [1, 1]


def test_a_page_is_sent_only_what_has_changed_since_its_version(admin, study):
    url = reverse("results", args=[study.pk])
    version = re.search('data-version="(.*?)"', admin.get(url).text)[1]
    assert admin.get(url, {"since": version}).status_code == 204

    vote_for(study, "aaaaaaaa")

    fresh = admin.get(url, {"since": version}).text
    assert "wins 100.0%" in fresh
    assert "<html" not in fresh


def test_a_larger_study_takes_no_more_queries_and_lists_only_so_much(admin, api, queued_run):
    def queries_for(**shape):
        study = crowd_study(queued_run, schemes=SCHEMES, **shape)
        api.get("/api/v1/studies/")
        with CaptureQueriesContext(connection) as queries:
            page = dashboard(admin, study)
            api.get(f"/api/v1/studies/{study.pk}/results/")
        return len(queries), page

    few, _ = queries_for(**SHAPE)
    many, page = queries_for(venues=150, pairs=300, annotators=80, each=3)

    assert many == few
    assert len(re.findall(r"Place \d+", page)) == 20
    assert "20 of 150 venues" in page
    study = Study.objects.first()
    idlest = min(study.annotators.all(), key=lambda annotator: annotator.votes.count())
    chart = admin.get(reverse("results", args=[study.pk]), {"row": idlest.number}).text
    assert f'value="{idlest.number}" selected' in chart


def test_the_report_stands_alone_and_names_nobody(admin, study):
    vote_for(study, "aaaaaabb", name="Ada Kept")
    vote_for(study, "aaaaabbb")
    set_excluded(vote_for(study, "bbbbbbbb", name="Bo Gone"), True, note="Bo Gone rushed")
    PairGroup.objects.update(category="=1+1<script>")

    archive = ZipFile(io.BytesIO(streamed(admin.get(reverse("report-archive", args=[study.pk])))))
    files = {name: archive.read(name).decode("utf-8-sig") for name in archive.namelist()}

    page = streamed(admin.get(reverse("report", args=[study.pk]))).decode()
    for html in (page, files["report.html"]):
        assert not re.search(r'<script|<link|src=|url\(|href="(?!#)', html)
        assert f"Seed of the sample, sides and order {study.seed}" in words_in(html)
        assert "Excluded: Annotator 3" in words_in(html)
        assert "samr-platform 0." in words_in(html)
        assert "<svg" in html
    everything = "".join(files.values())
    assert not re.search(f"Ada Kept|Bo Gone|{study.invitations.get().token}", everything)
    shares = next(csv.DictReader(io.StringIO(files["tables/shares.csv"])))
    assert (shares["scheme"], shares["votes"], shares["pooled_share"]) == (
        "samr-vt",
        "11",
        "0.6875",
    )
    assert "\r\n'=1+1" in files["tables/by_category.csv"]
    assert ",excluded,3,," in files["tables/log.csv"]


def test_every_file_of_a_simulated_studys_report_is_marked(admin, queued_run):
    study = crowd_study(queued_run, schemes=SCHEMES, **SHAPE)

    archive = ZipFile(io.BytesIO(streamed(admin.get(reverse("report-archive", args=[study.pk])))))

    assert "A program made these votes" in archive.read("report.html").decode()
    assert json.loads(archive.read("results.json"))["simulated"]
    assert len(csv_rows(archive.read("tables/bradley_terry.csv"))) == 3
    for name in archive.namelist()[2:]:
        if name.endswith(".csv"):
            assert all(row["simulated"] == "True" for row in csv_rows(archive.read(name)))
        else:
            assert b"These votes are simulated." in archive.read(name)


def test_a_token_downloads_the_report_with_the_papers_table_and_a_chart(api, study):
    vote_for(study, "aaaaaabb")

    archive = ZipFile(io.BytesIO(streamed(api.get(f"/api/v1/studies/{study.pk}/report.zip"))))

    assert rb"1 & 6 (75.0\%) & 2 (25.0\%) & 0" in archive.read("tables/by_annotator.tex")
    assert b">0.750</text>" in archive.read("charts/shares.svg")
    page = api.get(f"/api/v1/studies/{study.pk}/report.html", HTTP_ACCEPT="text/html")
    assert streamed(page).startswith(archive.read("report.html")[:200])
    assert api.get("/api/v1/studies/999/report.zip").status_code == 404


def test_a_study_without_votes_has_a_report(admin, draft):
    archive = ZipFile(io.BytesIO(streamed(admin.get(reverse("report-archive", args=[draft.pk])))))

    assert "No verdict yet" in archive.read("report.html").decode()


def test_an_adaptive_study_withholds_its_shares_everywhere(admin):
    study = crowd_study(None, schemes=SCHEMES, **SHAPE, adaptive=True)

    archive = ZipFile(io.BytesIO(streamed(admin.get(reverse("report-archive", args=[study.pk])))))

    for page in (dashboard(admin, study), words_in(archive.read("report.html").decode())):
        assert WITHHELD in page
        assert not re.search("Shares by annotator|By venue|By category|Pooled|longer review", page)
    assert not [name for name in archive.namelist() if re.search("shares|venue|categ", name)]
    assert {row["share"] for row in csv_rows(archive.read("tables/by_annotator.csv"))} == {""}


def test_a_hundred_systems_give_a_whole_ranking_and_short_tables(admin, api):
    names = [f"Model {number}" for number in range(100)]
    study = crowd_study(None, schemes=names, venues=3, pairs=1500, annotators=4, each=1)

    html = admin.get(reverse("results", args=[study.pk])).text

    results = api.get(f"/api/v1/studies/{study.pk}/results/").json()
    assert set(re.findall(r"Model \d+", html)) == set(names)
    assert html.count("<tr") < 150 < len(results["head_to_head"])
    assert max(row.count("<t") for row in html.split("<tr")) < 15
    (featured,) = {tuple(group["share"]) for group in results["by_venue"].values()}
    assert (len(featured), featured[0]) == (8, results["verdict"]["leader"])


def test_the_settings_page_sets_a_drafts_sampling_and_keeps_an_open_studys(admin):
    study = systems_study(3, 2)
    given = {"question": "Which?", "panel_size": 6, "lease_minutes": 5, "stop_early": "on"}

    def adaptive_after(**more):
        saved = admin.post(reverse("study-settings", args=[study.pk]), given | more)
        assert saved.status_code == 302
        study.refresh_from_db()
        return study.is_adaptive

    assert not adaptive_after(adaptive="False")
    assert adaptive_after(adaptive="", then="open")
    assert adaptive_after(adaptive="False")


def test_a_draft_shows_what_a_lead_would_cost_under_its_design(admin, api):
    study = systems_study(4, 200, stop_early=True, votes_per_pair=1)
    path = f"/api/v1/studies/{study.pk}/"

    (adaptive,) = api.get(f"{path}estimates/", {"lead": 0.72}).json()
    page = words_in(admin.get(reverse("pairs", args=[study.pk]), {"lead": 72}).text)
    api.patch(path, {"sampling": "even"}, format="json")
    (even,) = api.get(f"{path}estimates/", {"lead": 0.72}).json()

    assert f"72% {adaptive['votes']} {adaptive['minutes']} " in page
    assert f" {round(adaptive['pairs'] / 6)} 80%" in page
    assert "about 200 pairs for each match-up" in page
    assert 100 < adaptive["votes"] < even["votes"] / 2
    enough = [one["enough_pairs"] for one in api.get(f"{path}estimates/").json()]
    assert enough == [False, False, True, True]
    assert api.get(f"{path}estimates/", {"lead": 0.5}).status_code == 400
    api.post(f"{path}open/")
    assert "likely to take" not in admin.get(reverse("pairs", args=[study.pk])).text
