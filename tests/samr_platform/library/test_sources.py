import io
from datetime import date, datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import samr_platform as samr
from tests.support.samples import csv_bytes

FILE = """\
review_id,venue_id,category,user_id,text,stars,date
9007199254740993,1,Café,7,"Cold soup, again",4.1,2024-01-05
2,1,Café,,=1+1 is the bill,,
3,20,,8,,5,2024-02-01
4,20,,9,"Two
lines 🙂",3,2024-03-09
"""


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "reviews.csv").write_text(FILE)
    return path


def typed_pandas(path):
    kinds = {"category": "category", "venue_id": "category", "stars": "float32"}
    return pd.read_csv(path, dtype=kinds, parse_dates=["date"])


def typed_polars(path):
    kinds = {"category": pl.Categorical, "stars": pl.Float32, "date": pl.Datetime}
    return pl.read_csv(path, try_parse_dates=True).cast(kinds)


FORMS = {
    "pandas": pd.read_csv,
    "pandas with types": typed_pandas,
    "pandas with NA": lambda path: typed_pandas(path).convert_dtypes(),
    "pandas with an index": lambda path: pd.read_csv(path).set_index(["review_id", "venue_id"]),
    "pandas' records": lambda path: pd.read_csv(path, parse_dates=["date"]).to_dict("records"),
    "polars": pl.read_csv,
    "polars with types": typed_polars,
    "lazy polars": pl.scan_csv,
    "dicts": lambda path: pl.read_csv(path, try_parse_dates=True).to_dicts(),
    "a generator": lambda path: pl.read_csv(path).iter_rows(named=True),
    "columns": lambda path: {name: one.to_numpy() for name, one in typed_pandas(path).items()},
    "a table": samr.read_reviews,
    "text": lambda path: io.StringIO(FILE),
    "bytes": lambda path: path.read_bytes(),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_the_data_reads_as_its_file_does(file, form):
    reviews = samr.read_reviews(FORMS[form](file))

    assert reviews == samr.read_reviews(file)
    assert list(reviews)[:2] == [
        ("Cold soup, again", "9007199254740993", "1", "", "Café", "7", 4.1, "2024-01-05", ""),
        ("=1+1 is the bill", "2", "1", "", "Café", "", None, None, ""),
    ]


def test_ids_that_are_derived_are_those_of_the_file(file):
    frame = pd.read_csv(file, parse_dates=["date"]).drop(columns="review_id")
    lines = [
        line.partition(",")[2] or line for line in FILE.replace("\nlines", "\n,lines").splitlines()
    ]

    assert samr.read_reviews(frame) == samr.read_reviews("\n".join(lines).encode())


@settings(max_examples=15)
@given(st.lists(st.text("ab,\"'=\n é{", min_size=1, max_size=6).map("soup {}".format), min_size=1))
def test_any_text_arrives_as_it_is(texts):
    rows = [{"review_id": number, "text": text} for number, text in enumerate(texts)]

    from_file = samr.read_reviews(csv_bytes(enumerate(texts), ["review_id", "text"]))
    assert samr.read_reviews(rows)["text"] == from_file["text"] == texts


def test_nested_records_and_times_of_day_are_read():
    days = datetime(2024, 1, 5, 23, 30), date(2024, 1, 6), np.datetime64("2024-01-07T10:00")
    place = {"venue_id": 5, "reviews": [{"text": "Cold soup", "date": day} for day in days]}

    reviews = samr.read_reviews([place])

    assert reviews == samr.read_reviews(place)
    assert reviews["venue_id"] == ["5"] * 3
    assert reviews["date"] == ["2024-01-05", "2024-01-06", "2024-01-07"]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ([], "no rows"),
        (pd.DataFrame({"text": []}), "no rows"),
        (["a.csv", "b.csv"], "Row 1 is of type str"),
        (None, "from type NoneType"),
        ({"text": ["soup"], "stars": [1, 2]}, "not all of one length"),
        (pd.DataFrame([["a", "b"]], columns=["text", "text"]), "same name"),
        ("", "is blank"),
        ("absent.csv", "Cannot read absent.csv"),
        ([{"n": 1}, {"n": 2}], r'Answer with columns=\{"text": COLUMN\}'),
    ],
)
def test_what_holds_no_reviews_is_refused_with_the_cause(source, message):
    with pytest.raises(samr.InputError, match=message):
        samr.read_reviews(source)


def test_columns_can_be_named_and_rejected_rows_saved(tmp_path):
    frame = pd.DataFrame([("Inn", "Cold soup"), ("Inn", None), ("Bar", "Flat beer")])

    reviews = samr.read_reviews(
        frame, columns={"venue_name": 0, "text": 1}, rejects=tmp_path / "out.csv"
    )

    assert reviews["venue_name"] == ["Inn", "Bar"]
    assert "Skipped 1 row without text." in reviews.notes
    assert ",2,without text" in (tmp_path / "out.csv").read_text()
