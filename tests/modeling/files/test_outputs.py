import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from modeling.common.errors import InputError
from modeling.files.options import ReadOptions
from modeling.files.outputs import read_outputs
from modeling.stats.vote_files import joined_names, names_in
from tests.support.samples import csv_bytes

LONG = ["prompt_id", "system", "text", "prompt"]
READY = ["system_a", "text_a", "system_b", "text_b", "prompt"]
ROWS = [
    ("1", "Old one", "Café, “yes”.\n\n  - indented", "Say yes."),
    ("1", "New", "=1+1", ""),
    ("2", "Old one", "No.", "Say no."),
    ("2", "New", "007", "Say no."),
]


def pairs_in(outputs):
    return {
        (
            outputs.prompts[prompt].text,
            frozenset(
                [(outputs.systems[a], outputs.texts[x]), (outputs.systems[b], outputs.texts[y])]
            ),
        )
        for (a, b), rows in outputs.matchups()
        for prompt, x, y in rows.tolist()
    }


@pytest.mark.parametrize(
    "content",
    [
        csv_bytes(ROWS, LONG),
        gzip.compress(csv_bytes(ROWS, LONG, "utf-16", delimiter="\t")),
        csv_bytes(
            [
                (key, f" {system}", "\n" + text.replace("\n", "\r\n"), prompt)
                for key, system, text, prompt in ROWS
            ],
            ["Question ID", "Model", "Response", "Question"],
            "utf-8-sig",
            delimiter=";",
        ),
        "\n".join(json.dumps(dict(zip(LONG, row, strict=True))) for row in ROWS).encode(),
        csv_bytes(
            [(*ROWS[0][1:3], *ROWS[1][1:3], "Say yes."), (*ROWS[3][1:3], *ROWS[2][1:])], READY
        ),
    ],
    ids=["plain", "utf-16 tabs", "other names", "json lines", "ready pairs"],
)
def test_every_way_of_saving_the_outputs_gives_the_same_pairs(content):
    outputs = read_outputs(content)

    assert (outputs.systems, outputs.notes) == (["Old one", "New"], [])
    assert pairs_in(outputs) == {
        ("Say yes.", frozenset([ROWS[0][1:3], ROWS[1][1:3]])),
        ("Say no.", frozenset([ROWS[2][1:3], ROWS[3][1:3]])),
    }


@given(st.dictionaries(st.tuples(*map(st.sampled_from, ["123", "abcd"])), st.sampled_from(" xyz")))
def test_the_pairs_are_all_that_have_two_different_texts_for_a_prompt(cells):
    cells |= {("0", "a"): "x", ("0", "b"): "y"}
    rows = [(prompt, system, text, prompt) for (prompt, system), text in cells.items()]

    assert pairs_in(read_outputs(csv_bytes(rows, LONG))) == {
        (prompt, frozenset([(a, x), (b, y)]))
        for prompt, a, x, _ in rows
        for other, b, y, _ in rows
        if prompt == other and x != y and " " not in (x, y)
    }


def test_what_is_left_out_is_counted():
    more = [("1", "Mute", "", ""), ("2", "Copy", "No.", ""), ROWS[0]]
    ready = ["axby", "byax", "axay", "axbx", "axb "]

    assert read_outputs(csv_bytes([*ROWS, *more], LONG)).notes == [
        "Left out 1 empty text: 1 of Mute.",
        "With no text at all, these are not compared: Mute.",
        "Left out 1 pair whose two texts are the same.",
    ]
    assert read_outputs(csv_bytes(map(tuple, ready), READY[:4])).notes == [
        "Left out 1 pair that the file repeats.",
        "Left out 1 pair with one system on both sides.",
        "Left out 1 pair whose two texts are the same.",
        "Left out 1 pair with an empty text.",
    ]


def test_columns_can_be_named():
    content = csv_bytes(ROWS, ["row", "who", "said", "asked"])
    columns = dict(zip(LONG, ["row", "who", "said", "asked"], strict=True))

    named = read_outputs(content, ReadOptions(columns))

    assert pairs_in(named) == pairs_in(read_outputs(csv_bytes(ROWS, LONG)))


@pytest.mark.parametrize(
    ("rows", "header", "message"),
    [
        (ROWS, list("wxyz"), "Give a row for each output.*Columns found: w, x, y, z"),
        ([row[1:3] for row in ROWS], LONG[1:3], "No 'prompt_id' column"),
        ([ROWS[0]], LONG, "fewer than two systems"),
        ([*ROWS, ("2", "New", "008", "")], LONG, "Line 8 gives 'New' a second text"),
        ([*ROWS, ("2", "Third", "Hm", "Say hm.")], LONG, "Line 8 .* a second prompt"),
        ([*ROWS, ("2", "", "Hm", "")], LONG, "Line 8 has no system"),
        ([*ROWS, ("", "Third", "Hm", "")], LONG, "Line 8 has no prompt_id"),
        ([*ROWS, ("2", "Undecided", "Hm", "")], LONG, "cannot name a system"),
        ([*ROWS, ("2", "Third", "m" * 50_001, "")], LONG, "limit of 50,000 characters"),
        ([("1", f"s{n}", f"t{n}", "") for n in range(101)], LONG, "101 systems, past the limit"),
    ],
)
def test_a_file_that_cannot_be_compared_is_refused_with_the_cause(rows, header, message):
    with pytest.raises(InputError, match=message):
        read_outputs(csv_bytes(rows, header))


def test_the_names_of_systems_survive_the_schemes_column():
    names = ["chi2", "Claude v1.2", 'The "big" one', "it's"]

    assert names_in(joined_names(names)) == names
    assert joined_names(["samr-vt", "chi2"]) == "samr-vt chi2"


@pytest.mark.parametrize("slip", ["CAFÉ", "Café.", "Cafe\u0301", "Ｃａｆé"])
def test_a_name_that_is_typed_another_way_is_the_same_system(slip):
    names = list(enumerate([slip, "Café", "Café"]))
    long = [row for n, name in names for row in ((n, name, "x", ""), (n, "New", "y", ""))]
    ready = [(name, "x", "New", f"y{n}", "") for n, name in names]

    for content in (csv_bytes(long, LONG), csv_bytes(ready, READY)):
        assert read_outputs(content).systems == ["Café", "New"]


def test_names_that_meet_are_two_systems_however_alike():
    long, ready = [(1, "m", "x", ""), (1, "M", "y", "")], [("m", "x", "M", "y", "")]

    for content in (csv_bytes(long, LONG), csv_bytes(ready, READY)):
        assert read_outputs(content).systems == ["m", "M"]


def test_ready_pairs_of_other_systems_than_the_chosen_are_passed_over():
    rows = [("a", "x", "b", "y", ""), ("a", "x", "c", "z", ""), ("c", "", "b", "y", "")]

    outputs = read_outputs(csv_bytes(rows, READY), only=["a", "b"])

    assert (outputs.systems, outputs.texts, outputs.notes) == (["a", "b"], ["x", "y"], [])


def test_a_column_that_annotators_would_not_see_is_named():
    rows = [("Summarise", "The article", system, system.upper()) for system in "ab"]

    outputs = read_outputs(csv_bytes(rows, ["instruction", "input", "generator", "output"]))

    assert (outputs.systems, outputs.prompts[0].text) == (["a", "b"], "Summarise")
    assert outputs.notes == ["Annotators do not see these columns: input."]
    with pytest.raises(InputError, match=r"No 'prompt_id'.* other columns are task, input\.$"):
        read_outputs(csv_bytes(rows, ["task", "input", "system", "text"]))
