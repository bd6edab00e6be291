"""Why a review ranks where it does, for schemes that can say."""

from dataclasses import dataclass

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


def reason_names(bits: int) -> list[str]:
    return [name for place, name in enumerate(REASONS) if bits >> place & 1]
