import io

import pytest
from openpyxl import Workbook

from modeling.common.errors import InputError
from modeling.files.options import ColumnQuestion, ReadOptions
from modeling.files.reviews import read_reviews, venues_of
from modeling.files.values import review_words, stars_of
from tests.support.exports import EXPORTS, REPLY, SAID, as_json, xlsx_bytes, zip_bytes
from tests.support.samples import csv_bytes


def table(header, *rows):
    return csv_bytes([row.split(",") for row in rows], header.split(","))


@pytest.mark.parametrize("tool", EXPORTS)
def test_an_export_reads_with_no_options(tool):
    parsed = read_reviews(EXPORTS[tool])
    found = sorted(zip(parsed.days, parsed.reviews, strict=True))

    assert [(day, r.text, r.venue_id, r.venue_name) for day, r in found] == [
        (said.day, said.text, said.place, said.venue) for said in SAID
    ]
    for (_, review), said in zip(found, SAID, strict=True):
        assert review.user_id.endswith((said.user, said.author))
        assert review.stars == ("" if "foursquare" in tool else str(said.stars))
        assert review.category == ("Cafe" if b"Cafe" in EXPORTS[tool] else review.category)
    assert {row.outcome for row in parsed.skipped} <= {"without text"}


@pytest.mark.parametrize("tool", ["takeout", "yelp"])
def test_a_file_of_venues_gives_names_and_categories(tool):
    venues = venues_of(read_reviews(EXPORTS[tool]).reviews)

    assert venues == [
        ("00417", "Café Noël", "Cafe"),
        ("00933", "Deli", "Cafe"),
        ("00934", "Deli", "Cafe"),
    ]


def test_a_takeout_counts_its_silent_pages_and_names_what_it_left():
    parsed = read_reviews(EXPORTS["takeout"])

    assert len(parsed.skipped) == 3
    assert "questions.json" in parsed.notes[0]


@pytest.mark.parametrize(
    ("content", "venues", "users"),
    [
        (table("title,name,text", "Inn,Ann,a", "Inn,Bo,b"), "Inn Inn", "Ann Bo"),
        (table("title,name,text", "Good,Ann,a", "Bad,Bo,b"), "all all", "Ann Bo"),
        (table("name,author,review", "Inn,Ann,a", "Inn,Bo,b"), "Inn Inn", "Ann Bo"),
        (table("name,place_id,text", "Ann,p,a", "Bo,p,b"), "p p", "Ann Bo"),
        (table("hotel,reviewer,text", "Inn,Ann,a", "Inn,A Google User,b"), "Inn Inn", "Ann "),
        (
            table("text,sentiment", *["a,good", "b,good", "c,good", "d,bad", "e,bad", "f,bad"]),
            "all " * 6,
            "",
        ),
        (as_json({"Inn": ["a b"], "Pub": ["c d"]}), "Inn Pub", ""),
        (as_json({"Inn": [{"text": "a"}], "Pub": [{"text": "b"}]}), "Inn Pub", ""),
        (as_json([{"name": "Inn", "reviews": ["a b", "c d"]}]), "Inn Inn", ""),
        (as_json(["a b", "c d"]), "all all", ""),
    ],
)
def test_a_vague_name_is_settled_by_the_shape_of_its_cells(content, venues, users):
    columns = read_reviews(content).columns

    assert columns["venue_id"] == venues.split()
    assert list(filter(None, columns["user_id"])) == users.split()


@pytest.mark.parametrize(
    ("content", "field", "answer"),
    [
        (table("name,author,review", "Inn,Ann,a", "Pub,Bo,b"), "venue_name", "name"),
        (table("Table Name,review", "x,a", "x,b", "y,c"), "venue_name", "table name"),
        (
            table("location,address,review", ",1 St,a", ",1 St,b", "Park,2 St,c"),
            "venue_name",
            "address",
        ),
        (table("Zweig,text", *["x,a", "x,b", "x,c", "y,d", "y,e", "y,f"]), "venue_name", "Zweig"),
        (
            xlsx_bytes({"Inn": [["text"], ["a"]], "Pub": [["text"], ["b"]]}),
            "venue_name",
            "(file name)",
        ),
        (zip_bytes({"inn.csv": b"text\na", "pub.csv": b"text\nb"}), "venue_name", "(file name)"),
        (table("venue,review,comment", f"x,good,{REPLY[:9]}", "y,bad,Sorry"), "text", "review"),
        (table("venue,Was sagen Sie", "x,gut", "y,schlecht"), "text", "Was sagen Sie"),
    ],
)
def test_an_unclear_column_is_asked_about_and_the_answer_is_used(content, field, answer):
    with pytest.raises(ColumnQuestion, match="Columns found") as raised:
        read_reviews(content)

    assert raised.value.field == field
    assert answer.lower() in map(str.lower, raised.value.columns)
    assert len(venues_of(read_reviews(content, ReadOptions({field: answer})).reviews)) == 2


def test_the_answer_may_be_that_no_column_names_the_venue():
    content = table("location,review", "Oslo,a", "Oslo,b", "Rome,c")

    assert "one venue" in read_reviews(content, ReadOptions({"venue_name": ""})).notes[0]
    assert read_reviews(content, ReadOptions(venue="Inn")).columns["venue_id"] == ["Inn"] * 3


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"txt": "a"}, "no field 'txt'"),
        ({"stars": "b"}, "no column 'b'.* found: text"),
        ({"text": ""}, "no column"),
    ],
)
def test_a_wrong_mapping_is_refused(columns, message):
    with pytest.raises(InputError, match=message):
        read_reviews(b"text\nsoup\n", ReadOptions(columns))


def test_a_venues_rating_is_not_taken_for_the_reviews():
    parsed = read_reviews(table("place_id,rating,text", "p,4.3,a", "p,4.3,b", "q,3,c"))

    assert parsed.columns["stars"] == ["", "", ""]
    assert "rates the venue" in parsed.notes[0]


def test_an_owners_reply_in_a_row_of_its_own_is_no_review():
    parsed = read_reviews(
        table("type,text", "review,Cold soup", "Owner reply,Sorry", "review,Fine")
    )

    assert parsed.columns["text"] == ["Cold soup", "Fine"]
    assert "Line 3 is an owner's reply" in parsed.notes[-1]


def test_without_ids_the_address_tells_branches_apart():
    parsed = read_reviews(table("restaurant,address,text", "Deli,1 St,a", "Deli,2 St,b"))

    assert [venue[:2] for venue in venues_of(parsed.reviews)] == [
        ("Deli, 1 St", "Deli"),
        ("Deli, 2 St", "Deli"),
    ]


def test_ids_that_a_spreadsheet_rounded_merge_nobody():
    rows = [["author_id", "place_id", "text"], [1.0812e20, 417.0, "a"], ["1.0812E+20", 417, "b"]]

    parsed = read_reviews(xlsx_bytes({"A": rows}))

    assert [(r.user_id, r.venue_id) for r in parsed.reviews] == [("", "417")] * 2
    assert "Ignored 2 ids in 'author_id'" in parsed.notes[0]


@pytest.mark.parametrize(
    "text",
    [
        "(Translated by Google) The soup was cold\n\n(Original)\nLa soupe était froide",
        "La soupe était froide\n\n(Translated by Google)\nThe soup was cold",
        "(Von Google übersetzt) Die Suppe war kalt (Original) The soup was cold",
        "(Translated by Google) The soup was cold",
    ],
)
def test_a_translated_review_is_one_version_without_markers(text):
    assert review_words(text) == "The soup was cold"


@pytest.mark.parametrize(
    "cell",
    [
        "4",
        "4.0",
        "4,0",
        "FOUR",
        "four stars",
        "4 Sterne",
        "4/5",
        "★★★★☆",
        "Rated 4.0 out of 5,",
        "4.0 of 5 bubbles",
    ],
)
def test_stars_are_read_as_people_write_them(cell):
    assert stars_of(cell) == "4"


@pytest.mark.parametrize("cell", ["#DIV/0!", "-1", "2024-03-01", "N/A"])
def test_an_error_or_a_placeholder_is_no_rating(cell):
    assert stars_of(cell) == ""


def test_an_unreadable_date_or_rating_does_not_cost_the_review():
    parsed = read_reviews(table("venue,text,date,stars", "v,a,01/02/2024,Like", "v,b,soon,3"))

    assert (parsed.columns["stars"], parsed.days) == (["", "3"], [None, None])
    assert "'Like'" in parsed.notes[0]
    assert "Choose the order of day and month" in parsed.notes[1]


def test_one_name_typed_in_several_ways_is_one_venue():
    names = ["Café Noël", "Café Noël", "CAFÉ\xa0NOËL", "Cafe\u0301 Noe\u0308l"]

    parsed = read_reviews(csv_bytes(zip(names, "abcd", strict=True), ["venue", "text"]))

    assert parsed.columns["venue_id"] == ["Café Noël"] * 4


def test_a_venue_merged_down_a_sheet_names_each_of_its_rows():
    workbook, buffer = Workbook(), io.BytesIO()
    for column, cells in enumerate([["Venue", "Inn", None, "Pub"], ["Text", "a", "b", "c"]], 2):
        for row, cell in enumerate(cells, 3):
            workbook.active.cell(row, column, cell)
    workbook.active.merge_cells("B4:B5")
    workbook.save(buffer)

    parsed = read_reviews(buffer.getvalue())

    assert (parsed.columns["venue_id"], list(parsed.lines)) == (["Inn", "Inn", "Pub"], [4, 5, 6])


@pytest.mark.parametrize(
    ("column", "cell", "stars", "day"),
    [
        ("reviews", "[{'text': 'Cold soup', 'rating': 2, 'translated': False}]", "2", None),
        ("reviews_list", "[('Rated 2.0', 'RATED\\n  Cold soup')]", "2", None),
        ("Reviews", "[['Cold soup'], ['12/31/2017']]", "", "2017-12-31"),
        ("text", "{'text': 'Cold soup', 'languageCode': 'en'}", "", None),
    ],
)
def test_lists_that_pandas_printed_into_a_cell_are_reviews(column, cell, stars, day):
    parsed = read_reviews(csv_bytes([["Inn", cell], ["Pub", cell]], ["restaurant", column]))

    assert [(r.venue_name, r.text, r.stars) for r in parsed.reviews] == [
        (venue, "Cold soup", stars) for venue in ("Inn", "Pub")
    ]
    assert parsed.days == [day, day]


def test_one_review_that_looks_like_a_list_stays_text():
    texts = ['[{"oops', "Cold soup", "[['a'], ['b']]"]
    parsed = read_reviews(csv_bytes([["Inn", text] for text in texts], ["restaurant", "review"]))

    assert parsed.columns["text"] == texts


def test_a_branchs_id_comes_before_its_chains():
    content = table("Business Unit Id,Location Id,Review Content", "b,1,a b", "b,2,c d")

    assert read_reviews(content).columns["venue_id"] == ["1", "2"]


@pytest.mark.parametrize(
    "header",
    [
        "Restaurant Name,Review Comments,Overall Rating,Review Date",
        "Établissement,Texte de l'avis,Note,Date de l'avis",
        "hotelId,reviewTextParts.Liked,reviewRating.ratingValue,dates.publishedDate",
        "business_id,text,stars_x,date",
    ],
)
def test_other_tools_names_are_known(header):
    parsed = read_reviews(table(header, "Inn,Cold soup,2,2024-03-01"))

    assert (parsed.reviews[0].venue_id, parsed.reviews[0].text) == ("Inn", "Cold soup")
    assert (parsed.reviews[0].stars, parsed.days) == ("2", ["2024-03-01"])
