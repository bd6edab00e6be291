"""The schemes that a call names: built in, from a file of scores, or the user's own functions."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from numbers import Real
from types import MappingProxyType
from typing import Any, Literal

import numpy as np

from modeling.common.arrays import Floats
from modeling.common.errors import InputError
from modeling.common.phrasing import ENGLISH_STOP_WORDS, counted
from modeling.common.settings import RankSettings
from modeling.files.numbers import read_scores
from modeling.schemes import SCHEMES, schemes_named
from modeling.schemes.base import AnyScheme, Context, Scheme, Scores
from modeling.schemes.outside import check_scheme_name, outside_scheme
from samr_platform.library.calls import Call, Review, ReviewOptions, listed
from samr_platform.library.sources import FilePath, Source
from samr_platform.library.tables import Table

# Gives a score for each review, in order or by id. Higher is more unexpected.
ReviewRanker = Callable[[Table[Review]], Iterable[Any]]
OneScheme = str | ReviewRanker | Mapping[str, ReviewRanker]
Schemes = OneScheme | Iterable[OneScheme]
FUNCTION_DESCRIPTION = "A function of the user's."
_ALL_AT_ONCE = (
    "is given all the reviews at once, and returns a score for each, as in: "
    "lambda reviews: [len(one.text) for one in reviews]."
)
_STOP_WORDS = {"auto": None, "english": ENGLISH_STOP_WORDS, "none": frozenset[str]()}


class RunOptions(ReviewOptions, total=False):
    scores: Mapping[str, Source]  # a new scheme's name → review_id and score
    topics: int
    rounds: int
    penalty: float
    min_count: int
    seed: int
    aggregate: Literal["mean", "max"]
    stop_words: FilePath | Iterable[str]  # or "auto", "english" or "none"


class RankOptions(RunOptions, total=False):
    schemes: Schemes  # another spelling of `scheme`


def rank_settings(call: Call) -> RankSettings:
    choice = call.options.get("stop_words")
    built_in = isinstance(choice, str) and choice in _STOP_WORDS
    stop_words = _STOP_WORDS[str(choice)] if built_in else call.words("stop_words")
    return call.settings(RankSettings, stop_words=stop_words)


def review_schemes(call: Call, given: Schemes | None, default: str | None) -> list[Scheme]:
    """With nothing given and no default, all of them."""
    known = dict(SCHEMES)
    for name, scores in named_scores(call, "scores").items():
        known[name] = outside_scheme(name, partial(MappingProxyType, scores))
    return chosen_schemes(call, given, default, known, partial(_function_scheme, call))


def named_sources(call: Call, option: str) -> Mapping[str, Source]:
    sources = call.options.get(option, {})
    if not isinstance(sources, Mapping):
        raise InputError(f'{option} takes a dict from a name to scores: {{"mine": "scores.csv"}}.')
    for name in sources:
        check_scheme_name(name)
    return sources


def named_scores(call: Call, option: str) -> dict[str, dict[str, float]]:
    return {
        name: call.read(read_scores, by_review(source, "score"), "scores")
        for name, source in named_sources(call, option).items()
    }


def by_review(source: Any, column: str) -> Source:
    """Numbers may also come as a dict, or a pandas Series, by review id."""
    if not hasattr(source, "keys") or hasattr(source, "columns") or "review_id" in source:
        return source
    return [{"review_id": key, column: value} for key, value in source.items()]


def chosen_schemes(
    call: Call,
    given: Any,
    default: str | None,
    known: Mapping[str, AnyScheme],
    of_function: Callable[[str, Any], AnyScheme],
) -> list[AnyScheme]:
    if given is not None and "schemes" in call.options:
        raise TypeError("Give scheme or schemes, not both.")
    given = call.options.get("schemes", given)
    known, names = dict(known), []
    for one in listed((default or list(known)) if given is None else given):
        if isinstance(one, str):
            names.append(one)
            continue
        for name, function in (one if isinstance(one, Mapping) else {_name_of(one): one}).items():
            if not callable(function):
                raise InputError(f"A scheme is a name or a function, not {function!r:.60}.")
            if name in known:
                raise InputError(
                    f"The name '{name}' is taken. Give another: {{\"mine\": function}}."
                )
            check_scheme_name(name)
            known[name] = of_function(name, function)
            names.append(name)
    return schemes_named(names, known)


def _name_of(function: Any) -> str:
    function = function.func if isinstance(function, partial) else function
    name = getattr(function, "__name__", type(function).__name__).lower()
    return re.sub("[^a-z0-9_]", "", name).lstrip("_")[:40] or "function"


def _function_scheme(call: Call, name: str, function: ReviewRanker) -> Scheme:
    def score(context: Context) -> Scores:
        reviews = context.corpus.reviews
        # The input's order, which a ready list of scores would have. In a mixed dataset that
        # order would give the planted reviews away.
        shown = call.given if set(call.given) == set(reviews) else reviews
        table = call.table_of(shown)
        try:
            given = function(table)
        except AttributeError as error:
            if error.obj is table and (error.name in table.columns or hasattr("", str(error.name))):
                raise InputError(f"{name} {_ALL_AT_ONCE}") from error
            raise
        if isinstance(given, Real):
            raise InputError(f"{name} {_ALL_AT_ONCE}")
        places = {review.review_id: place for place, review in enumerate(shown)}
        scores = scores_in(given, list(places), name, "review")
        return Scores(scores[[places[review.review_id] for review in reviews]])

    return Scheme(name, name, FUNCTION_DESCRIPTION, score, exact=True)


def scores_in(result: Any, keys: Sequence[str], scheme: str, noun: str) -> Floats:
    """What a function returned, in the order of `keys`, with NaN where it gave no score."""
    wanted = f"{scheme} must return a number for each of the {counted(len(keys), noun)}"
    if isinstance(result, str) or not isinstance(result, Iterable):
        raise InputError(f"{wanted} that it is given at once, and returned {result!r:.60}.")
    if hasattr(result, "keys"):
        # A pandas Series keeps its rows' numbers through sorting and grouping.
        given, places = dict(result.items()), {key: n for n, key in enumerate(keys)}  # type: ignore[attr-defined]
        if isinstance(result, Mapping) or result.index.name == "review_id":  # type: ignore[attr-defined]
            given = {str(key): score for key, score in given.items()}  # ids may be numbers
        if unknown := [key for key in given if key not in places and key not in range(len(keys))]:
            raise InputError(f"{wanted}, and {unknown[0]!r:.60} is none of them.")
        result = [given.get(key, given.get(place)) for place, key in enumerate(keys)]
    values = list(result)
    try:
        scores = np.array(values, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{wanted}, or None: {error}.") from error
    if scores.shape != (len(keys),):
        raise InputError(f"{wanted}, and returned {' by '.join(map(str, scores.shape))}.")
    if np.isinf(scores).any() or np.isnan(scores).all():
        raise InputError(
            f"{wanted}, and returned {'infinity' if np.isinf(scores).any() else 'none'}."
        )
    return scores
