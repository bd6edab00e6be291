"""Scores from an outside ranker, as a scheme like the others."""

import re
from collections.abc import Callable, Mapping

import numpy as np

from modeling.common.errors import InputError, SchemeUnavailableError
from modeling.schemes import SCHEMES
from modeling.schemes.base import Context, Scheme, Scores

DESCRIPTION = "Scores from an outside ranker."
_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,39}")
_RESERVED = ("chance", "undecided")  # results use these beside the schemes' names


def check_scheme_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise InputError(
            f"'{name}' cannot name a scheme. Use up to 40 lower-case letters, digits, - and _."
        )
    if name in SCHEMES or name in _RESERVED:
        raise InputError(f"The name '{name}' is taken. Choose another.")


def outside_scheme(name: str, load: Callable[[], Mapping[str, float]]) -> Scheme:
    """`load` gives scores by review id, higher for more unexpected."""

    def score(context: Context) -> Scores:
        given = load()
        scores = np.array([given.get(r.review_id, np.nan) for r in context.corpus.reviews], float)
        if np.isnan(scores).all():
            raise SchemeUnavailableError("none of its review ids is among them.")
        return Scores(scores)

    return Scheme(name, name, DESCRIPTION, score, outside=load, exact=True)
