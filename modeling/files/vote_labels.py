"""The labels in a file of votes, which people and tools spell in many ways."""

import csv
import io
import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

from modeling.files.shapes import commonest_spellings
from modeling.stats.votes import UNDECIDED

SIDES = "left", "right"
_SIDE_WORDS = dict.fromkeys(["left", "l", "first", "a", "model a"], 0)
_SIDE_WORDS |= dict.fromkeys(["right", "r", "second", "b", "model b"], 1)
_NO_CHOICE = {UNDECIDED, "tie", "tied", "draw", "equal", "both", "neither", "unsure", "skip"}
_NO_CHOICE |= {"none", "same", "no preference", "not sure", "can't tell", "both bad", "both good"}


def plain_label(cell: str) -> str:
    """Full-width digits and the like become ordinary ones."""
    return unicodedata.normalize("NFKC", cell)


def scheme_key(name: str) -> str:
    return re.sub(r"[-_\s]+", " ", plain_label(name).casefold())


@lru_cache(1024)
def meaning_of(choice: str) -> int | str | None:
    """The side that a word such as 'left' stands for, or UNDECIDED. None for any other word."""
    key = scheme_key(choice)
    return UNDECIDED if key in _NO_CHOICE or key.startswith("tie (") else _SIDE_WORDS.get(key)


def joined_names(schemes: Sequence[str]) -> str:
    """For the `schemes` column: separated by spaces, and quoted as in CSV where they have one."""
    cell = io.StringIO()
    csv.writer(cell, delimiter=" ", lineterminator="").writerow(schemes)
    return cell.getvalue()


def names_in(cell: str) -> list[str]:
    return next(csv.reader([" ".join(cell.split())], delimiter=" "))


def choices_among(
    choice: list[str], left: list[str], right: list[str], *, compared: list[str]
) -> list[list[str]]:
    """The three columns, with each scheme spelled one way, and each side or tie spelled out."""
    sides = set(zip(left, right, strict=True))
    # Names that were set against each other are two schemes, however alike they look.
    alike = (two for two in sides if two[0] != two[1] and len(set(map(scheme_key, two))) == 1)
    exact = set(compared).union(*alike)
    offered = {scheme_key(name) for names in (compared, *sides) for name in names}
    keys = {cell: scheme_key(cell) for cell in set(choice)}

    def meant(cell: str, *on_sides: str) -> str:
        key = keys[cell]
        if key in offered and key != UNDECIDED:
            return cell
        if isinstance(meaning := meaning_of(cell), int):
            return on_sides[meaning] if all(on_sides) else cell
        return meaning or cell

    columns = list(map(meant, choice, left, right)), left, right
    spelled = commonest_spellings(chain(*columns), scheme_key, exact)
    return [list(map(spelled, cells)) for cells in columns]
