"""Lists that are worked out in arrays, against a plain reading of every row."""

import random
from collections import Counter
from datetime import date

import pytest

from annotation.models import Correlations, JudgedOrder, RankedReview, RankingOrder
from annotation.services.datasets.additions.merging import merge_venues
from annotation.services.datasets.additions.undoing import undo_import
from annotation.services.datasets.datasets import import_dataset
from annotation.services.rankings import ranked_lists
from annotation.services.rankings.ranked_lists import Filters, ListByRank, ListByScore, orders_of
from annotation.services.rankings.runs import index_older_run, start_run
from modeling.common.settings import RankSettings
from tests.support.samples import csv_bytes
from tests.support.steps import work
from tests.support.uploads import send

WORDS = ["soup", "bread", "rude", "cosy", "queue", "terrace"]
TEXTS = "I found a cockroach in my soup.", "Lovely bread.", "อาหารอร่อยมากและบริการดี", "?!"


def reviews_file(count, mark):
    chance = random.Random(mark)
    venues = [("z", "Zinc", "Bar"), ("a", "Soup Stop", "Café"), ("m", "Mill", "Bar")]
    rows = (
        (
            f"{mark}{number}",
            *chance.choice([*venues, (mark, mark, "")]),
            TEXTS[number % 4] if number < 8 else " ".join(chance.sample(WORDS, 2)),
            f"2024-0{chance.randint(1, 4)}-15" if number % 9 else "",
        )
        for number in range(count)
    )
    return csv_bytes(rows, ["review_id", "venue_id", "venue_name", "category", "text", "date"])


@pytest.fixture
def run(db):
    dataset = import_dataset(file_name="first.csv", content=reviews_file(50, "old"))
    send(reviews_file(15, "new"), dataset)
    settings = RankSettings(topics=2, min_count=2, rounds=2)
    run = start_run(dataset, settings=settings, schemes=["chi2", "surprise", "samr-vt"])
    work()
    send(reviews_file(5, "unseen"), dataset)
    return run


def plainly(rows, asked):
    def fits(row):
        words = f"{row.review.text} {row.venue.name}".lower().replace(".", "").split()
        own = vars(row) | {"venue_id": row.venue.key, "category": row.venue.category}
        own["added_by"] = row.review.source_id
        own["incident"] = "any" if asked.get("incident") == "any" and row.incident else row.incident
        return (
            all(own[name] == value for name, value in asked.items() if name in own)
            and asked.get("search", words[0]) in words
            and asked.get("reason", "") in row.reasons
        )

    seen, dated = Counter(), asked.keys() & {"since", "until"}
    since, until = asked.get("since", date.min), asked.get("until", date.max)
    for row in rows:
        if not dated or (row.review.day and since <= row.review.day <= until):
            seen[row.ranking_id, row.venue_id] += 1
            if seen[row.ranking_id, row.venue_id] <= asked.get("max_rank", 999) and fits(row):
                yield row


def paged(listed, size):
    return [row for start in range(0, len(listed), size) for row in listed[start : start + size]]


def test_any_filters_give_what_reading_every_row_would(run, monkeypatch):
    monkeypatch.setattr(ranked_lists, "_VENUES_A_PART", 2)
    rows = list(RankedReview.objects.select_related("review", "venue"))
    rankings, chance = list(run.published_rankings), random.Random(0)
    choices = {
        "venue_id": ["z", "unseen"],
        "category": ["Bar"],
        "max_rank": [2, 0],
        "since": [date(2024, 2, 15)],
        "until": [date(2024, 3, 15)],
        "added_by": [run.last_import_id],
        "search": ["soup", "nowhere"],
        "topic": [1],
        "notable": [True, False],
        "reason": ["problem"],
        "polarity": ["negative"],
        "incident": ["any"],
        "unread": [True, False],
    }
    alone = [{name: value} for name, values in choices.items() for value in values]
    firsts = {name: values[0] for name, values in choices.items()}
    together = [dict(chance.sample(list(firsts.items()), 2)) for _ in range(15)]
    assert [one for one in firsts.items() if not any(plainly(rows, dict([one])))] == []

    for asked in [{}, {"max_rank": 2, "until": date(2024, 1, 31)}, *alone, *together]:
        expected, filters = list(plainly(rows, asked)), Filters(**asked)

        assert paged(ListByRank(run.dataset, rankings, filters), 47) == expected, asked
        parts = ListByRank(run.dataset, rankings, filters).parts(RankedReview.objects.all())
        assert [row for part in parts for row in part] == expected, asked
        own = [row for row in expected if row.ranking_id == rankings[0].pk]
        own.sort(key=lambda row: (row.score is None, -(row.score or 0), row.pk))
        by_score = ListByScore(run.dataset, orders_of(rankings)[0], filters)
        assert paged(by_score, 47) == own, asked

    scored = ListByScore(run.dataset, orders_of(rankings)[0], Filters(), scored_only=True)
    assert set(scored[:]) == set(rankings[0].rows.exclude(score=None))
    assert len(scored) < rankings[0].rows.count()


def test_an_older_run_gets_what_a_new_one_keeps_from_a_worker_or_when_asked(run):
    def kept():
        orders = RankingOrder.objects.order_by("pk").values_list()
        rhos = Correlations.objects.order_by("first", "second")
        return list(orders), list(rhos.values_list("first", "second", "venues"))

    def listed():
        return ListByRank(run.dataset, list(run.published_rankings), Filters())[:]

    before, rows = kept(), listed()
    RankingOrder.objects.all().delete()
    Correlations.objects.all().delete()

    index_older_run()

    assert kept() == before
    RankingOrder.objects.all().delete()
    assert listed() == rows
    assert kept() == before


def test_the_reviews_tab_is_the_same_by_its_order_as_by_its_rows(run, admin):
    queries = "", "all=1&page=2", "new=1&all=1", "search=soup", "unread=1", "incident=any"
    queries += "since=2024-03-01", "since=2030-01-01", "polarity=negative&until=2024-03-15"

    def shown():
        pages = (admin.get(f"/datasets/1/read/?{query}").context for query in queries)
        return [
            (list(one["page"]), one["page"].paginator.count, one["shortlisted"]) for one in pages
        ]

    def check():
        work()
        order, by_order = JudgedOrder.objects.get(), shown()
        assert order.up_to == run.dataset.imports.last()
        JudgedOrder.objects.all().delete()
        assert by_order == shown()
        assert sum(count > 0 for _, count, _ in by_order) == len(queries) - 1
        order.save()

    work()
    check()
    merge_venues(run.dataset, [[run.dataset.venues.get(key=key) for key in ("z", "m")]])
    check()
    undo_import(run.dataset.imports.last())
    check()
