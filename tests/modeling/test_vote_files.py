import pytest

from modeling.errors import InputError
from modeling.files.votes import read_votes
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
        (b"sampling\n1,1,a,all\n", "must be extreme or random, not 'all'"),
        (b"left_length\n1,1,a,long\n", "Line 2: the left_length 'long' is not a number"),
        (b"left\n" + b"".join(b"1,%d,%d,\n" % (n, n) for n in range(201)), "201 different choices"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_design_or_length_is_refused_with_its_cause(content, message):
    with pytest.raises(InputError, match=message):
        read_votes(HEADER + content)
