"""`items` and `opinions`."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cached_property, partial
from math import isnan
from typing import Any, NamedTuple, Unpack

import numpy as np

from modeling.common.errors import InputError
from modeling.common.phrasing import counted
from modeling.common.settings import ItemSettings
from modeling.evaluation.items import evaluate_items, item_statistics
from modeling.evaluation.report_tables import statistics_table
from modeling.evaluation.results import Results
from modeling.evaluation.tables import ResultTable
from modeling.files.items import Menus, read_item_scores, read_menus, read_truth
from modeling.items.base import ItemContext, ItemScheme, ItemScores, VenueItems
from modeling.items.opinions import OpinionRow, OpinionRows
from modeling.items.preparing import prepare_items
from modeling.items.ranking import RankedItem, rank_items_by_each
from modeling.items.schemes import DEFAULT_ITEM_SCHEME, ITEM_SCHEMES
from modeling.items.schemes.outside import outside_item_scheme
from modeling.reader.reading import Reader
from samr_platform.library.calls import Call, ReviewOptions, listed
from samr_platform.library.display import Block
from samr_platform.library.evaluations import Evaluation
from samr_platform.library.schemes import (
    FUNCTION_DESCRIPTION,
    chosen_schemes,
    named_sources,
    scores_in,
)
from samr_platform.library.sources import FilePath, Source
from samr_platform.library.tables import PaperTable, Table


class Mention(NamedTuple):
    venue_id: str
    item: str
    review_id: str
    text: str  # the whole review, of which text[start:end] names the item
    start: int
    end: int
    leaning: float | None  # the reader's, from -1, surely against, to 1
    stars: float | None


class MenuLine(NamedTuple):
    venue_id: str
    item: str


# Given one venue's mentions, it gives a score by item. Higher is better.
ItemRanker = Callable[[Table[Mention]], Any]
OneItemScheme = str | ItemRanker | Mapping[str, ItemRanker]
ItemSchemes = OneItemScheme | Iterable[OneItemScheme]


class ItemOptions(ReviewOptions, total=False):
    schemes: ItemSchemes  # another spelling of `scheme`
    scores: Mapping[str, Source]  # a new scheme's name → venue_id, item and score
    seed: int
    dimensions: int
    negatives: int
    edge_samples: int
    window: int
    min_count: int
    positive_words: FilePath | Iterable[str]


class Items(Table[RankedItem]):
    menu: Table[MenuLine]  # the items, to edit and pass back
    evaluation: Evaluation | None = None  # against `truth`
    _statistics: Callable[[], ResultTable]

    @cached_property
    def statistics(self) -> PaperTable:
        """Of the reviews and items, as in the second paper."""
        return PaperTable(self._statistics())

    def _blocks(self) -> Iterator[Block]:
        yield from super()._blocks()
        yield from self.evaluation._blocks() if self.evaluation else ()


def items(
    reviews: Source,
    scheme: ItemSchemes | None = None,
    *,
    menu: Source | None = None,
    truth: Source | None = None,
    invented: bool = False,
    **options: Unpack[ItemOptions],
) -> Items:
    """Rank each venue's dishes, or each city's attractions: a row for each item and scheme.

    `menu` has venue_id and item; without it, or an item column, names are proposed. `truth` adds
    mean_stars, and gives the result an `evaluation`, which `invented` marks as made up. `scheme`
    defaults to "opinion", or with `truth` to all. It may be a function that is given a venue's
    mentions, and returns a score by item.
    """
    with Call(options, ItemOptions) as call:
        default = DEFAULT_ITEM_SCHEME if truth is None else None
        settings = call.settings(ItemSettings, positive_words=call.words("positive_words"))
        read = call.reviews(reviews)
        venues = {review.venue_id for review in read}
        known = dict(ITEM_SCHEMES) | dict(_outside_schemes(call, venues))
        schemes = chosen_schemes(call, scheme, default, known, _function_scheme)
        menus, stars = _menus(call, menu, venues), None
        if truth is not None:
            stars = call.read(partial(read_truth, venues=venues), truth, "truth")
        context, _, notes = prepare_items(read, menus, settings, Reader(), call.progress)
        call.note(*notes)

        rows, unavailable = rank_items_by_each(context, schemes, call.progress)
        if unavailable and (scheme is not None or "schemes" in call.options):
            raise InputError(next(iter(unavailable.values())))
        lines = [(venue.venue_id, item) for venue in context.venues for item in venue.items]
        unranked = sum(row.rank is None for row in rows) // (len(schemes) - len(unavailable))
        call.note(
            f"Ranked {counted(len(lines) - unranked, 'item')} of "
            f"{counted(len(context.venues), 'venue')}."
            + (f" Listed with no rank, as nobody mentions them: {unranked:,}." if unranked else "")
        )
    result = Items(RankedItem, rows, call.notes)
    result.menu = Table(MenuLine, lines)
    if stars:
        report = evaluate_items(rows, stars, unavailable, context)
        result.evaluation = Evaluation.of(Results(report, invented=invented))
    result._statistics = partial(_statistics, context, invented=invented)
    return result


def _outside_schemes(call: Call, venues: Collection[str]) -> Iterator[tuple[str, ItemScheme]]:
    for name, source in named_sources(call, "scores").items():
        if name in ITEM_SCHEMES:
            raise InputError(f"The name '{name}' is taken. Choose another.")
        scores = call.read(partial(read_item_scores, venues=venues), source, "scores")
        yield name, outside_item_scheme(name, scores.copy)


def _statistics(context: ItemContext, *, invented: bool) -> ResultTable:
    return statistics_table(item_statistics(context)).marked(invented=invented)


def opinions(
    reviews: Source, *, menu: Source | None = None, **options: Unpack[ReviewOptions]
) -> Table[OpinionRow]:
    """What each review praises or blames, and the line of `menu` that it is about."""
    with Call(options, ReviewOptions) as call:
        found = opinions_in(call, reviews, menu)
        rows = list(found)
        call.note(found.summary)
    return Table(OpinionRow, rows, call.notes)


def opinions_in(call: Call, reviews: Source, menu: Source | None) -> OpinionRows:
    """They are found as they are iterated, so the command can write each at once."""
    read = call.reviews(reviews)
    menus = _menus(call, menu, {review.venue_id for review in read})
    return OpinionRows(read, menus, Reader(), call.progress)


def menu_lines(menu: Source) -> Source:
    """A menu may also come as items by venue id, or as one venue's items."""
    if isinstance(menu, Mapping) and "item" not in menu:
        return [MenuLine(venue, item) for venue, lines in menu.items() for item in listed(lines)]
    if isinstance(menu, list | tuple):
        return [{"item": line} if isinstance(line, str) else line for line in menu]
    return menu


def _menus(call: Call, menu: Source | None, venues: Collection[str]) -> Menus:
    if menu is None:
        return {}
    menus, notes = call.read(partial(read_menus, venues=venues), menu_lines(menu), "menu")
    call.note(*notes)
    return menus


def _function_scheme(name: str, function: ItemRanker) -> ItemScheme:
    def score(venue: VenueItems) -> ItemScores:
        scores, mentioned = np.zeros(len(venue.items)), np.flatnonzero(venue.mention_counts)
        if len(mentioned):
            given, names = function(_mentions(venue)), [venue.items[one] for one in mentioned]
            if not hasattr(given, "keys"):
                raise InputError(f"{name} must return a dict from item to score.")
            scores[mentioned] = scores_in(given, names, name, "item")
        if np.isnan(scores).any():
            raise InputError(f"{name} gave '{venue.items[np.isnan(scores).argmax()]}' no score.")
        return ItemScores(scores)

    return ItemScheme(
        name, name, FUNCTION_DESCRIPTION, lambda context: list(map(score, context.venues))
    )


def _mentions(venue: VenueItems) -> Table[Mention]:
    found, rows = venue.mentions, []
    columns = found.review, found.item, found.start, found.end, found.leaning
    for place, item, start, end, leaning in zip(*(one.tolist() for one in columns), strict=True):
        review, known = venue.reviews[place], None if isnan(leaning) else leaning
        named = venue.venue_id, venue.items[item], review.review_id
        rows.append((*named, review.text, start, end, known, review.stars))
    return Table(Mention, rows)
