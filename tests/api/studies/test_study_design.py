import json

import pytest
from django.test import Client

from tests.support.samples import csv_rows
from tests.support.steps import streamed, vote_for, work

V1 = "/api/v1"


def test_a_script_sets_up_a_crowd_study_and_takes_it_to_its_end(run, api):
    design = {"run": run.pk, "schemes": ["chi2", "tfidf", "random"], "sampling": "random"}
    design |= {"venues": 1, "pairs_per_venue": 1, "votes_per_pair": 1}
    study = api.post(f"{V1}/studies/", design, format="json").json()["id"]
    work()
    texts = {"venue_name": "Inn", "expected": "Fire!", "other": "Fine", "feedback": "Rare."}
    assert api.post(f"{V1}/checks/", {"study": study, "kind": "practice"} | texts).json()["id"]
    assert api.patch(f"{V1}/studies/{study}/", {"question": "Odder?"}).status_code == 200
    api.post(f"{V1}/studies/{study}/open/")
    voter = f"{V1}/annotators/{api.post(f'{V1}/annotators/', {'study': study}).json()['id']}"

    screens = [api.get(f"{voter}/ballot/").json()]
    while ballot := screens[-1]["ballot"]:
        given = {"position": ballot["position"], "ticket": ballot["ticket"], "answer": "first"}
        screens.append(api.post(f"{voter}/vote/", given).json())

    assert [screen["state"] for screen in screens] == ["ballot"] * 4 + ["finished"]
    assert (screens[0]["question"], screens[1]["feedback"]["text"]) == ("Odder?", "Rare.")
    votes = api.get(f"{V1}/studies/{study}/votes/").json()["results"]
    assert len({frozenset([vote["left"], vote["right"]]) for vote in votes}) == 3
    assert api.patch(f"{V1}/studies/{study}/", {"votes_per_pair": 2}).status_code == 409
    assert api.patch(f"{V1}/studies/{study}/", {"seed": 2}).status_code == 400


def test_links_are_made_capped_and_revoked(study, api):
    first = study.invitations.get()
    made = api.post(f"{V1}/invitations/", {"study": study.pk, "cap": 5}).json()

    assert api.patch(f"{V1}/invitations/{made['id']}/", {"cap": 2}).json()["cap"] == 2
    assert api.delete(f"{V1}/invitations/{first.pk}/").status_code == 204

    assert api.get(f"{V1}/studies/{study.pk}/").json()["annotator_link"] == made["link"]


def test_the_votes_export_gives_the_length_of_each_side_and_marks_the_excluded(study, api):
    annotator = vote_for(study, "abababab")
    api.post(f"{V1}/annotators/{annotator.pk}/exclude/", {"note": "Test"})
    pairs = {pair.number: pair for pair in study.pairs.all()}

    lines = streamed(api.get(f"{V1}/studies/{study.pk}/votes.jsonl")).splitlines()

    assert (
        list(map(json.loads, lines))
        == (api.get(f"{V1}/studies/{study.pk}/votes/").json()["results"])
    )
    for vote in map(json.loads, lines):
        pair = pairs[vote["pair"]]
        lengths = {"samr-vt": len(pair.text_a.text), "chi2": len(pair.text_b.text)}
        assert vote["left_length"] == lengths[vote["left"]]
        assert vote["right_length"] == lengths[vote["right"]]
        assert vote["excluded"] is True
    assert api.get(f"{V1}/study-events/?action=excluded").json()["results"][0]["note"] == "Test"


@pytest.mark.parametrize("rows", ["votes.csv", "votes.jsonl", "people.csv", "people.jsonl"])
def test_a_pseudonymous_export_names_nobody(study, api, rows):
    client = Client()
    client.post(study.annotator_path + "?PROLIFIC_PID=leak1&SESSION_ID=leak2")
    client.post(
        f"{study.annotator_path}answer/", {"position": 1, "answer": "first", "comment": "leak3"}
    )
    vote_for(study, "aaaaaaaa", name="leak4")
    route = f"{V1}/studies/{study.pk}/{rows}"

    plain, hidden = streamed(api.get(route)), streamed(api.get(f"{route}?pseudonymous=true"))

    assert b"leak" in plain
    assert b"leak" not in hidden
    assert len(plain.splitlines()) == len(hidden.splitlines())
    assert api.get(f"{route}?pseudonymous=ture").status_code == 400


def test_the_people_export_matches_its_list(study, api):
    vote_for(study, "aaaaaaaa", name="=Sum")

    (row,) = csv_rows(streamed(api.get(f"{V1}/studies/{study.pk}/people.csv")))
    (person,) = api.get(f"{V1}/studies/{study.pk}/people/").json()["results"]

    assert (row["annotator_name"], row["finished"], row["flags"]) == ("'=Sum", "True", "rushing")
    assert row.keys() == person.keys()
    assert person["votes"] == 8
