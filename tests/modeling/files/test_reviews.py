import csv
import gzip
import io
import json
import tarfile
import zipfile
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from modeling.common.errors import InputError
from modeling.files import archives, isolation, json_text, sheets
from modeling.files.accounts import skipped_rows
from modeling.files.items import read_menus
from modeling.files.numbers import read_scores
from modeling.files.options import ReadOptions
from modeling.files.reviews import Review, Venue, read_reviews, venues_of
from modeling.files.writing import FORMATS
from modeling.stats.vote_files import read_votes
from tests.support.exports import ods_bytes, parquet_bytes, xls_bytes, xlsx_bytes, zip_bytes
from tests.support.samples import csv_bytes, csv_rows

REVIEWS = [
    Review('The crème brûlée was "fine";\nthe café wasn’t.', "007", "v1", "Café Noël", "Bar", "u1"),
    Review("NA", "123456789012345678901", "v1", "Café Noël", "Bar"),
    Review("Slow service, but a lovely terrace and good jalapeño fries", "c", "v2", "Deli"),
]
CLEAN = csv_bytes(REVIEWS)
RECORDS = [review._asdict() for review in REVIEWS]


def tgz_bytes(name, content):
    buffer, member = io.BytesIO(), tarfile.TarInfo(name)
    member.size = len(content)
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


SAVED_FORMS = {
    "clean": CLEAN,
    "gzip": gzip.compress(CLEAN),
    "byte order mark": csv_bytes(REVIEWS, encoding="utf-8-sig"),
    "utf-16 with tabs": csv_bytes(REVIEWS, encoding="utf-16", delimiter="\t"),
    "semicolons": csv_bytes(REVIEWS, delimiter=";"),
    "old mac line ends": csv_bytes(REVIEWS, lineterminator="\r", quoting=csv.QUOTE_ALL),
    "a title that is a field's name": b"Reviews\r\n" + CLEAN,
    "json list": json.dumps(RECORDS, indent=2).encode(),
    "json in utf-16": json.dumps({"reviews": RECORDS}, ensure_ascii=False).encode("utf-16"),
    "json by column": json.dumps(
        {name: dict(enumerate(row[name] for row in RECORDS)) for name in Review._fields}
    ).encode(),
    "json as a grid": json.dumps({"columns": Review._fields, "data": REVIEWS}).encode(),
    "json by key": json.dumps(dict(enumerate(RECORDS))).encode(),
    "json rows": json.dumps([Review._fields, *REVIEWS]).encode(),
    "json lines with a mark and old line ends": (
        "\ufeff" + "\r".join(map(json.dumps, RECORDS))
    ).encode(),
    "json pages": json.dumps([RECORDS[:1], RECORDS[1:]]).encode(),
    "workbook": xlsx_bytes({"Data": [[], ["Our reviews"], Review._fields, *REVIEWS]}),
    "old workbook": xls_bytes([Review._fields, *REVIEWS]),
    "open document": ods_bytes([Review._fields, *REVIEWS]),
    "bars": csv_bytes(REVIEWS, delimiter="|"),
    "parquet": parquet_bytes(RECORDS),
    "tgz": tgz_bytes("./export/reviews.csv", CLEAN),
    "zip of pages": zip_bytes(
        {
            "a/1.csv": csv_bytes(REVIEWS[:2]),
            "a/2.csv.gz": gzip.compress(csv_bytes(REVIEWS[2:])),
            "__MACOSX/a/._1.csv": bytes(range(256)),
            "photo.jpg": bytes(range(256)),
        }
    ),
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
    "json lines": "".join(FORMATS["jsonl"].chunks(Review._fields, REVIEWS)).encode(),
}


@pytest.fixture
def in_this_process(monkeypatch):
    """A child process would not see a lowered limit."""
    monkeypatch.setattr(isolation, "format_of", lambda file: "text")


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_a_file_as_people_save_it_reads_like_a_clean_one(form):
    parsed = read_reviews(SAVED_FORMS[form])

    assert (parsed.reviews, parsed.notes) == (REVIEWS, [])


def test_a_guessed_encoding_is_shown_with_words_to_check_it_by():
    parsed = read_reviews(csv_bytes(REVIEWS, encoding="cp1252", delimiter=";"))

    assert parsed.reviews == REVIEWS
    assert "read as Windows-1252, which gives 'crème', 'brûlée'" in parsed.notes[0]


WRITTEN_IN = {
    "cp1252": "Très bon café, it’s “great” – €5. „Grüße“, süß… NÃO É BOM",
    "cp1250": "Příliš žluťoučký kůň, výborné jídlo",
    "cp1251": "Очень вкусно, рекомендую всем. Персонал вежливый",
    "cp1255": "אוכל מצוין ושירות טוב",
    "shift_jis": "とても美味しかったです。また来ます。",
    "gbk": "非常好吃,服务很好,下次还来",
}


@pytest.mark.parametrize(("encoding", "text"), WRITTEN_IN.items())
def test_a_stray_byte_in_utf8_is_a_question_but_an_old_encoding_is_not(encoding, text):
    file = "venue;text\n" + f"Deli;{text}\nDeli;Good food and quick service\n" * 2
    damaged = file.encode() + b"Deli;caf\xe9\n"

    assert read_reviews(file.encode(encoding)).reviews[0].text == text
    with pytest.raises(InputError, match="encoding is unclear"):
        read_reviews(damaged)
    with pytest.raises(InputError, match="Line 6 is not valid UTF-8"):
        read_reviews(damaged, ReadOptions(encoding="utf-8"))


def test_a_zip_that_cannot_be_unpacked_within_bounds_is_refused():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("a.csv", CLEAN)

    with pytest.raises(InputError, match="unusual compression"):
        read_reviews(buffer.getvalue())


@pytest.mark.usefixtures("in_this_process")
def test_a_large_packed_file_reads_alike_from_disk(monkeypatch):
    monkeypatch.setattr(archives, "_KEPT_IN_MEMORY", 10)

    assert read_reviews(gzip.compress(zip_bytes({"a.csv": CLEAN}))).reviews == REVIEWS


@pytest.mark.parametrize(("saved", "chosen"), [("mac-roman",) * 2, ("utf-8-sig", "utf-8")])
def test_the_encoding_can_be_chosen(saved, chosen):
    parsed = read_reviews(csv_bytes(REVIEWS, encoding=saved), ReadOptions(encoding=chosen))

    assert (parsed.reviews, parsed.notes) == (REVIEWS, [])


@pytest.mark.parametrize("encoding", ["klingon", "rot13", "zip", "a\0"])
def test_an_unknown_encoding_is_refused(encoding):
    with pytest.raises(InputError, match="no encoding"):
        ReadOptions(encoding=encoding)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"text\n \n", "no review with text"),
        (b"id;words\n1;hello\n", "No 'text' column.* Columns found: id, words"),
        (b"said,sort\ngood,1\nnice,Text\nlast,4\n", "No 'text' column.* Columns found: said"),
        (CLEAN + "é".encode()[:1], "Line 6 is not valid UTF-8"),
        (csv_bytes(REVIEWS, encoding="utf-16")[:-1], "not valid UTF-16"),
        (b"text,Text\na,b\n", "Both .* could be the text"),
        (b'venue_id,text\nv,fine\nv,"never closed\nv,lost\n', "Line 3 .* quote"),
        (b"text\n" + b"word " * 10_001, "Line 2 has a text longer than the limit of 50,000"),
        (b"text\n" + b"word " * 2**21, "line is longer than the limit"),
        (b"PK\x03\x04" + bytes(range(256)), "zip file is damaged"),
        (SAVED_FORMS["workbook"][:-100], "workbook is cut short"),
        (SAVED_FORMS["open document"][:-100], "workbook is cut short"),
        (b"%PDF-1.4\n1 0 obj\n<< /Type /Catalog >>\nendobj\n", "not a table"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not a table"),
        (b"PAR1" + bytes(99), "Parquet file cannot be read"),
        (b"\xd0\xcf\x11\xe0" + bytes(999), "workbook cannot be read"),
        (gzip.compress(CLEAN)[:-20], "gzip file is damaged"),
        (zip_bytes({"a.csv": CLEAN, "b.json": b'[{"text": "cut'}), "b.json: Line 1 is not valid"),
        (zip_bytes({"photo.jpg": b"x"}), "no rows"),
        (b'[{"text": "a"},\n{"text": "b"}', "cut short"),
        (b'{"a":' * 40 + b"1" + b"}" * 40, "nested deeper than the limit of 32"),
        (b'[{"a":' * 50_000, "nested deeper"),
        (gzip.compress(gzip.compress(gzip.compress(gzip.compress(CLEAN)))), "nested deeper"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(content, message):
    with pytest.raises(InputError, match=message):
        read_reviews(content)


@pytest.mark.usefixtures("in_this_process")
def test_limits_hold_on_unpacked_size_rows_and_records(monkeypatch):
    monkeypatch.setattr(sheets, "MAX_ROWS", 3)
    monkeypatch.setattr(json_text, "MAX_VALUE_LENGTH", 100)
    large = b"text\n" + b"hi" * 1000

    assert len(read_reviews(b"text\n" + b"hi\n" * 3).reviews) == 3
    with pytest.raises(InputError, match="limit of 3 rows"):
        read_reviews(zip_bytes(dict.fromkeys(["1.csv", "2.csv"], b"text\nhi\nhi\n")))
    for blank_rows in (b"text,venue\n" + b"\n" * 9, b'{"text": 1}\n' * 2 + b"\n" * 9):
        with pytest.raises(InputError, match="limit of 3 rows"):
            read_reviews(blank_rows)
    with pytest.raises(InputError, match="limit of 5,000 columns"):
        read_reviews(b"text" + b",x" * 5000)
    with pytest.raises(InputError, match="One JSON record is larger"):
        read_reviews(json.dumps([{"text": "hi" * 100}]).encode())
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 1000)
    for content in (gzip.compress(large), zip_bytes({"a.csv": large}), SAVED_FORMS["workbook"]):
        with pytest.raises(InputError, match="Unpacked, the file is larger"):
            read_reviews(content)


@given(window=st.integers(1, 300))
def test_json_reads_alike_wherever_its_pieces_end(window):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_text, "_WINDOW", window)

        assert read_reviews(SAVED_FORMS["json list"]).reviews == REVIEWS


def test_a_key_that_first_shows_late_in_a_file_is_read():
    rows = [{"text": f"soup {number}"} for number in range(6000)] + [{"text": "a", "stars": 2}]

    parsed = read_reviews("\n".join(map(json.dumps, rows)).encode())

    assert parsed.columns["stars"] == [""] * 6000 + ["2"]


def test_what_no_database_can_store_does_not_cost_the_review():
    parsed = read_reviews(b'{"text": "cut \\ud83d"}\n{"text": "padded\\u0000"}\n')

    assert parsed.columns["text"] == ["cut \ufffd", "padded"]


def test_a_lone_column_keeps_its_unquoted_commas():
    parsed = read_reviews(b'Review\ngood, but slow\n"a ""fine"" day"\nNone\n')

    assert parsed.columns["text"] == ["good, but slow", 'a "fine" day', "None"]


def test_a_file_with_no_header_keeps_its_first_review():
    content = b"The soup was cold and nobody came to ask us\nFine\n"

    assert read_reviews(content).columns["text"] == content.decode().splitlines()


def test_derived_ids_are_those_that_release_0_1_0_gave():
    content = b"Venue Name,text,stars,rating,id\nDeli,soup,5.0,1,x7\nDeli,soup,5.0,2,x8\n"
    tips = b'{"text": "soup", "business_id": "b1", "user_id": "u", "date": "2011-02-09"}'

    assert read_reviews(content).columns["review_id"] == ["re4ed24e96e2e", "re4ed24e96e2e-2"]
    assert read_reviews(tips).columns["review_id"] == ["rc729466c6f51"]


def test_menus_and_scores_come_in_any_format_and_under_other_names():
    menu = xlsx_bytes({"Menu": [["Restaurant", "Dish"], ["Deli", "Soup"], ["Inn", "Pie"]]})
    scores = json.dumps({"results": [{"reviewId": "007", "p": 0.5}]}).encode()

    assert read_menus(menu, ["Deli", "Inn"])[0] == {"Deli": ["Soup"], "Inn": ["Pie"]}
    assert read_scores(scores, ReadOptions({"score": "p"})) == {"007": 0.5}
    with pytest.raises(InputError, match="Line 2 has 3 cells"):
        read_scores(b"review_id,score\na,0,5\n")


def test_text_alone_is_one_venue_with_ids_that_do_not_depend_on_order():
    parsed, reordered = map(read_reviews, [b"text\nsoup\ntea\ntea\n", b"text\ntea\nsoup\ntea\n"])

    assert len({review.review_id for review in parsed.reviews}) == 3
    assert sorted(parsed.reviews) == sorted(reordered.reviews)
    assert "one venue" in parsed.notes[0]


def test_every_row_is_accounted_for_with_its_line():
    parsed = read_reviews(
        b'review_id,venue_id,text\n1,v,"two\nlines"\n1,v,"two\nlines"\n2,v, \n3,,tea\n1,v,other\n'
        b'4,v,good, but slow\n\n5,v,"Best, ever" pie\n6,v,pie\n7,v,jam\n'
    )

    assert parsed.columns["review_id"] == ["1", "3", "6", "7"]
    assert [(row[1], row[2], row[-1]) for row in skipped_rows(parsed.skipped)] == [
        (4, "duplicate", "two\nlines"),
        (6, "without text", " "),
        (8, "rejected", "other"),
        (9, "rejected", "4,v,good, but slow"),
        (11, "rejected", '5,v,"Best, ever" pie'),
    ]
    assert parsed.notes[:3] == [
        "Put 1 review with no venue under '(no venue)'.",
        "Skipped 1 row without text.",
        "Skipped 1 duplicate.",
    ]
    assert parsed.notes[3].startswith("Rejected 3 rows. Line 8 reuses the review_id '1' of line 2")


def test_a_broken_json_line_costs_only_itself():
    parsed = read_reviews(b'{"text": "a"}\n[1]\n{"text": "b"}\n{"text": "cut')

    assert parsed.columns["text"] == ["a", "b"]
    assert [row.line for row in parsed.skipped] == [2, 4]


def test_without_ids_a_repeat_is_a_duplicate_only_from_one_author_or_another_page():
    page = b"text,author\nGreat,Ann\nGreat,Ann\nGreat,Bo\nGreat,\nGreat,\n"

    assert read_reviews(page).columns["user_id"] == ["Ann", "Bo", "", ""]
    assert len(read_reviews(zip_bytes({"1.csv": page, "2.csv": page}))) == 4


def test_branches_stay_apart_and_a_blank_id_follows_its_name():
    rows = [("1", "Deli", "", "a"), ("2", "Deli", "", "b"), ("3", "Inn", "", "c")]
    content = csv_bytes([*rows, ("", "Inn", "Hotel", "d")], [*Review._fields[2:5], "text"])

    assert venues_of(read_reviews(content).reviews) == [
        Venue("1", "Deli", ""),
        Venue("2", "Deli", ""),
        Venue("3", "Inn", "Hotel"),
    ]


@pytest.mark.parametrize("format", FORMATS)
@given(text=st.text("=+-@'\" \t\r\n,;aé🙂\u2028", min_size=1).filter(str.strip))
def test_any_text_comes_back_from_an_export_unchanged(format, text):
    content = "".join(FORMATS[format].chunks(["review_id", "text"], [("-1", text)])).encode()

    (review,) = read_reviews(content).reviews

    assert (review.review_id, review.text) == ("-1", text)


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1", "\r=1"])
def test_csv_guards_formulas_and_leaves_numbers_alone(text):
    content = "".join(FORMATS["csv"].chunks(["text", "score"], [(text, -1.5)])).encode()

    assert csv_rows(content) == [{"text": f"'{text}", "score": "-1.5"}]


def test_a_csv_cell_is_written_the_same_whatever_else_its_column_holds():
    cells = {"a": "a", "": "", "a;b": '"a;b"', "\0=1": "\0=1", " =1": "' =1", 1: "1", None: ""}

    for column in product([*cells.items(), (1.0, "1.0"), (True, "True")], repeat=2):
        written = "".join(FORMATS["csv"].chunks(["x"], [[value] for value, _ in column]))
        assert written.split("\r\n") == ["x", *(cell for _, cell in column), ""]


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


def test_rows_that_differ_in_a_column_that_is_not_read_are_both_kept():
    assert len(read_reviews(b"text,author,visit\nGreat,Ann,1\nGreat,Ann,2\n")) == 2


def test_quotes_in_a_file_that_quotes_nothing_are_part_of_the_text():
    assert read_reviews(b'venue\ttext\nv\t"Best" pie\n').columns["text"] == ['"Best" pie']
