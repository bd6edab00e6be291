"""From voted pairs of reviews to preferences and their report."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from modeling.common.errors import InputError
from modeling.common.progress import Progress, ignore_progress
from modeling.common.settings import RankSettings
from modeling.files.reviews import Review
from modeling.reader.reading import Reader
from modeling.schemes.learned.fitting import Choices, choices_of, fit_preferences, joined
from modeling.schemes.learned.held_out import accuracy_of, held_out_leads
from modeling.schemes.learned.preferences import NAMED_TRAITS, Preferences, judge_corpus
from modeling.schemes.learned.report import Report, verdict_on
from modeling.schemes.ranking import prepare
from modeling.text.words import wording_key

_WORTH_NAMING = 1.0  # a trait's weight, in log-odds


class VotedPair(NamedTuple):
    first: str  # review ids
    second: str
    for_first: int
    for_second: int


class TrainingVotes:
    """Gathers votes corpus by corpus. A pair that is met again gains votes, and stays one pair."""

    def __init__(self) -> None:
        self._parts: list[Choices] = []
        # By the wording keys of a pair, lowest first. In the order of the parts' rows.
        self._votes: defaultdict[tuple[int, int], list[int]] = defaultdict(lambda: [0, 0])
        self._venues: dict[tuple[str, str], int] = {}

    @property
    def pairs(self) -> list[tuple[int, int]]:
        return list(self._votes)

    def add(
        self,
        reviews: Sequence[Review],
        voted: Iterable[VotedPair],
        reader: Reader,
        on_progress: Progress = ignore_progress,
    ) -> None:
        """`reviews` are all that were ranked together, since `surprise` compares them."""
        corpus = prepare(reviews, RankSettings()).corpus
        judged = judge_corpus(corpus, reader, on_progress)
        place = {review.review_id: row for row, review in enumerate(corpus.reviews)}
        new, venues = [], []
        for pair in voted:
            sides = (place[pair.first], pair.for_first), (place[pair.second], pair.for_second)
            keys, rows, votes = zip(
                *sorted((wording_key(corpus.reviews[row].text), row, n) for row, n in sides),
                strict=True,
            )
            # No preference can move a review that has no words.
            if not judged.has_words[list(rows)].all():
                continue
            if keys not in self._votes:
                # A venue that was uploaded twice must not be both taught and held out.
                review = corpus.reviews[rows[0]]
                venue = review.venue_id, review.venue_name
                venues.append(self._venues.setdefault(venue, len(self._venues)))
                new.append(rows)
            for side, count in enumerate(votes):
                self._votes[keys][side] += count
        if new:
            pairs = np.array(new)
            self._parts.append(choices_of(judged, pairs, np.zeros_like(pairs), np.array(venues)))

    def choices(self) -> Choices:
        if not self._parts:
            raise InputError("No decided vote is on two reviews with words, so none can teach.")
        self._parts = [joined(self._parts)]  # so that they are not held twice
        return replace(self._parts[0], votes=np.array(list(self._votes.values())))


def learn(
    choices: Choices, on_progress: Progress = ignore_progress
) -> tuple[Preferences | None, Report]:
    on_progress("Fitting the votes", 0)
    preferences, venues, accuracy = fit_preferences(choices), len(np.unique(choices.venue)), None
    if venues > 1:
        accuracy = accuracy_of(
            choices, held_out_leads(choices, on_progress) if preferences else None
        )
    weights = dict(zip(NAMED_TRAITS, preferences.weights if preferences else [], strict=False))
    strongest = sorted(weights, key=lambda name: -abs(weights[name]))
    return preferences, Report(
        verdict=verdict_on(preferences is not None, accuracy, venues),
        changed=preferences is not None,
        vote_count=int(choices.votes.sum()),
        pair_count=len(choices.votes),
        venue_count=venues,
        accuracy=accuracy,
        favours=[name for name in strongest if weights[name] >= _WORTH_NAMING],
        avoids=[name for name in strongest if weights[name] <= -_WORTH_NAMING],
    )
