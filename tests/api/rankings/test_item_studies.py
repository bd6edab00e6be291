import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.models import ItemRun, Study, Text
from annotation.services.datasets.datasets import delete_dataset, import_dataset
from annotation.services.datasets.menus import set_menu
from annotation.services.rankings.learning import vote_supply
from annotation.services.studies.studies import set_study_status
from annotation.services.studies.voting import join_study, next_ballot
from tests.support.samples import csv_bytes, csv_rows
from tests.support.steps import answer_all, streamed, work

SAID = {
    "The naan was delicious.": 4,
    "The curry was terrible.": 3,
    "The biryani was wonderful.": 2,
    "The samosa was awful.": 1,
}
MINE = {"naan": 1, "Curry": 2, "BIRYANI": 3, "Lassi": 4, "Pizza": 5}  # by mentions, backwards


@pytest.fixture
def diner(db):
    texts = [[f"{text} Visit {n}."] for text, count in SAID.items() for n in range(count)]
    dataset = import_dataset(file_name="diner.csv", content=csv_bytes(texts, ["text"]))
    set_menu(dataset.venues.get(), ["Naan", "Curry", "Biryani", "Samosa", "Lassi"])
    return dataset


def upload(api, dataset, scores=MINE, name="mine"):
    file = SimpleUploadedFile("mine.csv", csv_bytes(scores.items(), ["item", "score"]))
    return api.post("/api/v1/outside-scores/", {"dataset": dataset.pk, "name": name, "file": file})


def ranked(api, dataset, *schemes):
    upload(api, dataset)
    api.post(
        "/api/v1/item-runs/", {"dataset": dataset.pk, "schemes": ["frequency", "mine", *schemes]}
    )
    work()
    return ItemRun.visible().get()


def drafted(api, run, **fields):
    fields = {"item_run": run.pk, "schemes": ["frequency", "mine"], "min_reviews": 5} | fields
    assert api.post("/api/v1/studies/", fields, format="json").status_code == 201
    work()
    return Study.visible().first()


def test_uploaded_item_scores_rank_the_items_that_they_name(api, admin, diner):
    run = ranked(api, diner)

    rows = csv_rows(streamed(api.get(f"/api/v1/item-runs/{run.pk}/items.csv?scheme=mine")))

    [scores] = api.get("/api/v1/outside-scores/").json()["results"]
    assert (scores["kind"], scores["matched_count"], scores["unmatched_count"]) == ("items", 4, 1)
    assert [(row["item"], row["rank"], row["mentions"]) for row in rows] == [
        *[("Biryani", "1", "2"), ("Curry", "2", "3"), ("Naan", "3", "4")],
        *[("Lassi", "", "0"), ("Samosa", "", "1")],
    ]
    assert api.post("/api/v1/runs/", {"dataset": diner.pk, "schemes": ["mine"]}).status_code == 400
    assert api.delete(f"/api/v1/outside-scores/{scores['id']}/").status_code == 204
    page = admin.get(f"/item-runs/{run.pk}/venues/{diner.venues.get().pk}/?scheme=mine")
    assert "Not mentioned or not scored" in page.text


@pytest.mark.parametrize(
    ("scores", "name", "message"),
    [(MINE, "opinion", "is taken"), ({"Pizza": 1, "Naan": 2}, "mine", "would rank nothing")],
)
def test_item_scores_that_could_not_be_used_are_refused(api, diner, scores, name, message):
    assert message in upload(api, diner, scores, name).json()["detail"]


@pytest.mark.parametrize("pairing", ["top", "opposed"])
def test_an_item_study_sets_each_schemes_dish_against_the_others_with_quotes(api, diner, pairing):
    study = drafted(api, ranked(api, diner), pairing=pairing)

    [pair] = csv_rows(streamed(api.get(f"/api/v1/studies/{study.pk}/pairs.csv")))

    assert (pair["text_a"], pair["text_b"], pair["spearman"]) == ("Naan", "Biryani", "-1.0")
    about_naan, about_biryani = pair["context"].split("\n\n")
    assert about_biryani.startswith("Biryani:\n“The biryani was wonderful.")
    assert about_naan.startswith("Naan:\n“The naan was delicious.")


def test_an_item_study_is_voted_on_and_goes_only_with_its_dataset(api, admin, diner):
    run = ranked(api, diner, "opinion")
    form = {"schemes": ["frequency", "mine"], "pairing": "top", "sampling": "random", "venues": 1}
    form |= {"pairs_per_venue": 1, "min_reviews": 5, "panel_size": 6}
    admin.post(f"/item-runs/{run.pk}/new-study/", form)
    work()
    study = Study.visible().get()
    set_study_status(study, Study.Status.OPEN)
    person = join_study(study)

    page = admin.get(person.path).text
    answer_all(person)

    assert all(words in page for words in ("First dish", "The naan was delicious", "recommend"))
    assert not any(name in page for name in ("requency", "mine"))
    assert "Frequency" in admin.get(f"/studies/{study.pk}/results/").text
    assert vote_supply() == []
    for path in (f"item-runs/{run.pk}", f"outside-scores/{diner.outside_scores.get().pk}"):
        assert "rests on it" in api.delete(f"/api/v1/{path}/").json()["detail"]
    delete_dataset(diner)
    assert (Study.objects.count(), Text.objects.count()) == (0, 0)


def test_an_item_study_with_no_pair_fails_with_the_reason(api, diner):
    study = drafted(api, ranked(api, diner), min_reviews=50)

    assert study.state == "failed"
    assert "0 venues with 50 reviews or more" in study.job.message


def test_quotes_come_in_the_order_of_the_sides(api, diner):
    study = drafted(api, ranked(api, diner))
    set_study_status(study, Study.Status.OPEN)

    ballots = [next_ballot(join_study(study)) for _ in range(2)]

    assert {ballot.first for ballot in ballots} == {"Naan", "Biryani"}
    for ballot in ballots:
        parts = [part.partition(":")[0] for part in ballot.context.split("\n\n")]
        assert parts == [ballot.first, ballot.second]


def test_the_voting_page_puts_each_dishs_quotes_on_its_card(api, client, diner):
    study = drafted(api, ranked(api, diner))
    set_study_status(study, Study.Status.OPEN)

    for _ in range(2):
        cards = client.get(join_study(study).path).text.split("<section")[1:]

        on_naan = [(">Naan<" in card, "naan was delicious" in card) for card in cards]
        assert sorted(on_naan) == [(False, False), (True, True)]
