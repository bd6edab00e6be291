"""The shipped weights, and how they judge a whole review."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.special import expit

from modeling.archives import require_whole_weights
from modeling.arrays import Floats, Ints
from modeling.items.opinion.features import Vocabulary
from modeling.items.opinion.pooling import BEST, WORST

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")
_OPENING = re.compile(r"[^.!?\n]{0,80}")


@dataclass(frozen=True)
class Terms:
    """The terms that have weights, and how texts become rows of them."""

    words: list[str]
    keys: Ints  # sorted
    rarity: Floats

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.words)

    def of_reviews(self, texts: Sequence[str]) -> sparse.csr_array:
        """Rows of length 1. The opening counts twice, as it is often a title or a summary."""
        openings = [match[0] if (match := _OPENING.match(text)) else "" for text in texts]
        rows = self.vocabulary.presence(texts, self.keys)
        rows += self.vocabulary.presence(openings, self.keys)
        rows.data *= self.rarity[rows.indices]
        lengths = np.sqrt(rows.power(2).sum(axis=1))
        rows.data /= np.repeat(lengths, np.diff(rows.indptr))
        return rows


@dataclass(frozen=True)
class Model:
    terms: Terms
    weights: Floats
    bias: float

    def stars(self, texts: Sequence[str]) -> Floats:
        """The stars that each text reads like, or NaN if it has no known word."""
        rows = self.terms.of_reviews(texts)
        share = expit(rows @ self.weights + self.bias)
        return np.where(np.diff(rows.indptr), WORST + (BEST - WORST) * share, np.nan)


def save_model(model: Model, path: Path) -> None:
    np.savez_compressed(
        path,
        words=np.frombuffer(" ".join(model.terms.words).encode(), np.uint8),
        key_steps=np.diff(model.terms.keys, prepend=0),
        rarity=model.terms.rarity.astype(np.float16),
        weights=model.weights.astype(np.float16),
        bias=model.bias,
    )


@cache
def load_model(path: Path = WEIGHTS_FILE) -> Model:
    require_whole_weights(path)
    with np.load(path) as stored:
        words = stored["words"].tobytes().decode().split()
        return Model(
            Terms(words, np.cumsum(stored["key_steps"]), stored["rarity"].astype(np.float64)),
            stored["weights"].astype(np.float64),
            float(stored["bias"]),
        )
