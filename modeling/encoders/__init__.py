"""Sentence embeddings from MiniLM, on the CPU."""

from collections.abc import Sequence

import numpy as np

from modeling.arrays import row_blocks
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
    first_row: dict[str, int] = {}
    source = np.array([first_row.setdefault(text, row) for row, text in enumerate(texts)])
    vectors = np.empty((len(texts), DIMENSIONS), np.float32)
    with EmbeddingCache(model.fingerprint) as cache:
        missing = []
        for text, row in first_row.items():
            if (cached := cache.get(text)) is None:
                missing.append(row)
            else:
                vectors[row] = cached
        for done in range(0, len(missing), _CHUNK):
            on_progress("Encoding reviews", done / len(missing))
            rows = missing[done : done + _CHUNK]
            chunk = [texts[row] for row in rows]
            vectors[rows] = model.encode(chunk)
            cache.put(chunk, vectors[rows])
    on_progress("Encoding reviews", 1.0)
    for block in row_blocks(len(texts)):  # repeated texts
        vectors[block] = vectors[source[block]]
    return vectors
