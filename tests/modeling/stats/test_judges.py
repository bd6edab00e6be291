from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import samr_platform as samr
from modeling.common.errors import InputError
from modeling.stats.judge_files import read_verdicts
from modeling.stats.vote_files import KnownPair
from modeling.stats.votes import NONE
from tests.support.ballots import COLUMNS, rows_of
from tests.support.samples import csv_bytes

MARKS = st.text("ab- ", min_size=6, max_size=6).filter(str.strip)
SCHEMES = ["Big model", "small", "tie"]
PAIRS = [
    KnownPair(11, "1", ("p1", "Why?"), 0, 1, ("Yes", "No")),
    KnownPair(12, "2", ("p2", "How?"), 0, 1, ("Yes", "No")),
    KnownPair(13, "3", ("p2", "How?"), 1, 2, ("No", "Not\nat all")),
]


def judged(people, verdicts):
    judge = csv_bytes([row[1:] for row in verdicts], COLUMNS[1:])
    return samr.agreement(csv_bytes(people, COLUMNS), judge=judge)


def read(columns, *rows, pairs=PAIRS, **more):
    content = csv_bytes(rows, columns.split())
    return read_verdicts(content, pairs=pairs, schemes=SCHEMES, judge="J", sides_known=True, **more)


def said(file, question=0):
    return {
        one.judge: dict(zip(one.pair.tolist(), one.choice.tolist(), strict=True))
        for one in file.questions[question]
    }


@given(st.lists(MARKS, min_size=1, max_size=4), MARKS)
def test_agreement_is_that_of_a_plain_count(ballots, verdicts):
    ballots, verdicts = [f"{one}a" for one in ballots], f"{verdicts}b"

    (found,) = judged(rows_of(*ballots), rows_of(verdicts)).judges

    for matches, answers in ((found.decided, "ab"), (found.with_undecided, "ab-")):
        pairs = [
            (verdict, [vote for vote in votes if vote in answers])
            for verdict, *votes in zip(verdicts, *ballots, strict=True)
            if verdict in answers
        ]
        with_judge = [vote == verdict for verdict, votes in pairs for vote in votes]
        among = [
            (one == other, 1 / (len(votes) - 1))
            for _, votes in pairs
            for one, other in permutations(votes, 2)
        ]
        assert matches.with_people.share == pytest.approx(np.mean(with_judge))
        if among:
            same, weights = zip(*among, strict=True)
            assert matches.among_people.share == pytest.approx(np.average(same, weights=weights))
        else:
            assert matches.among_people is None


def three(ab, bc, ac):
    return [
        *rows_of(ab, schemes="ab"),
        *rows_of(bc, schemes="bc", first_pair=10),
        *rows_of(ac, schemes="ac", first_pair=20),
    ]


@pytest.mark.parametrize(
    ("verdicts", "spearman", "words"),
    [
        (("aaaa", "bbbb", "aaaa"), 1, "Both put a first."),
        (("bbbb", "bbbb", "aaaa"), 0.5, "It puts b first, and people put a first."),
        (("bbbb", "cccc", "cccc"), -1, "It puts c first, and people put a first."),
    ],
)
def test_the_two_rankings_are_compared(verdicts, spearman, words):
    result = judged(three("aaab", "bbbc", "aaaa"), three(*verdicts))

    (found,) = result.judges
    assert found.spearman == pytest.approx(spearman)
    assert found.same_best == (spearman == 1)
    assert words in str(result)


def test_a_judge_changes_no_other_figure():
    people = three("aaab", "bbbc", "aaaa")

    with_judge = judged(people, three("bbbb", "cccc", "cccc")).to_dict()

    assert with_judge | {"judges": []} == samr.agreement(csv_bytes(people, COLUMNS)).to_dict()


@pytest.mark.parametrize(
    ("columns", "row"),
    [
        ("pair choice", (2, "small")),
        ("pair choice", (2, "B")),
        ("pair text_a text_b choice", (2, "'Yes", "No", "b")),
        ("pair prompt text_a text_b winner", (1, "How?", "No", " Yes", "a")),
        ("id prompt winner left right", (0, "p2", "left", "small", "big_model")),
        ("prompt choice system_a system_b", ("How?", "model_b", "Big model", "Small")),
    ],
)
def test_a_verdict_names_its_pair_and_its_choice_in_several_ways(columns, row):
    assert said(read(columns, row)) == {"J": {12: 1}}


def test_judges_questions_repeats_and_strays():
    file = read(
        "judge pair choice choice_2",
        *[("x", 1, "a", "b"), ("x", 1, "b", "b"), ("x", 9, "a", "")],
        *[("y", 2, "tie", ""), ("y", 3, "tie", ""), ("y", 1, "", "")],
        questions=2,
    )

    assert said(file) == {"x": {11: NONE}, "y": {12: NONE, 13: 2}}
    assert said(file, question=1) == {"x": {11: 1}}
    assert file.notes == [
        "Left out 1 row on pairs that are not there.",
        "Left out 1 row with no choice.",
        "On 1 pair, repeated verdicts differed, which counts as undecided.",
    ]


@pytest.mark.parametrize(
    ("columns", "row", "message"),
    [
        ("note choice", ("x", "a"), "must name its pair"),
        ("pair choice", (7, "a"), "no verdict on any of the pairs"),
        ("pair choice", (3, "Big model"), "Line 2: the choice 'Big model' is not"),
        ("pair choice left right", (1, "left", "small", "tie"), "another study's pairs"),
        ("prompt_id choice left right", ("p1", "left", "small", "Big model"), "2 pairs have"),
    ],
)
def test_verdicts_that_cannot_be_placed_are_refused(columns, row, message):
    with pytest.raises(InputError, match=message):
        read(columns, row, pairs=[*PAIRS, KnownPair(14, "4", ("p1",), 0, 1)])


def test_a_pairs_texts_outrank_a_number_of_the_users_own():
    file = read(
        "pair text_a text_b choice", (1, "Not\r\nat all", "No", "a"), (2, "Same", "Same", "a")
    )

    assert said(file) == {"J": {13: 2}}
    assert file.notes == ["Left out 1 row on pairs that are not there."]


@pytest.mark.parametrize(
    ("columns", "row", "message"),
    [
        ("id choice", (1, "a"), "must name its pair"),
        ("text_a text_b choice", ("Yes", "No", "a"), "2 pairs have those two texts"),
    ],
)
def test_a_studys_pair_is_never_guessed(columns, row, message):
    with pytest.raises(InputError, match=message):
        read(columns, row)


def test_a_side_is_not_taken_for_the_system_of_its_name():
    def choice(cell):
        content = csv_bytes([(1, cell)], ["pair", "choice"])
        known = {"pairs": PAIRS[:1], "schemes": ["B", "A"], "judge": "J", "sides_known": True}
        return said(read_verdicts(content, **known))["J"][11]

    assert (choice("A"), choice("left")) == (1, 0)
    with pytest.raises(InputError, match="could mean a side"):
        choice("a")


def test_the_same_texts_of_another_prompt_are_another_pair():
    file = read(
        "prompt text_a text_b choice", ("Why?", "Yes", "No", "a"), ("Who?", "Yes", "No", "b")
    )

    assert said(file) == {"J": {11: 0}}


def test_agreement_with_a_judge_that_always_picks_the_leader_allows_for_adaptive_sampling():
    people = rows_of("aab" * 20) + rows_of("aac" * 20, schemes="ac", first_pair=100)
    verdicts = csv_bytes([(pair, "a") for _, pair, *_ in people], ["pair", "choice"])

    def interval(sampling):
        votes = csv_bytes([(*row, sampling) for row in people], [*COLUMNS, "sampling"])
        return samr.agreement(votes, judge=verdicts).judges[0].decided.with_people.interval

    even, adaptive = interval("random"), interval("adaptive")
    assert adaptive[0] < even[0] - 0.04
    assert adaptive[1] > even[1] + 0.04


def test_verdicts_that_were_all_asked_in_one_order_get_a_warning():
    pairs = [KnownPair(number, str(number), ("p",), 0, 1) for number in range(10)]
    as_exported = [(number, "a", "", "") for number in range(10)]
    turned = [(number, "right", "small", "Big model") for number in range(10)]

    [warning] = read("pair choice left right", *as_exported, pairs=pairs).notes

    assert "always came in the same order" in warning
    assert read("pair choice left right", *as_exported, *turned, pairs=pairs).notes == []


def test_a_pairs_number_may_be_written_as_a_float():
    assert said(read("pair choice", ("1.0", "a"), ("2.0", "b"))) == {"J": {11: 0, 12: 1}}
