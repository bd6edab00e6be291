"""The stored form of what a review says: a row of fixed width for each of its sentences.

A review that has no words, or is in a language that the reader does not know, has no rows.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from modeling.reader.answers import VECTOR

# Raise it with any change to a record or to the reader, so that stored ones are made again.
RECORD_FORMAT = 2
MOST_STEMS = 12

STATEMENT = np.dtype(
    [
        ("start", "<u4"),  # text[start:end] is the sentence
        ("end", "<u4"),
        ("language", "u1"),  # a place in READABLE
        ("incident", "u1"),  # a place in INCIDENT_NAMES. One sentence of a review at most has one
        # Log-odds.
        ("notable", "<f2"),
        ("praise", "<f2"),
        ("blame", "<f2"),
        ("striking", "<f2"),  # if it is praise
        # Bit i is set where ASPECTS[i] is.
        ("praised", "<u2"),
        ("criticised", "<u2"),
        ("vector", "i1", VECTOR.stop - VECTOR.start),
        ("stems", "<u4", MOST_STEMS),  # checksums, then zeros
    ]
)

Statements = NDArray[Any]
