import json
from collections import Counter
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from annotation.models import Annotator, Job, Pair, PairGroup, Study, Text, Vote
from annotation.services.rankings.learning import vote_supply
from annotation.services.studies import own_files
from modeling.stats.vote_files import read_votes
from tests.support.samples import csv_bytes, csv_rows
from tests.support.steps import outputs_file, streamed

QUESTIONS = ["Which is faithful?", "Which is fluent?", "Which is short?"]


def post(api, path, body=None, status=200):
    response = api.post(f"/api/v1/{path}/", body, format="json")
    assert response.status_code == status, response.text
    return response.json()


def upload(api, file=None, **fields):
    return api.post("/api/v1/studies/", {"file": file or outputs_file(), **fields})


def joined(api, study):
    post(api, f"studies/{study}/open")
    person = f"annotators/{post(api, 'annotators', {'study': study}, 201)['id']}"
    return person, api.get(f"/api/v1/{person}/ballot/").json()


def export(api, study, what):
    return streamed(api.get(f"/api/v1/studies/{study}/{what}.csv"))


def test_a_file_goes_from_upload_to_results_under_its_own_names(api):
    study = upload(api).json()
    person, progress = joined(api, study["id"])
    while ballot := progress["ballot"]:
        assert ballot["context"] == f"Prompt text {ballot['first'][-3]}"
        assert not any(name in str(progress) for name in ("Old one", "chi2", "outputs.csv"))
        answer = "first" if ballot["first"].endswith("-0") else "second"
        progress = post(api, f"{person}/vote", {"position": ballot["position"], "answer": answer})

    results = api.get(f"/api/v1/studies/{study['id']}/results/").json()
    expected = {"name": "Old one against chi2", "status": "draft", "pair_count": 4, "run": None}
    assert expected.items() <= study.items()
    assert (progress["noun"], progress["question"]) == ("answer", "Which answer is better?")
    assert results["pooled_share"] == {"Old one": 1, "chi2": 0}
    assert sorted(results["by_venue"]) == ["p0", "p1", "p2", "p3"]
    assert sorted(read_votes(export(api, study["id"], "votes")).votes.schemes) == [
        "Old one",
        "chi2",
    ]
    pair = csv_rows(export(api, study["id"], "pairs"))[0]
    assert (pair["text_b"], pair["context"]) == ("**Reply** 0-1", "Prompt text 0")
    assert vote_supply() == []  # only votes on reviews train a scheme


def test_a_hundred_systems_all_meet_before_any_meet_twice_and_each_text_is_stored_once(api):
    file = outputs_file([f"System {n}" for n in range(100)], prompts=3)

    study = upload(api, file, pairs_per_matchup=2).json()

    in_turn = list(Pair.objects.order_by("turn").values_list("scheme_a", "scheme_b"))
    assert (study["name"], study["pair_count"]) == ("100 systems of outputs.csv", 2 * 4950)
    assert len(set(in_turn[:4950])) == len(set(in_turn[4950:])) == 4950
    assert Text.objects.count() == 300 + 3


def test_past_the_limit_every_match_up_is_cut_alike(api, monkeypatch):
    monkeypatch.setattr(own_files, "MOST_FILE_PAIRS", 8)

    study = upload(api, outputs_file("abc")).json()

    assert [*Counter(Pair.objects.values_list("scheme_a", "scheme_b")).values()] == [2, 2, 2]
    assert "Of 12 possible pairs, each two systems got at most 2" in study["shortfall"]


def test_ready_pairs_keep_each_text_with_its_system(api):
    rows = [("One", "Two", "a", "b"), ("Three", "Four", "b", "a"), ("Five", "Six", "c", "a")]
    content = csv_bytes(rows, ["text_a", "text_b", "system_a", "system_b"])

    study = upload(api, SimpleUploadedFile("pairs.csv", content), noun="summary").json()

    pairs = csv_rows(export(api, study["id"], "pairs"))
    owners = {pair[f"text_{x}"]: pair[f"scheme_{x}"] for pair in pairs for x in "ab"}
    assert owners == {"One": "a", "Two": "b", "Three": "b", "Four": "a", "Five": "c", "Six": "a"}
    assert study["instructions"].startswith("You see two summaries.")
    assert study["shortfall"] == "The file gives no pair for b against c."


def test_each_question_has_its_own_answer_and_column(api):
    study = upload(api, questions=QUESTIONS).json()["id"]
    person, progress = joined(api, study)
    vote = {"position": 1, "answers": ["first", "second", "undecided"]}

    short = post(api, f"{person}/vote", {"position": 1, "answer": "first"}, 400)
    for _ in range(2):
        post(api, f"{person}/vote", vote)
    post(api, f"{person}/vote", vote | {"answers": ["first"] * 3}, 409)

    [row] = csv_rows(export(api, study, "votes"))
    [listed] = api.get(f"/api/v1/studies/{study}/votes/").json()["results"]
    assert progress["questions"] == QUESTIONS
    assert "This study asks 3" in short["detail"]
    assert list(row)[-2:] == ["choice_2", "choice_3"]
    for one in (row, listed):
        chosen = [one["choice"], one["choice_2"], one["choice_3"]]
        assert chosen == [one["left"], one["right"], "undecided"]
    for question, side in ((1, "left"), (2, "right")):
        results = api.get(f"/api/v1/studies/{study}/results/?question={question}").json()
        assert results["pooled_share"][row[side]] == 1


def test_an_open_studys_questions_can_be_reworded_but_not_counted_anew(api):
    study = upload(api, questions=QUESTIONS).json()["id"]
    joined(api, study)

    def change(questions):
        return api.patch(f"/api/v1/studies/{study}/", {"questions": questions}, format="json")

    assert change(QUESTIONS[:2]).status_code == 409
    assert change([*QUESTIONS[:2], "Which is brief?"]).json()["questions"][2] == "Which is brief?"


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"questions": list("abcdef")}, "at most 5 questions"),
        ({"questions": ["a", "a"]}, "are the same"),
        ({"sampling": "extreme"}, "has no rankings"),
        ({"venues": 3}, "no such setting"),
        ({"schemes": ["a", "chi2"]}, "no system 'a'. It has Old one, chi2"),
        ({"schemes": ["chi2", "CHI2"]}, "at least two"),
        ({"columns": '{"text": "said"}'}, "no column 'said'"),
    ],
)
def test_a_refused_file_study_leaves_nothing(api, fields, message):
    response = upload(api, **fields)

    assert (response.status_code, Study.objects.count(), Job.objects.count()) == (400, 0, 0)
    assert message in response.text


def test_a_study_needs_one_source(api):
    assert "one of `run`, `item_run` and `file`" in str(post(api, "studies", {}, 400))


def test_a_file_study_is_deleted_whole_once_it_is_closed(api):
    study = upload(api).json()["id"]
    person, _ = joined(api, study)
    post(api, f"{person}/vote", {"position": 1, "answer": "first"})

    assert api.delete(f"/api/v1/studies/{study}/").status_code == 409
    post(api, f"studies/{study}/close")
    assert api.delete(f"/api/v1/studies/{study}/").status_code == 204

    assert not any(
        one.objects.exists() for one in (Study, Job, Pair, PairGroup, Text, Vote, Annotator)
    )


def test_what_a_killed_upload_left_is_hidden_and_later_removed(api):
    upload(api)
    Study.objects.update(published=False)

    own_files.remove_abandoned_studies()
    assert (api.get("/api/v1/studies/").json()["count"], Pair.objects.count()) == (0, 4)
    Study.objects.update(created_at=timezone.now() - timedelta(days=1))
    own_files.remove_abandoned_studies()

    assert (Study.objects.count(), Text.objects.count()) == (0, 0)


@pytest.mark.parametrize("written", [list, json.dumps, "\r\n".join])
def test_a_form_chooses_systems_and_questions_in_any_usual_way(api, written):
    file, systems = outputs_file(("One", "Two, large", "Three")), ["two, large", "Three"]

    study = upload(api, file, schemes=written(systems), questions=written(QUESTIONS)).json()

    assert (study["schemes"], study["questions"]) == (["Two, large", "Three"], QUESTIONS)
    assert study["pair_count"] == 4
