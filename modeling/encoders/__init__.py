"""Sentence embeddings from MiniLM, on the CPU."""

from collections.abc import Sequence

import numpy as np

from modeling.encoders.base import DIMENSIONS, Vectors
from modeling.encoders.cache import EmbeddingCache
from modeling.progress import Progress, ignore_progress

# Progress is reported and the cache written after this many texts, so a stopped run loses little.
_CHUNK = 64


def encode(texts: Sequence[str], on_progress: Progress = ignore_progress) -> Vectors:
    """One unit-length row for each text, which depends on that text alone."""
    if not texts:
        return np.empty((0, DIMENSIONS), np.float32)
    # Imported late: these are slow to load, and web processes never encode.
    from modeling.encoders.files import model_files
    from modeling.encoders.minilm import load_minilm

    model = load_minilm(model_files(on_progress))
    row_of = {text: row for row, text in enumerate(dict.fromkeys(texts))}
    distinct = list(row_of)
    vectors = np.empty((len(distinct), DIMENSIONS), np.float32)
    with EmbeddingCache(model.fingerprint) as cache:
        missing = []
        for row, text in enumerate(distinct):
            if (cached := cache.get(text)) is None:
                missing.append(row)
            else:
                vectors[row] = cached
        for done in range(0, len(missing), _CHUNK):
            on_progress("Encoding reviews", done / len(missing))
            rows = missing[done : done + _CHUNK]
            chunk = [distinct[row] for row in rows]
            vectors[rows] = model.encode(chunk)
            cache.put(chunk, vectors[rows])
    on_progress("Encoding reviews", 1.0)
    return vectors[[row_of[text] for text in texts]]
