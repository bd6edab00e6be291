"""What a column's cells say about it, where its name says too little."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import islice, pairwise

_SAMPLE = 300
_COMPARED = 50_000
_MARKS = str.maketrans("‘’“”–—", "''\"\"--")
_NOT_WORDS = re.compile(r"[\d\s.,:/+TZ-]+|https?://\S+|true|false|\S*\d\S*", re.IGNORECASE)
_NUMBER = re.compile(r"[\d\s.,:/+TZ-]+|true|false", re.IGNORECASE)
# Google names a place accounts/1/locations/2 or places/2, and its reviews …/2/reviews/3.
RESOURCE = re.compile(r"(?:accounts/[^/\s]+/)?(?:locations|places)/([^/\s]+)(/reviews/\S+)?")

Cells = Sequence[str]


def folded(label: str) -> str:
    """Equal for two ways of typing one name."""
    return " ".join(
        unicodedata.normalize("NFKC", label).casefold().translate(_MARKS).split()
    ).rstrip(".")


def sample(cells: Cells) -> list[str]:
    return list(islice(filter(None, map(str.strip, cells)), _SAMPLE))


def mostly(pattern: re.Pattern[str], cells: Cells) -> bool:
    some = sample(cells)
    return 2 * sum(bool(pattern.fullmatch(cell)) for cell in some) > len(some)


def is_words(cells: Cells) -> bool:
    """Not numbers, dates, links or codes."""
    return not mostly(_NOT_WORDS, cells)


def is_numbers(cells: Cells) -> bool:
    return mostly(_NUMBER, cells)


def mean_length(cells: Cells) -> float:
    some = sample(cells)
    return sum(map(len, some)) / max(len(some), 1)


def variety(cells: Cells) -> float:
    """Distinct values for each filled cell: 1 where none repeats."""
    filled = list(filter(None, cells))
    return len(set(filled)) / max(len(filled), 1)


def comes_in_runs(cells: Cells) -> bool:
    """Whether equal values stand together, as when an export is written venue by venue."""
    filled = list(filter(None, cells))
    runs = 1 + sum(one != other for one, other in pairwise(filled))
    return runs <= 1.2 * len(set(filled)) and 2 * runs <= len(filled)


def is_counter(cells: Cells) -> bool:
    """Row numbers, which name other reviews in next month's file."""
    some = sample(cells)
    return some[:1] in (["0"], ["1"]) and all(cell.isdecimal() and len(cell) < 8 for cell in some)


def follows(cells: Cells, keys: Cells) -> bool | None:
    """Whether rows with one key nearly always agree. None where no key repeats."""
    first: dict[str, str] = {}
    pairs = [
        (key, cell)
        for key, cell in islice(zip(keys, cells, strict=False), _COMPARED)
        if key and cell
    ]
    differing = sum(
        (known := first.setdefault(key, cell)) != cell and folded(known) != folded(cell)
        for key, cell in pairs
    )
    repeats = len(pairs) - len(first)
    return differing <= 0.1 * repeats if repeats else None
