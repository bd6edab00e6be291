import json
import os
import runpy
import shutil
import subprocess
import sys
from collections import Counter

import pandas as pd
import pytest

import samr_platform as samr
from tests.support.samples import DEMO_FILE, ROOT, csv_rows, python_blocks
from tests.support.scripted_reader import ScriptedReader
from tests.support.steps import command

VOTES = ROOT / "examples" / "simulated_votes.csv"


def longest(reviews):
    return [len(review.text) for review in reviews]


def test_importing_is_cheap_and_no_function_or_file_command_loads_django(tmp_path):
    code = f"""
import sys, samr_platform as samr
assert "numpy" not in sys.modules and not hasattr(samr, "nothing")
[getattr(samr, name) for name in dir(samr)]
from samr_platform.cli import main
sys.argv = ["samr", "rank", {str(DEMO_FILE)!r}, "--scheme=chi2", "--output=out.csv"]
main()
print(len(samr.rank([dict(text="Soup"), dict(text="Tea")], "random")), *sys.modules)
"""
    environment = os.environ | {"PYTHONPATH": str(ROOT), "SAMR_HOME": str(tmp_path / "home")}
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=environment)

    count, *loaded = printed.decode().split()
    assert count == "2"
    assert not {"django", "celery", "pandas", "polars", "narwhals", "numba"} & set(loaded)
    assert [path.name for path in tmp_path.iterdir()] == ["out.csv"]


@pytest.mark.parametrize(
    "function",
    [
        longest,
        lambda reviews: (len(text) * 1e-15 for text in reviews["text"]),
        lambda reviews: {one.review_id: len(one.text) for one in reviews},
        lambda reviews: reviews.to_pandas().text.str.len().sort_values(),
        lambda reviews: reviews.to_pandas().set_index("review_id").text.str.len(),
        lambda reviews: reviews.to_polars()["text"].str.len_chars(),
    ],
)
def test_a_function_ranks_as_a_file_of_its_scores_does(function):
    scores = {one.review_id: len(one.text) for one in samr.read_reviews(DEMO_FILE)}

    ranked = samr.rank(DEMO_FILE, {"mine": function})

    expected = samr.rank(DEMO_FILE, "mine", scores={"mine": pd.Series(scores)})
    assert ranked["review_id"] == expected["review_id"]
    assert len(ranked[0].text) > len(ranked[5].text)


@pytest.mark.parametrize(
    "scores_of",
    [
        lambda frame: frame.mine,
        lambda frame: list(frame.mine),
        lambda frame: dict(zip(frame.review_id, frame.mine, strict=True)),
        lambda frame: frame.set_index("review_id").mine,
    ],
)
def test_scores_from_the_users_own_frame_go_to_their_reviews(scores_of):
    texts = ["Soup", "Tea", "Cake", "Bread", "Fish"]
    frame = pd.DataFrame({"review_id": [3, 0, 4, 1, 2], "text": texts, "mine": [5, 4, 3, 2, 1]})

    assert samr.rank(frame, lambda reviews: scores_of(frame))["text"] == texts


def test_pairs_can_set_a_function_against_a_scheme():
    pairs = samr.pairs(DEMO_FILE, [longest, "tfidf"], venues=2)

    assert len(pairs) == 6
    assert all(one.scheme_a == "longest" and len(one.text_a) > len(one.text_b) for one in pairs)


def test_evaluate_refits_a_function_on_each_dataset_as_an_outside_ranker_would():
    seen = []

    def strangers(reviews):
        seen.append({(one.text, one.venue_id) for one in reviews})
        return rare_words(reviews)

    def rare_words(reviews):
        uses = Counter((one.venue_id, word) for one in reviews for word in one.text.split())
        return [-sum(uses[one.venue_id, word] for word in one.text.split()) for one in reviews]

    mixed, outside = samr.mixed_datasets(DEMO_FILE, datasets=2, seed=3), {}
    for dataset in (mixed.where(dataset=number) for number in (1, 2)):
        outside |= zip(dataset["review_id"], rare_words(dataset), strict=True)
    found = samr.evaluate(DEMO_FILE, strangers, datasets=2, seed=3, mixed_scores={"out": outside})

    assert len(seen) == 2
    assert seen[0] != seen[1]
    assert found.schemes["strangers"]["map"].values == found.schemes["out"]["map"].values
    assert not any("fixed before" in note for note in found.notes)
    assert found.tables["comparisons"]["difference"] == [0, 0, 0]
    assert len(found.pseudo_venue(2, 1)) == 20


def test_evaluate_takes_grades_and_its_tables_go_to_latex(tmp_path, capfd):
    grades = {one.review_id: int(len(one.text) > 70) for one in samr.read_reviews(DEMO_FILE)}
    pd.DataFrame(grades.items(), columns=["review_id", "grade"]).to_csv(tmp_path / "grades.csv")

    found = samr.evaluate(DEMO_FILE, schemes=[longest, "tfidf"], grades=grades)
    found.tables["summary"].save(tmp_path / "summary.tex")
    options = f"--grades={tmp_path}/grades.csv", "--scheme=tfidf", f"--save-report={tmp_path}/a/b"
    command("evaluate", DEMO_FILE, *options, "--table=venues")

    assert found.schemes["longest"]["ndcg5"].mean == 1
    assert r"longest & \textbf{1.000" in (tmp_path / "summary.tex").read_text()
    assert capfd.readouterr().out.startswith("Results by venue.")
    saved = json.loads((tmp_path / "a" / "b" / "report.json").read_text())
    assert saved["schemes"]["tfidf"]["ndcg5"]["mean"] == found.schemes["tfidf"]["ndcg5"].mean


def test_the_command_takes_scores_for_the_datasets_that_it_exported(tmp_path, capfd):
    mixed, scores = tmp_path / "mixed.csv", tmp_path / "scores.csv"
    command("evaluate", DEMO_FILE, "--datasets=2", f"--export-mixed={mixed}")
    frame = pd.read_csv(mixed)
    frame.assign(score=frame.text.str.len()).to_csv(scores)

    options = "--datasets=2", "--scheme=tfidf", f"--mixed-scores=longest={scores}", "--json"
    command("evaluate", DEMO_FILE, *options)

    printed = json.loads(capfd.readouterr().out)["schemes"]["longest"]["map"]
    assert (
        printed["mean"]
        == samr.evaluate(DEMO_FILE, longest, datasets=2).schemes["longest"]["map"].mean
    )


def test_items_take_a_menu_as_a_dict_and_a_function_or_scores_as_a_scheme(monkeypatch):
    monkeypatch.setattr("samr_platform.library.dishes.Reader", lambda: ScriptedReader("pie", "tea"))
    reviews = {"venue_id": ["v"] * 3, "stars": [1, 2, 5]}
    reviews["text"] = ["The pie was awful.", "Our pie is awful.", "The tea was great."]
    menu = {"v": ["Pie", "Tea", "Soup"]}

    def stars(mentions):
        return mentions.to_pandas().groupby("item").stars.mean()

    items = samr.items(reviews, [stars, "frequency"], menu=menu)
    opinions = samr.opinions(reviews, menu=menu["v"])

    own = [(one.item, one.score) for one in items.where(scheme="stars")]
    assert own == [("Tea", 5), ("Pie", 1.5), ("Soup", None)]
    assert items.where(scheme="frequency", rank=1)["item"] == ["Pie"]
    scores = {"mine": {"item": ["tea", "pie"], "score": [1, 2]}}
    assert samr.items(reviews, "mine", menu=menu, scores=scores)["item"][:2] == ["Pie", "Tea"]
    assert items.menu["item"] == ["Pie", "Soup", "Tea"]
    assert opinions["item"] == ["Pie", "Pie", "Tea"]
    assert opinions["polarity"] == ["negative", "negative", "positive"]
    with pytest.raises(samr.InputError, match="gave 'Tea' no score"):
        samr.items(reviews, lambda mentions: {"Pie": 1}, menu=menu)


def test_changes_of_a_frame_are_the_commands(tmp_path, capfd):
    frame = pd.DataFrame(
        {"venue_id": "inn", "text": ["Lovely soup.", "A cockroach was in my soup."]}
    )
    frame["date"] = pd.to_datetime(["2024-01-05 00:00", "2024-03-02 19:30"])
    frame.to_csv(tmp_path / "reviews.csv", index=False)

    found = samr.changes(frame, since=pd.Timestamp("2024-03-01"))
    command("changes", tmp_path / "reviews.csv", "--since=2024-03-01")

    assert [(one.kind, one.quotes) for one in found] == [("incident", frame.text[1])]
    assert [row["summary"] for row in csv_rows(capfd.readouterr().out.encode())] == found["summary"]
    assert not samr.changes(frame, "2024-01-01", "2024-02-01")


def test_agreement_of_a_frame_is_the_commands_and_says_that_votes_are_simulated(capfd):
    found = samr.agreement(pd.read_csv(VOTES))
    command("agreement", VOTES, "--json")

    assert found.to_dict() == json.loads(capfd.readouterr().out)
    assert found.tables["shares"]["scheme"] == found.to_dict()["schemes"]
    assert found.vote_count == 36
    assert "simulated" in found.tables["shares"].to_latex()
    assert set(found.tables["shares"]["simulated"]) == {True}


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"scheme": "lda"}, samr.InputError, "no scheme 'lda'"),
        ({"topcis": 3}, TypeError, "Did you mean 'topics'"),
        ({"topics": "3"}, samr.InputError, "topics must be a whole number"),
        ({"rating_scale": 7}, samr.InputError, "rating_scale is one of"),
        ({"scheme": len}, samr.InputError, "all the reviews at once"),
        ({"scheme": lambda text: len(text.split())}, samr.InputError, "all the reviews at once"),
        ({"scheme": lambda one: len(one.text)}, samr.InputError, "all the reviews at once"),
        ({"scheme": lambda _: [1, 2]}, samr.InputError, "and returned 2"),
        ({"scheme": lambda reviews: reviews["text"]}, samr.InputError, "could not convert"),
        ({"scheme": lambda _: {"x": 1}}, samr.InputError, "'x' is none of them"),
        ({"scheme": {"chi2": longest}}, samr.InputError, "'chi2' is taken"),
        ({"scheme": 5}, samr.InputError, "a name or a function"),
        ({"scheme": lambda _: 1 / 0}, ZeroDivisionError, "division"),
    ],
)
def test_a_mistake_is_named(options, error, message):
    with pytest.raises(error, match=message):
        samr.rank(DEMO_FILE, **options)


def test_the_guide_runs_as_it_is_written(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("samr_platform.library.dishes.Reader", lambda: ScriptedReader("coffee"))
    shutil.copy(DEMO_FILE, "reviews.csv")
    shutil.copy(VOTES, "votes.csv")

    *local, _with_a_server = python_blocks("python.md")
    exec("\n".join(local), {})

    assert len(csv_rows((tmp_path / "ranked.csv").read_bytes())) == 170
    assert "longest" in (tmp_path / "summary.tex").read_text()
    assert float(capsys.readouterr().out.split()[-1]) == samr.agreement(VOTES).mean_bangdiwala_b


def test_the_example_goes_from_files_to_both_papers_tables(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["paper_tables.py", str(tmp_path)])

    runpy.run_path(str(ROOT / "examples" / "paper_tables.py"), run_name="__main__")

    def rows(name):
        return csv_rows((tmp_path / name).read_bytes())

    compared = {(row["first"], row["second"]) for row in rows("pseudo-venues/comparisons.csv")}
    assert {("samr-vt", "chi2"), ("chi2", "samr-vt")} & compared
    assert "rare_here" in {row["scheme"] for row in rows("pseudo-venues/summary.csv")}
    assert sum(int(row["reviews"]) for row in rows("invented-topics.csv")) == 170
    assert len(rows("votes/between_annotators.csv")) == 3
    assert len({row["venue_id"] for row in rows("items/venues.csv")}) == 4
    for table in ("pseudo-venues/summary", "pseudo-venues/pseudo-venue-1-1", "items/statistics"):
        assert "invented" in (tmp_path / f"{table}.tex").read_text()
    assert "These votes are simulated." in capsys.readouterr().out
