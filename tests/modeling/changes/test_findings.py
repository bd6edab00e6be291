from datetime import date
from itertools import combinations

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import hypergeom

from modeling.changes.aspects import aspect_standings
from modeling.changes.exact import fisher, tail_chances
from modeling.changes.findings import find_changes
from modeling.changes.highlights import good_news, without_repeats
from modeling.changes.results import Finding
from modeling.changes.shared import concerns_of, shared_themes
from modeling.changes.topics import points_of
from modeling.changes.venue import Period, Venue
from tests.support.invented_records import Writer, venue_of

LIFT = [
    "The lift was broken.",
    "No lift again, so we dragged all our bags up six floors and then had to carry the pram too.",
    "Lift out of order all week.",
    "We had to take the stairs.",
    "The elevator is down.",
    "Still no working lift!",
]


def with_new_problem(write, earlier=100):
    return venue_of(write.gripes(earlier), [*(write.says(t, 1) for t in LIFT), *write.gripes(14)])


@given(st.integers(1, 300), st.data())
def test_tail_chances_are_the_hypergeometric_ones(population, data):
    drawn, marked = (data.draw(st.integers(0, population)) for _ in range(2))
    expected = hypergeom.sf(np.arange(marked + 1) - 1, population, marked, drawn)
    assert tail_chances(population, drawn, np.array([marked]))[0] == pytest.approx(expected)


def test_fishers_lady_tasting_tea():
    assert fisher(4, 4, 0, 4) == pytest.approx(1 / 70)


def test_every_incident_of_the_period_is_listed_by_kind():
    write = Writer()
    pests = [write.says("A cockroach.", incident="contamination") for _ in range(40)]
    venue, period = venue_of(pests[:10], [*pests[10:], write.says(incident="theft")])
    found = [one for one in find_changes(venue, period) if one.kind == "incident"]
    assert [(one.subject, sorted(one.reviews)) for one in found] == [
        ("contamination", list(range(10, 40))),
        ("theft", [40]),
    ]
    assert found[0].summary == "Possibly reported in 30 reviews, and in 10 of the 10 before."


def test_a_new_problem_is_one_theme_with_its_reviews_label_and_chart():
    (theme,) = find_changes(*with_new_problem(Writer()))
    assert (theme.kind, theme.direction, theme.subject) == ("theme", "worse", "lift")
    assert sorted(theme.reviews) == list(range(100, 106))
    assert "lift" in theme.label.lower()
    assert len(theme.label) < 40
    assert theme.summary == "6 of 20 reviews raise this, against none of the 100 before."
    assert {quote.text for quote in theme.quotes} == set(LIFT)
    points = theme.chart.points
    assert [sum(p.value for p in points if p.in_period == now) for now in (False, True)] == [0, 6]
    assert (points[-1].label, points[-1].in_period) == ("Dec 2023", True)
    assert msgspec.json.decode(msgspec.json.encode(theme), type=Finding) == theme


def test_a_complaint_is_not_named_by_the_one_review_that_shrugs_it_off():
    write = Writer()
    shrug = write.says("Lift broken, stairs fine.", 1, praise=2, blame=0.5)
    now = [shrug, *(write.says(text, 1) for text in LIFT), *write.gripes(13)]
    (theme,) = find_changes(*venue_of(write.gripes(100), now))
    assert (theme.direction, 100 in theme.reviews) == ("worse", True)
    assert "fine" not in theme.label


def test_words_of_like_meaning_are_near_where_the_readers_vectors_are_not():
    write = Writer()
    words = "dog", "puppy", "mattress", "bed", "elevator", "stairs", "invoice", "receipt"
    venue, _ = venue_of([write.says(word, topic=1) for word in words], [])
    points = points_of(venue.statements)
    assert (points @ points.T - np.eye(8)).argmax(axis=1).tolist() == [1, 0, 3, 2, 5, 4, 7, 6]


def test_passing_remarks_are_no_theme():
    write = Writer()
    remarks = [write.says(topic=1, notable=-2, blame=-2) for _ in range(6)]
    now = [write.says(topic=1), *remarks, *write.gripes(13)]
    assert find_changes(*venue_of(write.gripes(100), now)) == []


def test_two_new_problems_are_two_themes():
    write = Writer()
    now = [write.says(topic=topic) for topic in (1, 2) for _ in range(7)]
    found = find_changes(*venue_of(write.gripes(200), [*now, *write.gripes(6)]))
    assert sorted(sorted(one.reviews) for one in found) == [
        list(range(200, 207)),
        list(range(207, 214)),
    ]


def test_a_complaint_that_was_always_there_is_no_theme():
    write = Writer()
    said = [write.says(topic=1) if n % 3 == 0 else write.gripes(1)[0] for n in range(120)]
    assert find_changes(*venue_of(said[:100], said[100:])) == []


def test_the_order_of_reviews_makes_no_difference():
    venue, period = with_new_problem(Writer(), earlier=40)
    backwards = Venue(venue.reviews[::-1])
    found = find_changes(backwards, Period(period.now[::-1], period.before[::-1]))
    assert found == find_changes(venue, period) != []


def test_shuffled_dates_rarely_show_a_change():
    write, alarms = Writer(), 0
    said = [*write.gripes(44, 8), *(write.says(topic=1, criticised=["food"]) for _ in range(16))]
    venue, _ = venue_of(said, [], stars=write.random.integers(1, 6, 60).tolist())
    for _ in range(100):
        alarms += bool(find_changes(venue, Period.of(venue, write.random.permutation(60)[:15])))
    assert alarms <= 8


@pytest.mark.parametrize(("earlier", "latest"), [(0, 0), (0, 5), (5, 0), (1, 1), (3, 3)])
@pytest.mark.parametrize("kind", ["unread", "praise", "copies"])
def test_a_venue_with_next_to_nothing_has_no_changes(earlier, latest, kind):
    said = {"unread": ("?", b""), "praise": Writer().praises(), "copies": Writer().says()}[kind]
    venue, period = venue_of([said] * earlier, [said] * latest)
    assert find_changes(venue, period) == []
    assert good_news(venue, period.now) == aspect_standings(venue) == []
    assert shared_themes({"only": concerns_of(venue, period)}) == []


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 2), st.integers(-5, 5)), max_size=40))
def test_findings_name_only_the_periods_reviews(reviews):
    write, sides = Writer(), ([], [])
    for now, topic, odds in reviews:
        mood = {"notable": odds, "blame": odds, "criticised": ["food"] * (topic == now)}
        sides[now].append(write.says("Cold soup, cold tea.", topic * now, **mood))
    stars = [5] * len(sides[0]) + [1] * len(sides[1])
    venue, period = venue_of(*sides, stars)
    for finding in find_changes(venue, period):
        assert {quote.review for quote in finding.quotes} <= set(finding.reviews)
        assert period.now[list(finding.reviews)].all()
        assert 0 < finding.p_value <= 0.035
    shared = shared_themes(dict.fromkeys("abc", concerns_of(venue, period)))
    assert all(period.now[quote.review] for one in shared for _, quote in one.quotes)


def test_an_aspect_moves_either_way():
    write = Writer()
    good, bad = write.praises(praised=["service"]), write.says(criticised=["service"], notable=-4)
    pleased, annoyed = [good] * 19 + [bad], [good] * 8 + [bad] * 12

    def aspects(before, now):
        return [one for one in find_changes(*venue_of(before * 3, now)) if one.kind == "aspect"]

    (worse,), (better,) = aspects(pleased, annoyed), aspects(annoyed, pleased)
    assert (worse.label, worse.direction) == ("More complaints about the service", "worse")
    assert worse.summary == (
        "12 of 20 reviews criticise the service (60%), against 3 of 60 before (5%)."
    )
    assert worse.reviews == tuple(range(68, 80))
    assert (better.label, better.before, better.now) == ("More praise for the service", 0.4, 0.95)
    assert [quote.text for quote in better.quotes] == ["Lovely."] * 3


def test_reviews_that_only_say_more_move_no_aspect():
    write = Writer()
    judging = [write.praises(praised=["food"]), write.says(criticised=["food"], notable=-4)] * 10
    found = find_changes(*venue_of(judging + [write.praises()] * 180, judging))
    assert [one for one in found if one.kind == "aspect"] == []


def test_stars_are_tested_as_by_trying_every_period():
    stars = [5.0] * 9 + [4.0] * 5 + [2.0, 1.0, 2.0, 1.0, 4.0]
    said = [Writer().praises()] * len(stars)
    (found,) = find_changes(*venue_of(said[:14], said[14:], stars, dated=False))
    exact = 2 * np.mean([sum(five) <= 10 for five in combinations(stars, 5)])
    assert found.p_value == pytest.approx(exact, abs=0.001)
    assert (found.label, found.direction) == ("Stars fell from 4.6 to 2.0", "worse")
    assert [(p.label, p.value) for p in found.chart.points] == [("Earlier", 4.643), ("Latest", 2)]


def test_a_period_includes_both_its_days_and_ignores_what_follows():
    venue, _ = venue_of([Writer().says()] * 5, [])
    period = Period.between(venue, date(2023, 1, 4), date(2023, 1, 10))
    assert period.now.tolist() == [False, True, True, True, False]
    assert period.before.tolist() == [True, False, False, False, False]


@pytest.mark.parametrize(
    ("good", "bad", "verdict"),
    [(5, 0, ""), (8, 0, "praised"), (1, 9, "criticised"), (4, 3, ""), (30, 25, "mixed")],
)
def test_a_verdict_needs_evidence(good, bad, verdict):
    write = Writer()
    said = [write.praises(praised=["price"])] * good + [write.says(criticised=["price"])] * bad
    (standing,) = aspect_standings(venue_of(said, [])[0])
    assert (standing.praised, standing.criticised, standing.verdict) == (good, bad, verdict)


def test_good_news_is_striking_praise_of_the_period_said_once():
    write, deed = Writer(), "The night porter drove to the airport with our passports."
    venue, period = venue_of(
        [write.praises(deed, striking=2)],
        [
            write.praises("The food was nice and the staff were nice as well."),
            write.praises(deed, 1, striking=1),
            write.praises(deed, 1, striking=0),
            write.praises(
                "It would be perfect if only the pool were open later.", blame=0, striking=2
            ),
        ],
    )
    assert [quote.review for quote in good_news(venue, period.now)] == [2]


def test_repeats_are_dropped_and_so_is_what_was_said_elsewhere():
    write = Writer()
    venue, _ = venue_of([write.says(topic=topic) for topic in (1, 1, 2, 3, 3)], [])
    quotes = [venue.quote(statement) for statement in range(5)]
    assert without_repeats(venue, quotes[:4], said=quotes[4:]) == [quotes[0], quotes[2]]


def test_a_theme_crosses_venues_if_it_is_new_at_several():
    write, concerns = Writer(), {}
    for number in range(12):
        usual = [write.says("Slow, rude service.", 2) for _ in range(5)]
        odd = [write.says(f"Odd{number}x{n} one{number}x{n} out{number}x{n}.") for n in range(20)]
        before, now = usual[1:] + odd[4:], usual[:1] + odd[:4]
        now += [write.says("The lift was broken all week.", 1)] if number < 5 else []
        concerns[f"v{number}"] = concerns_of(*venue_of(before, now))
    (theme,) = shared_themes(concerns)
    assert sorted(theme.venues) == ["v0", "v1", "v2", "v3", "v4"]
    assert "lift" in theme.label.lower()
