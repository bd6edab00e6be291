"""The fitted numbers, and the file that holds them."""

from dataclasses import dataclass, fields
from functools import cache, cached_property
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from modeling.archives import require_whole_weights
from modeling.arrays import Floats, Ints

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")

# Columns of answers: is the grade at least 1? Is it 2? Does each of the REASONS apply?
GRADE, REASON = slice(0, 2), slice(2, None)


@dataclass(frozen=True)
class Lexicon:
    """What is known of words before any grade is seen. Terms are the words, then the pairs."""

    words: NDArray[np.str_]  # the first stands for every unknown word
    pairs: Ints  # first word · len(words) + second word, sorted
    rarity: Floats  # of each term
    vectors: NDArray[np.int8]  # of each word
    families: NDArray[np.bool_]  # word by family

    @cached_property
    def vocabulary(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words.tolist())}


@dataclass(frozen=True)
class Heads:
    """Logistic regressions: a row for each feature, and a column for each question."""

    sentiment: Floats  # is it praise rather than blame?
    sentence: Floats  # is this sentence more than routine?
    # These answer GRADE and REASON. Their rows are the features, then the echo.
    quick: Floats
    # The same with the encoder's help, and the rows for its embedding.
    close: Floats
    embedding: Floats


@dataclass(frozen=True)
class Weights:
    lexicon: Lexicon
    heads: Heads


def save_weights(weights: Weights, path: Path = WEIGHTS_FILE) -> None:
    arrays: dict[str, Any] = {}
    for part in (weights.lexicon, weights.heads):
        for field in fields(part):
            array = getattr(part, field.name)
            arrays[field.name] = array.astype(np.float16) if array.dtype.kind == "f" else array
    np.savez_compressed(path, **arrays)


@cache
def load_weights(path: Path = WEIGHTS_FILE) -> Weights:
    return read_weights(path.read_bytes())


def read_weights(content: bytes) -> Weights:
    require_whole_weights(BytesIO(content))
    with np.load(BytesIO(content), allow_pickle=False) as file:
        arrays = {
            name: array.astype(np.float64) if array.dtype.kind == "f" else array
            for name, array in file.items()
        }
    lexicon, heads = (
        {field.name: arrays[field.name] for field in fields(part)} for part in (Lexicon, Heads)
    )
    return Weights(Lexicon(**lexicon), Heads(**heads))
