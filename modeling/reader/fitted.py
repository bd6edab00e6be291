"""Recognises the reviews that the shipped model was fitted on, by short hashes of their texts."""

import re
from collections.abc import Iterable
from pathlib import Path
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

FITTED = Path(__file__).with_name("fitted.npy")
_NOT_WORD = re.compile(r"[\W_]+")


def hash_texts(texts: Iterable[str]) -> NDArray[np.uint32]:
    """Of letters and digits alone, which survive being saved by another program."""
    return np.array([crc32(_NOT_WORD.sub("", t.casefold()).encode()) for t in texts], np.uint32)


def save_fitted(texts: Iterable[str], path: Path = FITTED) -> None:
    np.save(path, np.unique(hash_texts(texts)))


def count_fitted(texts: Iterable[str], path: Path = FITTED) -> int:
    return int(np.isin(hash_texts(texts), np.load(path)).sum())
