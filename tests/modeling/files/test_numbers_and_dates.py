from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from modeling.common.errors import InputError
from modeling.files.dates import days_of
from modeling.files.numbers import read_grades, read_scores


@pytest.mark.parametrize(
    "content",
    [b"review_id,score\n007,-0.5\nb,2e0\nc,\n", b"Review ID;Score\n007;-0,5\nb;2\nc;NA\n"],
)
def test_scores_read_with_either_decimal_mark(content):
    assert read_scores(content) == {"007": -0.5, "b": 2}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (b"a,high", "Line 2: the score 'high' is not a plain number"),
        (b"a,inf", "not a plain number"),
        (b'a,"1,234"', "such as 1234.5"),
        (b"a,1\na,2", "Line 3 gives the review 'a' a second score"),
        (b",1", "no review_id"),
        (b"a,", "no scores"),
    ],
)
def test_bad_scores_are_refused_with_their_cause(rows, message):
    with pytest.raises(InputError, match=message):
        read_scores(b"review_id,score\n" + rows)


def test_a_negative_grade_is_refused():
    with pytest.raises(InputError, match="from 0 to 20"):
        read_grades(b"review_id,grade\na,-1\n")


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d",
        "%Y-%m-%dT10:00:00Z",
        "%d/%m/%Y",
        "%m/%d/%Y 10:00",
        "%d.%m.%Y",
        "%b %d, %Y",
        "%Y%m%d",
        "Reviewed %d %B %Y",
        "%B %d, %Y at 1:05 PM",
    ],
)
@given(day=st.dates(date(1990, 1, 1), date(2040, 1, 1)))
def test_a_column_in_any_usual_form_gives_its_days(form, day):
    days = [day, date(2024, 12, 31)]

    assert days_of([one.strftime(form) for one in days]) == list(map(str, days))


@pytest.mark.parametrize(
    "cell", ["01/02/2024", "May 2024", "3 May", "a week ago", "2024-02-30", "5"]
)
def test_a_day_is_never_guessed(cell):
    assert days_of([cell]) == [None]


def test_a_column_that_mixes_both_orders_gives_only_its_certain_days():
    assert days_of(["13/01/2024", "01/13/2024", "01/02/2024"]) == [*["2024-01-13"] * 2, None]


def test_the_user_can_give_the_order_of_day_and_month():
    assert days_of(["01/02/2024"], "dmy") + days_of(["01/02/2024"], "mdy") == [
        "2024-02-01",
        "2024-01-02",
    ]


@pytest.mark.parametrize("cell", ["1307547902", "1307547902.5", "1307547902000", "40702"])
def test_epoch_times_and_a_spreadsheets_serial_numbers_give_their_day(cell):
    assert days_of([cell]) == ["2011-06-08"]
