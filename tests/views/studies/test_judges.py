import io
from zipfile import ZipFile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

import samr_platform as samr
from annotation.models import Judge, Study, Vote
from annotation.services.studies.studies import set_study_status
from annotation.services.studies.voting import cast_vote, join_study, next_ballot
from tests.support.crowds import systems_study
from tests.support.samples import csv_bytes, csv_rows
from tests.support.steps import streamed
from tests.views.studies.test_results import dashboard


@pytest.fixture
def study(db):
    """Two people prefer the earlier system on the first question, and the later on the second."""
    study = systems_study(3, 4, more_questions="Which is shorter?")
    set_study_status(study, Study.Status.OPEN)
    for annotator in (join_study(study), join_study(study)):
        while ballot := next_ballot(annotator):
            answer, other = ("first", "second")[:: 1 if ballot.first < ballot.second else -1]
            cast_vote(annotator, position=ballot.position, answer=answer, more_answers=[other])
    return study


def file_of(columns, rows):
    return SimpleUploadedFile("robot.csv", csv_bytes(rows, columns.split()))


def upload(api, study, columns, rows, **more):
    return api.post("/api/v1/judges/", {"study": study.pk, "file": file_of(columns, rows), **more})


def results(api, study, **query):
    return api.get(f"/api/v1/studies/{study.pk}/results/", query).json()


def test_a_judge_is_compared_with_people_and_never_counted_among_them(api, admin, study):
    before = results(api, study)
    rows = [(pair, "a" if pair <= 9 else "b", "b") for pair in range(1, 14)]

    added = upload(api, study, "pair choice choice_2", rows).json()

    assert [(one["name"], one["pair_count"]) for one in added["judges"]] == [("robot", 12)]
    assert added["notes"] == ["Left out 1 row on pairs that are not there."]
    after = results(api, study)
    (first,), (second,) = after["judges"], results(api, study, question=2)["judges"]
    assert [one["share"] for one in first["decided"].values()] == [0.75, 1]
    assert (first["same_best"], first["spearman"]) == (True, pytest.approx(0.5))
    assert second["decided"]["with_people"]["share"] == 1
    assert after | {"judges": []} == before
    assert Vote.objects.count() == 24
    assert "robot Model judge robot agrees with 75.0% of 24 votes" in dashboard(admin, study)
    archive = ZipFile(io.BytesIO(streamed(admin.get(reverse("report-archive", args=[study.pk])))))
    assert csv_rows(archive.read("question-2/tables/judges.csv"))[0]["share"] == "1.0"


def test_the_exports_give_the_same_comparison_and_mark_the_verdicts(api, study):
    rows = [(f"p{prompt}", "s2", "s0", "left" if prompt else "tie") for prompt in range(4)]
    judge = upload(api, study, "prompt_id left right winner", rows).json()["judges"][0]

    verdicts = streamed(api.get(f"/api/v1/judges/{judge['id']}/verdicts.csv"))

    votes = streamed(api.get(f"/api/v1/studies/{study.pk}/votes.csv"))
    assert [row["choice"] for row in csv_rows(verdicts)] == ["undecided", "s2", "s2", "s2"]
    assert {(row["judge"], row["simulated"]) for row in csv_rows(verdicts)} == {("robot", "True")}
    assert b"robot" not in votes
    assert (
        samr.agreement(votes, judge=verdicts).to_dict()["judges"] == results(api, study)["judges"]
    )
    assert samr.agreement(verdicts).simulated


def test_a_further_question_of_the_votes_is_compared_with_that_of_the_judge(api, study):
    rows = [(pair, "a", "b") for pair in range(1, 13)]
    judge = upload(api, study, "pair choice choice_2", rows).json()["judges"][0]
    verdicts = streamed(api.get(f"/api/v1/judges/{judge['id']}/verdicts.csv"))
    votes = streamed(api.get(f"/api/v1/studies/{study.pk}/votes.csv"))

    found = samr.agreement(votes, judge=verdicts, columns={"choice": "choice_2"})

    assert found.to_dict()["judges"] == results(api, study, question=2)["judges"]


def test_a_second_file_adds_to_a_judge_and_a_bad_one_changes_nothing(admin, api, study):
    page = reverse("judges", args=[study.pk])

    first, second = [(1, "a"), (2, "a")], [(2, "b"), (3, "tie")]
    for name, rows in (("<R>", first), ("<R>", second), ("<r>", second)):
        admin.post(page, {"name": name, "file": file_of("pair choice", rows)})
    refused = admin.post(
        page, {"name": "<R>", "file": file_of("pair choice", [(1, "b"), (2, "x")])}
    )

    assert refused.status_code == 400
    assert "Line 3: the choice" in refused.text
    assert "two systems: s0, s" in refused.text
    assert "<R>" not in refused.text
    judge = Judge.objects.get()
    assert (judge.pair_count, judge.verdicts) == (3, ["abu.........", "." * 12])
    assert results(api, study, question=2)["judges"] == []
    admin.post(reverse("judge-remove", args=[judge.pk]))
    assert results(api, study)["judges"] == []


def test_a_judge_goes_with_its_study(api):
    study = systems_study(3, 2, file_name="answers.csv", adaptive=True)
    set_study_status(study, Study.Status.OPEN)
    next_ballot(join_study(study))
    upload(api, study, "pair choice", [(1, "a")])
    api.post(f"/api/v1/studies/{study.pk}/close/")

    assert api.delete(f"/api/v1/studies/{study.pk}/").status_code == 204
    assert not Judge.objects.exists()


def test_each_question_has_its_own_results(admin, api, study):
    page = admin.get(reverse("results", args=[study.pk]), {"question": 2}).text
    report = streamed(admin.get(reverse("report", args=[study.pk]))).decode()

    leaders = [results(api, study, question=n)["verdict"]["leader"] for n in (1, 2)]
    assert leaders == ["s0", "s2"]
    assert "s2 leads" in page
    assert "s0 leads" not in page
    assert (
        report.index("s0 leads") < report.index("2. Which is shorter?") < report.index("s2 leads")
    )
    assert results(api, study, question=3) == {"question": "The study asks 2 questions."}


def test_the_users_own_file_of_pairs_takes_a_column_of_winners(api, db):
    columns = "pair system_a text_a system_b text_b winner"
    rows = [
        (1, "old", "Same", "new", "Same", "tie"),  # left out, which shifts the study's numbers
        (2, "old", "Four", "new", "4", "a"),
        (3, "new", "5", "old", "Five", "a"),
    ]
    study = api.post("/api/v1/studies/", {"file": file_of(columns, rows)}).json()["id"]

    judge = upload(api, Study(pk=study), columns, rows).json()["judges"][0]

    verdicts = csv_rows(streamed(api.get(f"/api/v1/judges/{judge['id']}/verdicts.csv")))
    assert [(row["pair"], row["choice"]) for row in verdicts] == [("1", "old"), ("2", "new")]
