"""Numbers the rough pieces of many texts, without making a Python object of each.

A dictionary alone takes twice as long, and was the slowest step of a ranking but for the fit.
"""

from collections import defaultdict
from collections.abc import Iterable
from itertools import count

import numpy as np

from modeling.common.arrays import SmallInts
from modeling.text.words import TEXT_BREAK, roughly_spaced

_KEY_BYTES = 16
_MASKS = (np.tri(_KEY_BYTES + 1, _KEY_BYTES, -1, np.uint8) * 255).view(np.uint64)  # by length
_SLOT_BITS = 17
_SPREAD = np.uint64(2**64 / 1.618033988749895) | np.uint64(1)  # Knuth's multiplicative hash


class Pieces:
    """`numbers` has every piece. In front of it, a hash table in arrays has the recent ones."""

    BREAK = 0  # the number that stands before each text

    def __init__(self) -> None:
        self.numbers: defaultdict[bytes, int] = defaultdict(count(1).__next__)
        self.numbers[TEXT_BREAK] = self.BREAK
        self._keys = np.zeros((2**_SLOT_BITS, 2), np.uint64)
        self._numbers = np.zeros(2**_SLOT_BITS, np.int32)

    def numbered(self, texts: Iterable[str]) -> SmallInts:
        text = roughly_spaced(["", *texts]) + b" " * _KEY_BYTES
        inside = np.frombuffer(text, np.uint8) > ord(" ")
        starts, ends = np.flatnonzero(inside[1:] != inside[:-1]).reshape(-1, 2).T + 1
        # A piece's key is its first bytes, as two numbers.
        windows = np.ndarray(len(text) - _KEY_BYTES, f"V{_KEY_BYTES}", text, strides=(1,))
        keys = windows[starts].view(np.uint64).reshape(-1, 2)
        keys &= _MASKS.take(ends - starts, axis=0, mode="clip")
        slots = ((keys[:, 0] * _SPREAD + keys[:, 1]) * _SPREAD >> 64 - _SLOT_BITS).view(np.int64)

        numbers, differs = self._numbers.take(slots), self._keys.take(slots, axis=0) != keys
        missed = np.flatnonzero(differs[:, 0] | differs[:, 1] | (ends - starts >= _KEY_BYTES))
        spans = zip(starts[missed].tolist(), ends[missed].tolist(), strict=True)
        numbers[missed] = [self.numbers[text[start:end]] for start, end in spans]
        stored = missed[np.unique(slots[missed], return_index=True)[1]]  # one for each slot
        self._keys[slots[stored]], self._numbers[slots[stored]] = keys[stored], numbers[stored]
        return numbers
