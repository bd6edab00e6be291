import csv
import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from modeling.errors import InputError
from modeling.reading import files, table
from modeling.reading.reviews import Review, Venue, read_reviews, venues_of
from modeling.reading.votes import read_votes
from modeling.writing import WRITERS
from tests.samples import csv_bytes, csv_rows

REVIEWS = [
    Review('The crème brûlée was "fine";\nthe café wasn’t.', "007", "v1", "Café Noël", "Bar", "u1"),
    Review("NA", "123456789012345678901", "v1", "Café Noël", "Bar"),
    Review("Slow service, but a lovely terrace and good jalapeño fries", "c", "v2", "Deli"),
]
CLEAN = csv_bytes(REVIEWS)
SAVED_FORMS = {
    "clean": CLEAN,
    "gzip": gzip.compress(CLEAN),
    "byte order mark": csv_bytes(REVIEWS, encoding="utf-8-sig"),
    "utf-16 with tabs": csv_bytes(REVIEWS, encoding="utf-16", delimiter="\t"),
    "windows with semicolons": csv_bytes(REVIEWS, encoding="cp1252", delimiter=";"),
    "title rows": b"Reviews, exported in May\r\n\r\n" + CLEAN,
    "separator hint": b"sep=;\r\n" + csv_bytes(REVIEWS, delimiter=";"),
    "blank rows": CLEAN + b",,,,,,,\r\n\r\n",
    "typed header": csv_bytes(
        REVIEWS, [f" {n.replace('_', ' ').title()} " for n in Review._fields]
    ),
    "spaces after commas": csv_bytes(REVIEWS, quoting=csv.QUOTE_ALL).replace(b'","', b'", "'),
    "two files joined": csv_bytes(REVIEWS[:1]) + csv_bytes(REVIEWS[1:]),
    "two files with marks joined": b"".join(
        csv_bytes(part, encoding="utf-8-sig") for part in (REVIEWS[:1], REVIEWS[1:])
    ),
    "json lines": "".join(WRITERS["jsonl"](Review._fields, REVIEWS)).encode(),
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_a_file_as_people_save_it_reads_like_a_clean_one(form):
    parsed = read_reviews(SAVED_FORMS[form])

    assert (parsed.reviews, parsed.notes) == (REVIEWS, [])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"text\n \n", "no review with text"),
        (b"id;comment\n1;hello\n", "No 'text' column. Columns found: id, comment"),
        (b"review,kind\ngood,1\nnice,Text\nlast,4\n", "No 'text' column. Columns found: review"),
        (CLEAN + b"caf\xe9,x,v\n", "Line 6 is not valid UTF-8"),
        (CLEAN + "é".encode()[:1], "Line 6 is not valid UTF-8"),
        (csv_bytes(REVIEWS, encoding="utf-16")[:-1], "not valid UTF-16"),
        (b"text,Text\na,b\n", "'text' twice"),
        (b"venue_id,text\nv,fine\nv,good, but slow\n", "Line 3 has 3 cells"),
        (b'venue_id,text\nv,fine\nv,"never closed\nv,lost\n', "Line 3 .* quote"),
        (b'review_id,text\n1,"a\nb"\n1,other\n', "Line 4 reuses the review_id '1'"),
        (b"text\n" + b"word " * 10_001, "Line 2: 'text' is longer than the limit of 50,000"),
        (b"text\n" + b"word " * 100_000, "Line 2.*limit"),
        (b"PK\x03\x04" + bytes(range(256)), "not a text file"),
        (gzip.compress(CLEAN)[:-20], "gzip file is damaged"),
        (b'{"text": "a"}\n[1]\n', "Line 2 is not a JSON object"),
        (b'{"text": "\\ud800"}\n', "must be plain text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(content, message):
    with pytest.raises(InputError, match=message):
        read_reviews(content)


def test_limits_hold_on_unpacked_size_and_rows(monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 1000)
    monkeypatch.setattr(table, "MAX_ROWS", 3)

    assert len(read_reviews(b"text\n" + b"hi\n" * 3).reviews) == 3
    with pytest.raises(InputError, match="larger than the limit"):
        read_reviews(gzip.compress(b"text\n" + b"hi\n" * 1000))
    with pytest.raises(InputError, match="limit of 3 rows"):
        read_reviews(b"text\n" + b"hi\n" * 4)


def test_text_alone_is_one_venue_with_ids_that_do_not_depend_on_order():
    parsed, reordered = map(read_reviews, [b"text\nsoup\ntea\ntea\n", b"text\ntea\nsoup\ntea\n"])

    assert len({review.review_id for review in parsed.reviews}) == 3
    assert sorted(parsed.reviews) == sorted(reordered.reviews)
    assert "one venue" in parsed.notes[0]


def test_skipped_rows_are_counted():
    parsed = read_reviews(b"review_id,venue_id,text\n1,v,soup\n1,v,soup\n2,v, \n3,,tea\n")

    assert [review.venue_id for review in parsed.reviews] == ["v", "(no venue)"]
    assert parsed.notes == [
        "Put 1 review with no venue under '(no venue)'.",
        "Skipped 1 row without text.",
        "Skipped 1 exact duplicate of an earlier row.",
    ]


def test_branches_stay_apart_and_a_blank_id_follows_its_name():
    rows = [("1", "Deli", "", "a"), ("2", "Deli", "", "b"), ("3", "Inn", "", "c")]
    content = csv_bytes([*rows, ("", "Inn", "Hotel", "d")], [*Review._fields[2:5], "text"])

    assert venues_of(read_reviews(content).reviews) == [
        Venue("1", "Deli", ""),
        Venue("2", "Deli", ""),
        Venue("3", "Inn", "Hotel"),
    ]


@pytest.mark.parametrize("format", WRITERS)
@given(text=st.text("=+-@'\" \t\r\n,;aé🙂\u2028", min_size=1).filter(str.strip))
def test_any_text_comes_back_from_an_export_unchanged(format, text):
    content = "".join(WRITERS[format](["review_id", "text"], [("-1", text)])).encode()

    (review,) = read_reviews(content).reviews

    assert (review.review_id, review.text) == ("-1", text)


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1", "\r=1"])
def test_csv_guards_formulas_and_leaves_numbers_alone(text):
    content = "".join(WRITERS["csv"](["text", "score"], [(text, -1.5)])).encode()

    assert csv_rows(content) == [{"text": f"'{text}", "score": "-1.5"}]


def test_votes_leave_out_excluded_rows_and_know_schemes_that_got_none():
    parsed = read_votes(
        b"annotator,pair,choice,left,right,excluded\n"
        b"1,1,a,a,b,\n1,1,a,a,b,\n1,2,Undecided,b,a,false\n2,1,b,a,b,TRUE\n"
    )

    assert parsed.votes.schemes == ["a", "b"]
    assert parsed.votes.choice.tolist() == [0, -1, 1]
    assert parsed.votes.excluded.tolist() == [False, False, True]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"annotator,choice\n1,a\n", "No 'pair' column"),
        (b"annotator,pair,choice\n1,1,\n", "Line 2 has no choice"),
        (b"annotator,pair,choice\n1,1,a\n1,1,b\n", "Line 3: annotator '1' already voted"),
        (b"annotator,pair,choice,left,right\n1,1,c,a,b\n", "'c' is not 'a', 'b'"),
        (b"annotator,pair,choice,simulated\n1,1,a,true\n2,1,a,false\n", "mixes simulated"),
    ],
)
def test_bad_votes_are_refused_with_their_cause(content, message):
    with pytest.raises(InputError, match=message):
        read_votes(content)
