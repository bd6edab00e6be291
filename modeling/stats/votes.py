"""A vote, as the statistics see it."""

from typing import NamedTuple

UNDECIDED = "undecided"


class Vote(NamedTuple):
    annotator: str
    pair: str
    choice: str  # the scheme that ranks the chosen review higher, or UNDECIDED
