"""Which venues and reviews a file is taken to share with a dataset."""

import csv
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotation.models import Review
from annotation.services.datasets.additions import marks
from annotation.services.datasets.additions.undoing import undo_import
from annotation.services.datasets.additions.venue_matching import Answers
from annotation.services.datasets.venues import rename_venue
from annotation.services.rankings.ranking_work import load_reviews
from tests.support.uploads import contents, plan_of, send

LONG = "The soup came cold, and the waiter told us that this is how it is meant to be"
OTHER_LONG = "A fox walked in through the kitchen door and nobody on the staff even looked up"


def table(header, *rows):
    return "\n".join([header, *rows, ""]).encode()


def dataset_of(header, *rows, **options):
    return send(table(header, *rows), **options).dataset


def counts(plan):
    return plan.new_count, plan.duplicate_count, plan.edited_count, plan.rejected_count


def asked(plan):
    return {
        venue["venue_id"]: [one["venue_id"] for one in venue["candidates"]]
        for venue in plan.venues
        if venue["candidates"]
    }


def test_a_second_branch_splits_no_venue(db):
    header, rows = "venue_name,address,text", ["Deli,1 Elm St,Cold", "Inn,2 Oak St,Loud"]
    dataset = dataset_of(header, *rows)

    source = send(table(header, *rows, "Deli,9 Ash St,Cold"), dataset).result

    assert (source.matched_venue_count, source.created_venue_count) == (2, 1)
    assert contents(dataset) == {
        "Deli, 1 Elm St": ["Cold"],
        "Deli, 9 Ash St": ["Cold"],
        "Inn, 2 Oak St": ["Loud"],
    }
    assert sorted(map(str, dataset.venues.all())) == ["Deli, 1 Elm St", "Deli, 9 Ash St", "Inn"]


def test_a_venue_is_known_by_name_when_a_later_file_adds_ids_and_addresses(db):
    dataset = dataset_of("venue_name,text", "Deli,Cold")

    send(table("place_id,place_name,address,text", "p1,DELI,1 Elm St,Loud"), dataset)
    send(table("place_id,text", "p1,Dark"), dataset)

    assert contents(dataset) == {"Deli, 1 Elm St": ["Cold", "Dark", "Loud"]}
    assert dataset.venues.get().key == "Deli"


def test_shared_reviews_show_which_branch_a_venue_without_an_address_is(db):
    dataset = dataset_of("venue_name,text", f'Deli,"{LONG}"')
    rows = "Deli,1 Elm St,Loud", f'Deli,9 Ash St,"{LONG}"'

    send(table("venue_name,address,text", *rows), dataset)

    assert contents(dataset) == {"Deli, 1 Elm St": ["Loud"], "Deli, 9 Ash St": [LONG]}


def test_a_file_that_shares_a_long_review_names_the_venue_that_had_no_name(db):
    dataset = dataset_of("text", f'"{LONG}"')

    send(table("venue_name,text", f'Inn,"{LONG}"', "Inn,Loud"), dataset)

    assert contents(dataset) == {"Inn": ["Loud", LONG]}


THREE = [f'"{LONG} {n}"' for n in range(3)]
DOUBTS = {
    "no name so far": (["text", "good", "Cold"], ["venue_name,text", "Inn,good", "Inn,Loud"]),
    "an address written otherwise": (
        ["venue_name,address,text", "Inn,1 Elm Rd,Cold"],
        ["venue_name,address,text", 'Inn,"1 Elm Road, Ayr",Loud'],
    ),
    "a name with two branches": (
        ["venue_name,address,text", "Inn,1 Elm St,Cold", "Inn,2 Oak St,Dark"],
        ["venue_name,text", "Inn,Loud"],
    ),
    "a small id with another name": (
        ["venue_id,venue_name,text", "1,Deli,Cold"],
        ["venue_id,venue_name,text", "1,Inn,Loud"],
    ),
    "a small id with another name, among ids that hold": (
        ["venue_id,venue_name,text", "1,Bar,Dark", "2,Cafe,Damp", "3,Deli,Cold"],
        ["venue_id,venue_name,text", "1,Bar,Dark", "2,Cafe,Damp", "3,Inn,Loud"],
    ),
    "a small id with another address": (
        ["venue_id,venue_name,address,text", "1,Inn,1 Elm St,Cold"],
        ["venue_id,venue_name,address,text", "1,Inn,9 Ash St,Loud"],
    ),
    "ids from another source": (
        ["place_id,venue_name,text", "ChIJ4a,Inn,Cold"],
        ["business_id,venue_name,text", "Xk2-9b,Inn,Loud"],
    ),
    "the same reviews under a new name": (
        ["venue_name,text", *(f"Deli,{text}" for text in THREE)],
        ["venue_name,text", "Inn,Loud", *(f"Inn,{text}" for text in THREE)],
    ),
}


@pytest.mark.parametrize("joins", [False, True])
@pytest.mark.parametrize("case", DOUBTS)
def test_a_doubt_is_asked_and_stops_the_import_until_it_is_answered(db, case, joins):
    dataset, content = dataset_of(*DOUBTS[case][0]), table(*DOUBTS[case][1])
    before = contents(dataset)

    ((key, candidates),) = asked(plan_of(content, dataset)).items()
    stopped = send(content, dataset)
    assert (stopped.job.status, stopped.is_waiting) == ("failed", True)
    assert contents(dataset) == before

    send(content, dataset, Answers({key: candidates[0] if joins else ""}))
    venue = Review.objects.get(text="Loud").venue
    assert (venue.key == candidates[0], dataset.venue_count) == (joins, len(before) + (not joins))
    if case != "a name with two branches":  # which the next such file may mean the other of
        assert counts(plan_of(content, dataset))[0] == len(asked(plan_of(content, dataset))) == 0


def test_venues_that_each_file_numbers_afresh_keep_their_own_reviews(db):
    def numbered(names):
        rows = (f'{n},{name},"{LONG} at {name}"' for n, name in enumerate(names, 1))
        return table("venue_id,venue_name,text", *rows)

    dataset = send(numbered("ABCDFG")).dataset

    for names in ("ABCDEFG", "ABCDEFG", "ABCDEFXG"):
        assert send(numbered(names), dataset).result

    assert contents(dataset) == {name: [f"{LONG} at {name}"] for name in "ABCDEFGX"}


def test_two_ids_of_one_source_are_two_venues_whatever_their_names(db):
    dataset = dataset_of("place_id,place_name,text", "p1,Inn,Cold")

    plan = plan_of(table("place_id,place_name,text", "p2,Inn,Cold"), dataset)

    assert (plan.created_venue_count, plan.doubtful_venue_count, plan.new_count) == (1, 0, 1)


def test_a_renamed_venue_is_found_by_either_name(db):
    dataset = dataset_of("venue_name,text", "Deli,Cold", "Pub,Dark")
    rename_venue(dataset.venues.get(key="Deli"), name="Rosa's", address="1 Elm St")

    send(table("venue_name,text", "Deli,Loud"), dataset)
    send(table("venue_name,text", "rosa’s,Damp"), dataset)

    assert contents(dataset) == {"Rosa's, 1 Elm St": ["Cold", "Damp", "Loud"], "Pub": ["Dark"]}


def test_a_typed_name_names_a_venue_that_had_only_an_id(db):
    dataset = dataset_of("place_id,text", "2,Cold")

    send(table("place_id,text", "2,Loud"), dataset, venue="Inn")

    assert contents(dataset) == {"Inn": ["Cold", "Loud"]}


@pytest.mark.parametrize(
    ("first", "options"), [("25/01/2024", {}), ("03/04/2024", {"date_order": "dmy"})]
)
def test_no_column_and_the_date_order_hold_for_every_later_file(db, first, options):
    header = "stars,date,text"
    dataset = dataset_of(header, f"4,{first},Cold", columns={"stars": ""}, **options)

    for text in ("Loud", "Dark"):
        send(table(header, f"5,01/02/2024,{text}"), dataset)

    dark = Review.objects.get(text="Dark")
    assert (dark.stars, str(dark.day)) == ("", "2024-02-01")


EDITS = "review_id,stars,date,text"
PRAISE, POISON = "ChZDSUhNMG,5,2024-05-01,Lovely", "ChZDSUhNMG,1,2024-05-01,Got food poisoning"


def test_an_edit_is_a_new_version_and_earlier_imports_keep_the_old(db):
    dataset = dataset_of(EDITS, PRAISE)
    plan = plan_of(table(EDITS, POISON), dataset)

    send(table(EDITS, POISON), dataset)

    assert (counts(plan), plan.edits[0]["earlier_text"]) == ((0, 0, 1, 0), "Lovely")
    assert Review.objects.get().earlier.text == "Lovely"
    seen = [load_reviews(dataset, source.pk)[0] for source in dataset.imports.all()]
    assert [[review.text for review in some] for some in seen] == [
        ["Lovely"],
        ["Got food poisoning"],
    ]


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        (PRAISE, (0, 1, 0, 0)),  # last month's file again
        (POISON, (0, 1, 0, 0)),
        ("ChZDSUhNMG,4,2024-04-01,Fine", (0, 1, 0, 0)),  # older than any
        ("ChZDSUhNMG,5,2024-07-01,Lovely", (0, 0, 1, 0)),  # written back later
        ("ChZDSUhNMG,2,2024-05-01,Got food poisoning", (0, 0, 1, 0)),
    ],
)
def test_only_a_later_version_replaces_a_review(db, row, expected):
    dataset = dataset_of(EDITS, PRAISE)
    send(table(EDITS, POISON), dataset)

    assert counts(plan_of(table(EDITS, row), dataset)) == expected


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (  # short ids that hold for the other rows
            ["review_id,text", "1,Cold", "2,Loud"],
            ["review_id,text", "1,Cold", "2,Loud. Edit: ill"],
            (0, 1, 1, 0),
        ),
        (  # only what has changed since
            ["review_id,text", "h1,Cold", "h2,Loud", "h3,Damp"],
            ["review_id,text", "h2,Got food poisoning", "h4,Dark"],
            (1, 0, 1, 0),
        ),
        (  # the next month's rows, numbered from 1 again
            ["review_id,text", "1,Cold", "2,Loud", "3,Damp"],
            ["review_id,text", "1,Dark", "2,Slow"],
            (0, 0, 0, 2),
        ),
        (["review_id,text", "1,Cold", "2,Loud"], ["review_id,text", "1,Dark"], (0, 0, 0, 1)),
        (  # row numbers that have moved are no edits
            ["review_id,text", "review-001,Cold", "review-002,Loud"],
            ["review_id,text", "review-001,Dark", "review-002,Cold", "review-003,Loud"],
            (0, 2, 0, 1),
        ),
        (  # another venue's row 1
            ["review_id,venue,text", "1,Inn,Good"],
            ["review_id,venue,text", "1,Pub,Good"],
            (0, 0, 0, 1),
        ),
        (  # another tool, with its own ids and authors
            ["review_id,author,text", f'a1,Ann,"{LONG}"', "a2,Bo,Good"],
            ["reviewId,user_id,text", f'b1,u7,"{LONG}"', "b2,u8,Good", f"b3,u9,{OTHER_LONG}"],
            (1, 2, 0, 0),
        ),
        (["text", "Fish &amp; chips<br/>Cold"], ["text", '"Fish & chips\nCold"'], (0, 1, 0, 0)),
    ],
)
def test_ids_are_believed_as_far_as_the_other_rows_bear_them_out(db, first, second, expected):
    assert counts(plan_of(table(*second), dataset_of(*first))) == expected


VENUES = [("v1", "Deli", "1 Elm St"), ("v2", "Deli", "9 Ash St"), ("v3", "Inn", "2 Oak St")]
REVIEWS = st.lists(
    st.tuples(
        st.sampled_from(VENUES),
        st.sampled_from(["Ann", "Bo", "Cy", ""]),
        st.sampled_from(["2024-05-01", "2024-06-01"]),
        st.sampled_from(["good", "Cold soup", None, None]),  # None for a long text of its own
        st.booleans(),  # edited since
    ),
    min_size=1,
    max_size=10,
    unique_by=lambda review: review[:3],
)
LAYOUTS = [
    [*venue, *ids, "user_id", "date", "text"]
    for venue in (["venue_name", "address"], ["venue_id", "venue_name", "address"])
    for ids in ([], ["review_id"])
]


def versions(reviews, layout):
    for number, (venue, user, day, text, edited) in enumerate(reviews):
        row = dict(zip(["venue_id", "venue_name", "address"], venue, strict=True))
        row |= {"review_id": f"review-{number:04}", "user_id": user}
        yield row | {"date": day, "text": text or f"{LONG} {number}"}
        if edited and "review_id" in layout:
            yield row | {"date": "2024-07-01", "text": f"Ill since, says {number}"}


def written(rows, layout):
    """As an export does, with only the latest version of each review."""
    latest = {row["review_id"]: row for row in sorted(rows, key=lambda row: row["date"])}
    file = io.StringIO()
    writer = csv.DictWriter(file, layout, extrasaction="ignore")
    writer.writeheader()
    writer.writerows(row for row in rows if latest[row["review_id"]] is row)
    return file.getvalue().encode()


def everything(dataset):
    contents(dataset)
    reviews = Review.objects.filter(source__dataset=dataset)
    venue = "venue__key", "venue__name", "venue__address", "venue__is_branch"
    return sorted(reviews.values_list(*venue, "user_key", "day", "text"))


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(reviews=REVIEWS, layout=st.sampled_from(LAYOUTS), data=st.data())
def test_however_a_corpus_is_cut_and_ordered_the_dataset_is_the_same(
    db, monkeypatch, reviews, layout, data
):
    monkeypatch.setattr(marks, "_ROWS_A_SORT", 4)
    rows = list(versions(reviews, layout))
    homes = [data.draw(st.sets(st.integers(0, 3), min_size=1)) for _ in rows]
    parts = ([row for row, some in zip(rows, homes, strict=True) if n in some] for n in range(4))
    files = [written(data.draw(st.permutations(part)), layout) for part in parts if part]

    dataset, history = send(files[0]).dataset, []
    for content in files[1:]:
        history.append(everything(dataset))
        plan, source = plan_of(content, dataset), send(content, dataset).result
        done = source.imported_count, source.duplicate_count, source.edited_count, 0
        assert counts(plan) == done

    assert everything(dataset) == everything(send(written(rows, layout)).dataset)
    while history:
        undo_import(dataset.imports.last())
        assert everything(dataset) == history.pop()
