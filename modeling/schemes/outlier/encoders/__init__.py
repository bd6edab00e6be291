"""Sentence embeddings from MiniLM, on the CPU."""

from collections.abc import Sequence

import numpy as np

from modeling.common.arrays import row_blocks
from modeling.common.batches import batched
from modeling.common.progress import Progress, ignore_progress
from modeling.reader.cache import DiskCache, cache_key, through_cache
from modeling.schemes.outlier.encoders.base import DIMENSIONS, Vectors

# Progress is reported and the cache written after this many texts, so a stopped run loses little.
_CHUNK = 64


def encode(texts: Sequence[str], on_progress: Progress = ignore_progress) -> Vectors:
    """One unit-length row for each text, which depends on that text alone."""
    if not texts:
        return np.empty((0, DIMENSIONS), np.float32)
    # Imported late: these are slow to load, and web processes never encode.
    from modeling.schemes.outlier.encoders.files import model_files
    from modeling.schemes.outlier.encoders.minilm import load_minilm

    model = load_minilm(model_files(on_progress))
    first_row: dict[str, int] = {}
    source = np.array([first_row.setdefault(text, row) for row, text in enumerate(texts)])
    vectors = np.empty((len(texts), DIMENSIONS), np.float32)
    cache, done = DiskCache(), 0
    for chunk in batched(first_row, _CHUNK):
        on_progress("Encoding reviews", done / len(first_row))
        key_of = {text: cache_key(model.fingerprint, text) for text in chunk}
        found = through_cache(
            cache, key_of, lambda new: map(bytes, model.encode(new).astype("<f4"))
        )
        for text, vector in found.items():
            vectors[first_row[text]] = np.frombuffer(vector, "<f4")
        done += len(chunk)
    on_progress("Encoding reviews", 1.0)
    for block in row_blocks(len(texts)):  # repeated texts
        vectors[block] = vectors[source[block]]
    return vectors
