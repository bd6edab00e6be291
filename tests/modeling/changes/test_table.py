"""With the reader's own networks, on invented reviews."""

from datetime import date, timedelta
from itertools import product

import numpy as np
import pytest

from modeling.changes.highlights import good_news
from modeling.changes.reading import cached_records, read_records
from modeling.changes.records import STATEMENT
from modeling.changes.table import change_table
from modeling.changes.venue import ReadReview, Venue
from modeling.common.errors import InputError
from modeling.files.reviews import Review
from modeling.reader.answers import ASPECTS
from modeling.schemes.surprise.judging import judge

THINGS = "breakfast", "bed", "view", "bar", "staff", "garden", "coffee", "shower", "lobby", "pool"
VERDICTS = "lovely", "excellent", "very good", "fine", "disappointing", "great", "wonderful"
ROUTINE = [f"The {thing} was {verdict}." for verdict, thing in product(VERDICTS, THINGS)]
NO_WIFI = [
    "The wifi was down for our whole stay.",
    "Nice room. Sadly I could not get online to do any work. We liked the garden.",
    "No internet connection at all, and nobody could fix it.",
    "Das WLAN hat überhaupt nicht funktioniert.",
    "Impossible de se connecter à internet dans la chambre.",
    "The wireless network kept dropping out.",
]
ILL = "Nice decor. We both had food poisoning after the oysters and were vomiting all night."


def table_of(reader, texts, **period):
    reviews = [Review(text, f"r{n}", "inn", "The Inn", stars="4") for n, text in enumerate(texts)]
    days = [str(date(2024, 1, 1) + timedelta(n)) for n in range(len(texts))]
    return change_table(reviews, days, reader=reader, **period)


def test_a_new_problem_in_several_languages_and_an_incident_each_get_a_row(reader):
    table = table_of(reader, [*ROUTINE, *NO_WIFI, ILL, *ROUTINE[:6]], since="2024-03-11")
    incident, theme = (row for row in table.rows if row.kind != "aspect")
    assert incident[:5] == ("inn", "The Inn", "incident", "Illness or unsafe food", "r76")
    assert incident.quotes == ILL.removeprefix("Nice decor. ")
    found, planted = set(theme.review_ids.split()), {f"r{n}" for n in range(70, 76)}
    assert {"r71", "r73", "r74"} < found <= planted
    assert any(word in theme.label for word in ("wifi", "internet", "wireless", "online"))


def test_anger_about_nothing_in_particular_is_no_theme(reader):
    angry = "Never again!", "Awful.", "So disappointing.", "Avoid this place.", "A waste of time."
    table = table_of(reader, [*ROUTINE, *angry, *ROUTINE[:6]], since="2024-03-11")
    assert [row.label for row in table.rows if row.kind == "theme"] == []


@pytest.mark.parametrize(
    ("text", "is_news"),
    [
        ("The manager drove to the airport himself to bring us the passports we had left.", True),
        ("Our waiter Joel remembered every order and made the whole evening special.", True),
        ("Lovely rooms and great service, far better than the Hilton across the street.", True),
        ("Wonderful hotel with friendly staff, spotless rooms and a perfect location!", False),
    ],
)
def test_good_news_is_a_deed_a_person_or_a_comparison_won(reader, text, is_news):
    venue = Venue([ReadReview(0, text, *read_records([text], reader))])
    assert bool(good_news(venue, venue.is_read)) == is_news


def test_what_is_after_the_period_is_not_reported(reader):
    table = table_of(reader, [*ROUTINE[:5], ILL], since="2024-01-01", until=date(2024, 1, 5))
    assert table.rows == []
    assert table.notes[0] == "With no earlier reviews, so only incidents: 1 venue."


def test_a_review_that_was_not_read_is_no_all_clear(reader):
    table = table_of(
        reader, ["Ada kecoa di dalam sup saya, sangat menjijikkan."], since="2024-01-01"
    )
    assert "Not read, for having no words of a known language: 1 review." in table.notes


def test_an_empty_period_says_when_the_reviews_are(reader):
    notes = table_of(reader, ROUTINE[:3], since="2030-01-01").notes
    assert notes == ["No review is in the period. They run from 2024-01-01 to 2024-01-03."]


@pytest.mark.parametrize(
    ("period", "message"),
    [
        ({"since": "last week"}, "must be a day such as 2024-03-01"),
        ({"since": "2024-01-011"}, "must be a day"),
        ({"since": "2024-02-01", "until": "2024-01-01"}, "before it starts"),
    ],
)
def test_a_bad_period_is_refused(reader, period, message):
    with pytest.raises(InputError, match=message):
        table_of(reader, ROUTINE[:3], **period)


def test_reviews_without_dates_are_refused():
    with pytest.raises(InputError, match="no dates"):
        change_table([Review("Fine.", "r1")], [None], since="2024-01-01")


def test_a_record_depends_on_its_text_alone(reader):
    texts = [*NO_WIFI, "", "12345", "Ruoka oli todella hyvää ja palvelu oli erittäin ystävällistä."]
    records = read_records(texts, reader)
    assert records == [read_records([text], reader)[0] for text in texts]
    assert cached_records(texts, reader) == cached_records(texts, reader) == records
    assert records[-3:] == [b""] * 3


def test_a_record_has_each_sentences_aspects(reader):
    (record,) = read_records(["The pasta was superb. Our waiter was very rude."], reader)
    food, service = (1 << ASPECTS.index(name) for name in ("food", "service"))
    rows = np.frombuffer(record, STATEMENT)[["start", "end", "praised", "criticised"]]
    assert rows.tolist() == [(0, 21, food, 0), (22, 47, 0, service)]


def test_incidents_are_those_that_surprise_flags(reader):
    texts = [ILL, "My wallet was stolen. Then a rat ran over the bed.", "To die for!", *NO_WIFI]
    kinds = [np.frombuffer(one, STATEMENT)["incident"].max() for one in read_records(texts, reader)]
    assert kinds == judge(texts, np.zeros(len(texts), int), reader).explanations.incident.tolist()
    assert np.count_nonzero(kinds) == 2
