import pytest

from modeling.common.errors import InputError
from modeling.stats.vote_files import read_votes
from modeling.stats.votes import Design

HEADER = b"annotator,pair,choice,"


def test_the_design_comes_from_the_file():
    file = read_votes(HEADER + b"sampling,stop_early,complete_at\n1,1,a,Random,TRUE,3.0\n")

    assert file.design == Design("random", stop_early=True, complete_at=3)


def test_numbered_annotators_come_in_order_of_size():
    file = read_votes(b"annotator,pair,choice\nzoe,1,a\n10,1,a\n9,1,a\n")

    assert file.votes.annotators == ["9", "10", "zoe"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"stop_early\n1,1,a,true\n", "'complete_at' must be the number"),
        (b"stop_early,complete_at\n1,1,a,true,2.5\n", "'complete_at' must be the number"),
        (b"stop_early,complete_at\n1,1,a,true,2\n1,2,a,false,2\n", "differ in 'stop_early'"),
        (b"sampling\n1,1,a,all\n", "one of extreme, random, adaptive, not 'all'"),
        (b"left_length\n1,1,a,long\n", "Line 2: the left_length 'long' is not a number"),
        (b"left\n" + b"".join(b"1,%d,%d,\n" % (n, n) for n in range(201)), "201 different choices"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_design_or_length_is_refused_with_its_cause(content, message):
    with pytest.raises(InputError, match=message):
        read_votes(HEADER + content)


def choices_in(text):
    votes = read_votes(text.encode()).votes
    return [[*votes.schemes, None][choice] for choice in votes.choice]


def test_spellings_of_one_scheme_are_one_scheme_and_a_tie_is_none():
    rows = "1,1,samr_vt\n1,2,SAMR_VT\n1,3,samr_vt\n1,4,Samr-vt\n1,5,Tie\n1,6,chi2\n"

    assert choices_in("annotator,pair,choice\n" + rows) == [*["samr_vt"] * 4, None, "chi2"]


def test_spellings_of_one_annotator_are_one_annotator():
    votes = read_votes("annotator,pair,choice\n１,1,a\n1,2,a\nAda,１,a\nada,2,a\n".encode()).votes

    assert (votes.annotators, votes.pair.tolist()) == (["1", "Ada"], [0, 1, 0, 1])


def test_a_winner_column_may_name_the_side():
    rows = "7,1,left,x,y\n7,2,Right,x,y\n7,3,tie,x,y\n8,3,model_a,y,z\n"
    rows += "8,4,No preference,y,z\n8,5,R,y,z\n"

    assert choices_in("id,worker,winner,left,right\n" + rows) == ["x", "y", None, "y", None, "z"]


@pytest.mark.parametrize("names", [("tie", "left"), ("b", "a"), ("my-ranker", "my_ranker")])
def test_schemes_on_offer_keep_names_that_look_like_something_else(names):
    rows = "".join(f"1,{name},{name},{','.join(names)}\n" for name in names)

    assert choices_in("annotator,pair,choice,left,right\n" + rows) == sorted(names)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"annotator,pair,choice\n1,1,left\n", "'left' and 'right' must name the schemes"),
        (b"id,annotator,choice\n1,1,x\n2,1,y\n", "No 'pair' column"),
    ],
)
def test_what_cannot_be_known_is_asked_for(content, message):
    with pytest.raises(InputError, match=message):
        read_votes(content)
