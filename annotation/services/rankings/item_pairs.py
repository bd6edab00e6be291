"""Pairs of a venue's dishes on which two of an item run's schemes differ, with quotes on each."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from django.db.models import QuerySet

from annotation.models import ItemRun, RankedItem, Review, StudySource
from annotation.services.studies.pairs import NewGroup, NewPair, NewText
from modeling.common.arrays import Floats
from modeling.common.errors import InputError
from modeling.common.phrasing import counted, plural
from modeling.evaluation.disagreement import Pair, choose_pairs, choose_tops
from modeling.items.quotes import sample_quotes
from modeling.text.words import wording_key

Item = tuple[int, str]  # a venue, and the item's name


def item_wording(run: ItemRun, noun: str = "") -> dict[str, str]:
    of_items = (
        Review.up_to(run.last_import_id).filter(source__dataset=run.dataset_id).exclude(item="")
    )
    noun = noun or ("item" if of_items.exists() else "dish")  # an `item` column may hold anything
    return {
        "noun": noun,
        "group_noun": "venue",
        "question": f"Which {noun} would you recommend?",
        "instructions": (
            f"You see a venue, two of its {plural(noun)}, and what people say about each.\n"
            f"Choose the {noun} that you would recommend to a friend.\n"
            "If you cannot tell, choose Undecided."
        ),
    }


@dataclass
class ItemPairs:
    source: StudySource
    groups: Mapping[int, NewGroup]  # by venue
    rng: np.random.Generator
    avoid: set[frozenset[int]] = field(default_factory=set)
    sampled: dict[int, dict[str, list[str]]] = field(default_factory=dict)  # quotes, by venue

    @property
    def tops(self) -> bool:
        return self.source.pairing == StudySource.Pairing.TOP

    @cached_property
    def run(self) -> ItemRun:
        return ItemRun.objects.get(pk=self.source.item_run_id or 0)

    @cached_property
    def ranked(self) -> dict[str, dict[Item, RankedItem]]:
        """By scheme, in rank order. Only venues that have enough reviews."""
        venues: QuerySet[Any] = self.source.dataset.venues_up_to(self.run.last_import_id)
        large = venues.filter(seen_count__gte=self.source.min_reviews)
        ranked: dict[str, dict[Item, RankedItem]] = defaultdict(dict)
        for row in self.run.rows.filter(rank__isnull=False, venue__in=large.values("pk")):
            ranked[row.scheme][row.venue_id, row.item] = row
        return ranked

    def choose(self, scheme_a: int, scheme_b: int) -> tuple[list[NewPair], str]:
        """With a note if they are fewer than were asked for."""
        by_a, by_b = (self.ranked[self.source.study.schemes[one]] for one in (scheme_a, scheme_b))
        items = [item for item in by_a if item in by_b]
        venue_count, seed = len({venue for venue, _ in items}), self.rng.integers(2**31)
        while True:
            scores = np.array([[by_a[item].score, by_b[item].score] for item in items], float)
            chosen = self._chosen(items, scores, np.random.default_rng(seed)) if items else []
            # Nobody can judge an item with no quote, but a top item has no stand-in.
            venues = set() if self.tops else {items[pair.review_a][0] for pair in chosen}
            quoted = [item for item in items if item[0] not in venues or self._quotes(by_a[item])]
            if len(quoted) == len(items):
                break
            items = quoted
        pairs = []
        for pair in chosen:
            names = (str(items[place]) for place in (pair.review_a, pair.review_b))
            self.avoid.add(frozenset(map(wording_key, names)))
            one, other = by_a[items[pair.review_a]], by_a[items[pair.review_b]]
            texts = NewText(one.item, one.label), NewText(other.item, other.label)
            pairs.append(
                NewPair(
                    *(self.groups[one.venue_id], scheme_a, scheme_b, *texts),
                    *(self._context(one, other), pair.spearman, pair.rank_gap),
                )
            )
        return pairs, self._shortfall(len(pairs), venue_count)

    def _chosen(self, items: list[Item], scores: Floats, rng: np.random.Generator) -> list[Pair]:
        venues = [venue for venue, _ in items]
        places = {venue: place for place, venue in enumerate(dict.fromkeys(venues))}
        venue = np.array([places[one] for one in venues])
        sample_by = rng if self.source.is_sampled else None
        if self.tops:
            return choose_tops(
                venue, scores[:, 0], scores[:, 1], self.source.venues, sample_by=sample_by
            )
        try:
            return choose_pairs(
                *(venue, scores[:, 0], scores[:, 1]),
                lambda some: [str(items[place]) for place in some],
                replace(self.source.settings, min_reviews=2),  # which here counts items
                sample_by=sample_by,
                avoid=self.avoid,
            ).pairs
        except InputError:  # there are none, and its words for why are about reviews
            return []

    def _shortfall(self, found: int, venues: int) -> str:
        asked = self.source.venues * (1 if self.tops else self.source.pairs_per_venue)
        if found == asked:
            return ""
        why = "the same top item" if self.tops else "too few quoted items in opposite orders"
        return (
            f"Found {found:,} of the {counted(asked, 'pair')} asked for. Both schemes rank items "
            f"of {counted(venues, 'venue')} with {self.source.min_reviews} reviews or more"
            + (
                f", and in some they have {why}."
                if found * self.source.venues < asked * venues
                else "."
            )
        )

    def _context(self, *rows: RankedItem) -> str:
        """A part for each, under its name. The voting page puts each on its side."""
        parts = []
        for row in rows:
            quotes = [f"“{quote}”" for quote in self._quotes(row)] or ["No review is quoted."]
            parts.append("\n".join([f"{row.label}:", *quotes]))
        return "\n\n".join(parts)

    def _quotes(self, row: RankedItem) -> list[str]:
        """The run's own, for and against. Where it has none, some sentences that name the item."""
        for rows in self.ranked.values():
            own = rows.get((row.venue_id, row.item))
            if own and (own.quotes_for or own.quotes_against):
                return [*own.quotes_for.splitlines(), *own.quotes_against.splitlines()]
        if row.venue_id not in self.sampled:
            reviews = Review.up_to(self.run.last_import_id).filter(venue=row.venue_id)
            names = self.run.rows.filter(venue=row.venue_id, scheme=row.scheme)
            self.sampled[row.venue_id] = sample_quotes(
                list(reviews.order_by("pk").values_list("text", "item")),
                list(names.values_list("item", flat=True)),
                self.rng,
            )
        return self.sampled[row.venue_id][row.item]
