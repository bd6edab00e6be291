import pickle

import pytest

import samr_platform as samr
from tests.support.samples import DEMO_FILE
from tests.support.steps import command

HOSTILE = "<script>alert(1)</script> \x1b[2J"


@pytest.fixture(scope="module")
def ranked():
    return samr.rank(DEMO_FILE, ["chi2", "tfidf"])


def test_a_table_has_rows_columns_and_parts(ranked):
    firsts = ranked.where(scheme="tfidf", rank=1)

    assert len(ranked) == len(list(ranked)) == 340
    assert isinstance(ranked[0], samr.RankedReview)
    assert ranked[-1] == list(ranked)[-1]
    assert ranked[:3]["rank"] == [1, 2, 3]
    assert len(firsts) == len(set(firsts["venue_id"])) == 10
    assert pickle.loads(pickle.dumps(ranked)) == ranked
    with pytest.raises(KeyError, match="No column 'rnak'"):
        ranked.where(rnak=1)


@pytest.mark.parametrize("size", [0, 200])
def test_frames_hold_the_same_values(ranked, size):
    table = ranked[:size]
    pandas, polars = table.to_pandas(), table.to_polars()

    assert list(pandas.columns) == polars.columns == list(ranked.columns)
    assert polars.to_dicts() == table.to_dicts()
    assert pandas["rank"].tolist() == table["rank"]


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl"])
def test_saving_writes_what_the_command_does(tmp_path, name):
    reviews = tmp_path / "reviews.csv"
    reviews.write_text("text,stars\n=Cold soup,4.5\nFlat beer,\nWarm tea,3\n")
    ranked = samr.rank(reviews, "random")

    ranked.save(tmp_path / name)
    command("rank", reviews, "--scheme=random", f"--output={tmp_path}/other-{name}")

    assert (tmp_path / name).read_bytes() == (tmp_path / f"other-{name}").read_bytes()
    assert ranked.to_pandas()["stars"].mean() == 3.75
    with pytest.raises(samr.InputError, match=r"Cannot write \.xlsx"):
        ranked.save(tmp_path / "out.xlsx")


def test_users_text_stays_text_wherever_it_is_shown():
    votes = [{"annotator": HOSTILE + name, "pair": 1, "choice": HOSTILE} for name in "ab"]
    agreement = samr.agreement(votes)
    ranked = samr.rank({"text": [HOSTILE, "Soup"]}, "random", venue_name=HOSTILE)

    for result in (ranked, agreement, agreement.tables["by_annotator"]):
        assert "&lt;script&gt;alert(1)" in result._repr_html_()
        assert "<script" not in result._repr_html_()
        assert "\x1b" not in repr(result)


def test_a_long_table_shows_its_head_size_and_notes(ranked):
    shown = repr(ranked).splitlines()

    assert len(shown) == 1 + 10 + 1 + 1 + len(ranked.notes)
    assert shown[12].startswith("340 rows of 16 columns. Blank in the rows shown: reasons")
    assert shown[-1].startswith("Ranked 170 reviews of 10 venues by tfidf.")
