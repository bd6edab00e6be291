"""The word scores behind a ranked review, packed into one column.

Each known word of the review is a little-endian int32, its place in the run's vocabulary, and a
float32 score. The vocabulary is a stored file with one word a line.
"""

from collections.abc import Iterator
from itertools import repeat

import numpy as np

from annotation.models import Run
from annotation.services.operations.files import read_stored
from modeling.schemes.ranking import Ranking
from modeling.text.corpus import Corpus

_RECORD = np.dtype([("word", "<i4"), ("score", "<f4")])


def pack_word_scores(corpus: Corpus, ranking: Ranking) -> Iterator[bytes]:
    """One value for each review, in the ranking's order."""
    if ranking.scores.token is None:
        return repeat(b"", len(ranking.order))
    records = np.empty(len(corpus.tokens), _RECORD)
    records["word"], records["score"] = corpus.tokens, ranking.scores.token
    packed, edges = records.view(np.uint8).data, (corpus.offsets * _RECORD.itemsize).data
    return (bytes(packed[edges[review] : edges[review + 1]]) for review in ranking.order.data)


def unpack_word_scores(packed: bytes | memoryview, vocabulary: list[str]) -> dict[str, float]:
    return {vocabulary[word]: score for word, score in np.frombuffer(packed, _RECORD).tolist()}


def pack_vocabulary(corpus: Corpus) -> bytes:
    return "\n".join(corpus.vocabulary).encode()


def load_vocabulary(run: Run) -> list[str]:
    return read_stored(run.vocabulary_file).decode().split("\n") if run.vocabulary_file else []
