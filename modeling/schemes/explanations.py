"""Why a review ranks where it does, for schemes that can say."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from modeling.common.arrays import Ints
from modeling.reader.answers import INCIDENTS, REASONS

TONES = {-1: "negative", 0: "", 1: "positive"}
INCIDENT_NAMES = ("", *INCIDENTS)


@dataclass(frozen=True)
class Explanations:
    """One entry for each review of the corpus."""

    reasons: Ints  # bit i is set where REASONS[i] applies; none is set where unsure
    polarity: Ints  # a key of TONES; 0 where neutral, mixed or unsure
    # review.text[start:end] is the passage behind the score; both are 0 for the whole text.
    start: Ints
    end: Ints
    # Whether it stands out. Never cut to a few, or some period's only one would pass for routine.
    notable: NDArray[np.bool_]
    incident: Ints  # a place in INCIDENT_NAMES
    unread: NDArray[np.bool_]  # it is in a language that the reader does not know

    def rows(self, order: Ints, texts: Iterable[str]) -> Iterator[tuple[str | bool | None, ...]]:
        """A ranking's EXPLANATION_COLUMNS for the reviews in `order`, whose texts these are."""
        ordered = {name: values[order].tolist() for name, values in vars(self).items()}
        spans = zip(texts, ordered["start"], ordered["end"], strict=True)
        # An unread review is neither notable nor routine.
        notable = np.where(self.unread, np.array(None), self.notable)[order].tolist()
        return zip(
            map(cache(lambda bits: " ".join(reason_names(bits))), ordered["reasons"]),
            map(TONES.__getitem__, ordered["polarity"]),
            (text[start:end] for text, start, end in spans),
            notable,
            map(INCIDENT_NAMES.__getitem__, ordered["incident"]),
            ordered["unread"],
            strict=True,
        )


def reason_names(bits: int) -> list[str]:
    return [name for place, name in enumerate(REASONS) if bits >> place & 1]
