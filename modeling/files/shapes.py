"""What a column holds, by the look of its cells."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from itertools import islice, pairwise

from modeling.files.dates import days_of, is_vague_date
from modeling.files.values import converted, stars_of, states_scale

_STRETCHES, _STRETCH_ROWS, _CLOSELY_READ, _CELL_START = 8, 500, 200, 300
_MARKS = str.maketrans("‘’“”–—", "''\"\"--")
_NUMBER = re.compile(r"[\d\s.,:/+TZ-]+|true|false", re.IGNORECASE)
_CODE = re.compile(r"(?:\[?['\"]?https?://|\[?\{['\"]).*|(?=.*\d)[!-~]+|\(?[\d.,]+ reviews?\)?")
# Scripts without spaces: about so many characters make a word.
_UNSPACED_WORD = re.compile("[\u3040-\u30ff\u3400-\u9fff]{2}|[\u0e00-\u109f\u1780-\u17ff]{5}")
_SAYS_STARS = re.compile(
    r"(?i).*(?:[★⭐星]|star(?!t)|stern|[eé]toile|estrel|stell[ae]|bubble|rated|bintang|зв[её]зд).*"
    r"|[1-5](?:\.\d)? ?(?:[分점]|ดาว|sao|yıldız|نجوم)|one|two|three|four|five"
)


def folded(label: str) -> str:
    """Equal for two ways of typing one name."""
    return " ".join(
        unicodedata.normalize("NFKC", label).casefold().translate(_MARKS).split()
    ).rstrip(".")


def commonest_spellings(
    labels: Iterable[str], key: Callable[[str], str] = folded, exact: Collection[str] = ()
) -> Callable[[str], str]:
    """Labels with one key get the commonest form. Those in `exact` are kept, and preferred."""
    uses, commonest = Counter(labels), dict[str, str]()
    by_use = sorted({*uses, *exact}, key=lambda label: (label not in exact, -uses[label], label))
    spelled = {label: commonest.setdefault(key(label), label) for label in by_use}
    return (spelled | {label: label for label in exact}).__getitem__


def is_sentence(cell: str) -> bool:
    """Several words, which are not all capitalised as a name's are."""
    words = [word for word in cell.split() if word[0].isalpha()]
    common = sum(not word.istitle() for word in words)
    unspaced = len(_UNSPACED_WORD.findall(cell))
    ends = cell.endswith((".", "!", "。", "！"))
    return len(words) + unspaced + ends >= 4 and common + unspaced >= 2


class Shape:
    """Judges by stretches of rows from all over the column, the same rows in every column."""

    def __init__(self, name: str, column: Sequence[str]) -> None:
        self.name, self._column = name, column

    @cached_property
    def cells(self) -> list[str]:
        step = max(len(self._column) // _STRETCHES, _STRETCH_ROWS)
        starts = range(0, len(self._column), step)
        stretches = (self._column[start : start + _STRETCH_ROWS] for start in starts)
        return [cell[:_CELL_START].strip() for stretch in stretches for cell in stretch]

    @cached_property
    def filled(self) -> list[str]:
        anywhere = (cell[:_CELL_START] for cell in filter(str.strip, self._column))
        return list(filter(None, self.cells)) or list(islice(anywhere, _CLOSELY_READ))

    @cached_property
    def some(self) -> list[str]:
        return self.filled[:: len(self.filled) // _CLOSELY_READ + 1]

    def mostly(self, pattern: re.Pattern[str]) -> bool:
        return 2 * sum(map(bool, map(pattern.fullmatch, self.some))) > len(self.some)

    @cached_property
    def variety(self) -> float:
        """Distinct values for each filled cell: 1 where none repeats."""
        return len(set(self.filled)) / max(len(self.filled), 1)

    @property
    def substance(self) -> int:
        """How much it says. Reviews say more than their titles, or a venue's one description."""
        return sum(map(len, set(self.filled)))

    @property
    def is_numbers(self) -> bool:
        return self.mostly(_NUMBER)

    @property
    def is_words(self) -> bool:
        return not self.is_numbers and not self.mostly(_CODE)

    @cached_property
    def is_sentences(self) -> bool:
        distinct = set(self.some)
        enough = 3 * sum(map(is_sentence, distinct)) > len(distinct)
        return enough and self.is_words and not self.is_dates and not self.says_stars

    @property
    def is_remarks(self) -> bool:
        """Too short for sentences, such as "sering error", but varied and unlike names."""
        distinct = set(self.some)
        phrases = (one for one in distinct if " " in one or len(_UNSPACED_WORD.findall(one)) > 1)
        remarks = sum(not one.istitle() and one[0].isalpha() for one in phrases)
        return 3 * remarks > len(distinct) > 2 and self.variety > 0.3 and not self.is_dates

    @cached_property
    def days(self) -> list[str]:
        return list(filter(None, days_of(self.some, usual_order="dmy")))

    @cached_property
    def is_dates(self) -> bool:
        """Written as such. An epoch time could as well be an id."""
        dated = len(self.days) + sum(map(is_vague_date, self.some))
        return dated > 0.7 * len(self.some) and not self.mostly(re.compile(r"\d+(?:\.\d+)?"))

    @cached_property
    def ratings(self) -> list[float]:
        """Empty unless most cells could be ratings."""
        found = [float(one) for one in converted(self.some, stars_of) if one and float(one) <= 100]
        return found if 2 * len(found) >= len(self.some) else []

    @property
    def says_stars(self) -> bool:
        if not self.ratings or max(map(len, self.some)) >= 40:
            return False
        return self.mostly(_SAYS_STARS) or 2 * sum(map(states_scale, self.some)) > len(self.some)

    @property
    def is_ratings(self) -> bool:
        """Few values, on one of the usual scales."""
        if self.says_stars or not (self.is_numbers and self.ratings) or self.is_counter:
            return self.says_stars
        tens = all(number % 10 == 0 for number in self.ratings)
        points = {number / 10 if tens else number for number in self.ratings}
        return len(points) > 1 and min(points) >= 1 and 3 < max(points) <= 10

    @property
    def may_be_ratings(self) -> bool:
        """Numbers that reach the upper half of 5, 10 or 100 points, but could be something else."""
        top = max(self.ratings, default=0) if self.is_numbers and not self.is_counter else 0
        return (3 <= top <= 10 or top >= 50) and len(self.ratings) > 0.9 * len(self.some)

    @property
    def is_counter(self) -> bool:
        """Row numbers, which name other reviews in next month's file."""
        first = self.filled[:_CLOSELY_READ]
        numbers = all(cell.isdecimal() and len(cell) < 8 for cell in first)
        return first[:1] in (["0"], ["1"]) and numbers and len(set(first)) > min(10, len(first) - 1)

    @property
    def comes_in_runs(self) -> bool:
        """Whether equal values stand together, as when an export is written venue by venue."""
        runs = 1 + sum(one != other for one, other in pairwise(self.filled))
        return runs <= 1.2 * len(set(self.filled)) and 2 * runs <= len(self.filled)

    def follows(self, keys: "Shape") -> bool | None:
        """Whether rows with one key nearly always agree. None where no key repeats."""
        first: dict[str, str] = {}
        pairs = [pair for pair in zip(keys.cells, self.cells, strict=False) if all(pair)]
        differing = sum(
            (known := first.setdefault(key, cell)) != cell and folded(known) != folded(cell)
            for key, cell in pairs
        )
        repeats = len(pairs) - len(first)
        return differing <= 0.1 * repeats if repeats else None
