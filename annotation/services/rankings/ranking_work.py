"""What starting and doing a run has in common with an evaluation."""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from annotation.models import Dataset, Review
from annotation.services.rankings.schemes import chosen_schemes
from modeling.common.arrays import Ints
from modeling.common.settings import RankSettings
from modeling.files.reviews import Review as ReviewRow
from modeling.text.language import stop_words_for

_ROWS_A_FETCH = 10_000
_LANGUAGE_SAMPLE = 200


def work_fields(dataset: Dataset, schemes: Sequence[str], settings: RankSettings) -> dict[str, Any]:
    return asdict(settings) | {
        "dataset": dataset,
        "last_import": dataset.imports.latest("pk"),
        "schemes": [scheme.name for scheme in chosen_schemes(dataset, schemes)],
        "stop_words": sorted(
            usual_stop_words(dataset) if settings.stop_words is None else settings.stop_words
        ),
    }


def usual_stop_words(dataset: Dataset) -> frozenset[str]:
    """By the languages of reviews spread evenly over the dataset."""
    reviews = Review.objects.filter(source__dataset=dataset)
    if dataset.review_count > _LANGUAGE_SAMPLE:
        keys = Review.everything.filter(source__in=dataset.imports.all()).values_list(
            "pk", flat=True
        )
        first, last = keys.earliest("pk"), keys.latest("pk")
        reviews = reviews.filter(
            pk__in=range(first, last + 1, (last - first) // _LANGUAGE_SAMPLE + 1)
        )
    return stop_words_for(list(reviews.values_list("text", flat=True)))


def each_review(
    dataset: Dataset, last_import_id: int
) -> Iterator[tuple[ReviewRow, tuple[int, int]]]:
    """With its (venue, review) primary keys."""
    described = dataset.venues.values_list("pk", "key", "name", "named", "category")
    venues = {pk: (key, name if named else "", kind) for pk, key, name, named, kind in described}
    rows = Review.up_to(last_import_id).filter(source__dataset=dataset)
    once = dict[str, str]().setdefault  # users, stars and dates repeat
    columns = "pk", "venue", "key", "text", "user_key", "stars", "date", "item"
    for pk, venue, key, text, *rest in rows.values_list(*columns).iterator(_ROWS_A_FETCH):
        yield ReviewRow._make((text, key, *venues[venue], *map(once, rest, rest))), (venue, pk)


def load_reviews(dataset: Dataset, last_import_id: int) -> tuple[list[ReviewRow], Ints]:
    """The reviews, and for each a row with its venue's primary key and its own."""
    reviews, keys = [], array("q")
    for review, own in each_review(dataset, last_import_id):
        reviews.append(review)
        keys.extend(own)
    return reviews, np.array(keys).reshape(-1, 2)
