"""What a text is about, as one vector: its meaning to the reader, and the company its words keep.

The reader knows that a cavity belongs with a root canal. Only the corpus knows that two dishes
are served together, which latent semantic analysis (Deerwester and others, 1990) finds.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from modeling.common.arrays import Floats, row_blocks, unit_rows
from modeling.common.progress import Progress, progress_within
from modeling.reader.answers import VECTOR
from modeling.reader.reading import Reader
from modeling.text.corpus import numbered, tokenise
from modeling.text.language import ENGLISH, stop_words_for
from modeling.text.words import stemmer

_MOST_DIRECTIONS, _DIRECTIONS_A_ROOT = 256, 1.7  # for the square root of the number of texts
_POWER_STEPS = 2
_MEANING_WEIGHT = 0.6
_HALF_TRUST_TEXTS = 30  # in a smaller corpus, words meet mostly by chance
_MOST_FITTED = 100_000  # texts
_STEPS = 127  # whole numbers take an eighth of the room, and hide BLAS's last bits


def subject_vectors(
    texts: Sequence[str], reader: Reader, on_progress: Progress
) -> NDArray[np.int8]:
    words = _weighted_words(texts)
    directions = _main_directions(words[:: len(texts) // _MOST_FITTED + 1])
    trust = len(texts) / (len(texts) + _HALF_TRUST_TEXTS)
    width = VECTOR.stop - VECTOR.start + directions.shape[1]
    vectors = np.empty((len(texts), width), np.int8)
    for rows in row_blocks(len(texts)):
        meanings = _meanings(texts[rows], reader, progress_within(rows, len(texts), on_progress))
        company = unit_rows(words[rows] @ directions)
        block = np.hstack([_MEANING_WEIGHT * meanings, trust * company])
        vectors[rows] = np.rint(block * _STEPS)
    return vectors


def _meanings(texts: Sequence[str], reader: Reader, on_progress: Progress) -> Floats:
    """Longer sentences count for more. An unread text has no meaning, but still has its words."""
    from scipy.sparse import csr_array

    read = reader.read(texts, on_progress=on_progress)
    sentences = np.arange(len(read.start))
    weights = csr_array(
        (np.sqrt(read.end - read.start), sentences, read.offsets), (len(texts), len(sentences))
    )
    return unit_rows(weights @ read.vectors)


def _weighted_words(texts: Sequence[str]) -> Any:
    """Text × stem, weighted by rarity, in rows of unit length."""
    # Imported late: SciPy is slow to load, and web processes never rank.
    from scipy.sparse import csr_array

    words, tokens, offsets = tokenise(texts)
    stop_words = stop_words_for(texts)
    telling = np.array([word not in stop_words for word in words], np.float32)
    stems = numbered(stemmer(ENGLISH)(words)).astype(np.int32)
    used = csr_array((telling[tokens], stems[tokens], offsets), (len(texts), len(words)))
    used.sum_duplicates()
    used.eliminate_zeros()
    texts_using = np.bincount(used.indices, minlength=len(words))
    shared = np.flatnonzero(texts_using > 1)
    used = used[:, shared]
    used.data = np.log(len(texts) / texts_using[shared])[used.indices]
    used.data /= np.sqrt(used.power(2).sum(axis=1)).clip(min=1e-9).repeat(np.diff(used.indptr))
    return used


def _main_directions(words: Any) -> Floats:
    """Stem × direction, by subspace iteration from a fixed start."""
    texts, stems = words.shape
    # With many more, each text would have a direction of its own, and be like no other.
    count = min(stems, _MOST_DIRECTIONS, round(_DIRECTIONS_A_ROOT * texts**0.5))
    directions = np.random.default_rng(0).normal(size=(stems, count))
    for _ in range(_POWER_STEPS):
        blocks = (words[rows] for rows in row_blocks(texts))
        directions = np.linalg.qr(sum(block.T @ (block @ directions) for block in blocks)).Q
    return directions
