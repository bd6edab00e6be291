"""A file to columns of votes, which are the same in any order of its rows."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import chain
from operator import attrgetter
from typing import NamedTuple, TypeVar

import numpy as np

from modeling.common.arrays import Ints
from modeling.common.errors import InputError
from modeling.common.settings import UNDECIDED
from modeling.files.numbers import numbers_in
from modeling.files.options import AUTOMATIC, ColumnQuestion, ReadOptions
from modeling.files.shapes import commonest_spellings
from modeling.files.table import Table, read_table
from modeling.stats.votes import ADAPTIVE, NONE, Design, Votes, longer_of

SIDES = "left", "right"
_SIDE_WORDS = dict.fromkeys(["left", "l", "first", "a", "model a"], 0)
_SIDE_WORDS |= dict.fromkeys(["right", "r", "second", "b", "model b"], 1)
_NO_CHOICE = {UNDECIDED, "tie", "tied", "draw", "equal", "both", "neither", "unsure", "skip"}
_NO_CHOICE |= {"none", "same", "no preference", "not sure", "can't tell", "both bad", "both good"}


class KnownPair(NamedTuple):
    number: int  # as the Verdicts are to give it
    label: str  # as a file's `pair` gives it
    groups: tuple[str, ...]  # the names of its prompt or venue
    a: int  # places among the schemes, or NONE
    b: int
    texts: tuple[str, ...] = ()  # of a and b, where they are known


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


MAX_SCHEMES = 200
_REQUIRED = ("annotator", "pair", "choice")
_OPTIONAL = (
    *("left", "right", "venue_id", "category", "excluded", "left_length", "right_length"),
    *("simulated", "sampling", "stop_early", "complete_at", "schemes"),
    *("planned_votes", "study_pairs", "serial", "surplus", "pair_choice"),
)
SAMPLINGS = ("extreme", "random", ADAPTIVE)
_LARGEST = 10**9
_LARGEST_SERIAL = 2**53
_FLAGS = dict.fromkeys(["", "0", "false", "no"], False) | dict.fromkeys(["1", "true", "yes"], True)

T = TypeVar("T")


@dataclass(frozen=True)
class VoteFile:
    votes: Votes  # its schemes include those that were on offer and got no vote
    design: Design
    simulated: bool
    pairs: list[str]  # the labels of the votes' pairs

    @property
    def known_pairs(self) -> list[KnownPair]:
        """For a judge's verdicts to refer to."""
        votes, venues = self.votes, [*self.votes.venues, ""]
        numbers, first = np.unique(votes.pair, return_index=True)
        columns = (numbers, votes.venue[first], votes.left[first], votes.right[first])
        return [
            KnownPair(number, self.pairs[number], (venues[venue],), a, b)
            for number, venue, a, b in zip(*(one.tolist() for one in columns), strict=True)
        ]


class _Row(NamedTuple):
    annotator: str
    pair: str
    choice: str
    left: str
    right: str
    venue_id: str
    category: str
    excluded: bool
    length_gap: float
    serial: int


def read_votes(content: bytes, options: ReadOptions = AUTOMATIC) -> VoteFile:
    table = _table(content, options)
    compared = names_in(_only("schemes", table.labels("schemes")) or "")
    rows: dict[tuple[str, str, bool], _Row] = {}
    given = zip(table.lines, _rows(table, compared), _flags(table, "surplus"), strict=True)
    for line, row, surplus in given:
        if surplus:
            continue
        if not row.excluded:
            _check_vote(row, line)
        earlier = rows.setdefault((row.annotator, row.pair, row.excluded), row)
        if earlier.choice != row.choice and not row.excluded:
            raise InputError(
                f"Line {line}: annotator '{row.annotator}' already voted otherwise on pair "
                f"'{row.pair}'."
            )
    flags = zip(_flags(table, "simulated"), _flags(table, "excluded"), strict=True)
    kinds = {simulated for simulated, excluded in flags if not excluded}
    if len(kinds) > 1:
        raise InputError("The file mixes simulated and real votes. Split it by 'simulated'.")
    votes, pairs = _columns(list(rows.values()), compared), _in_order([key[1] for key in rows])
    return VoteFile(votes, _design(table), simulated=True in kinds, pairs=pairs)


def _table(content: bytes, options: ReadOptions) -> Table:
    read = partial(read_table, content, required=_REQUIRED, optional=_OPTIONAL)
    try:
        return read(options=options)
    except ColumnQuestion as question:
        if question.field != "pair" or "pair" in options.columns or "id" not in question.columns:
            raise
        # An `id` may number the votes, but one that repeats is the pair's.
        table = read(options=replace(options, columns={**options.columns, "pair": "id"}))
        if len(set(table.labels("pair"))) == len(table.lines):
            raise
        return table


def _rows(table: Table, compared: list[str]) -> Iterable[_Row]:
    annotator, pair, *schemes, venue, category = map(table.labels, _Row._fields[:-3])
    left, right = (
        np.array(numbers_in(table, f"{side}_length", 0, _LARGEST), float)
        for side in ("left", "right")
    )
    spelled = commonest_spellings(annotator, lambda name: plain_label(name).casefold())
    return map(
        _Row,
        *(map(spelled, annotator), map(plain_label, pair)),
        *choices_among(*schemes, compared=compared),
        *(venue, category, _flags(table, "excluded"), (left - right).tolist()),
        (int(serial or 0) for serial in numbers_in(table, "serial", 0, _LARGEST_SERIAL)),
    )


def _flags(table: Table, column: str) -> list[bool]:
    cells = table.labels(column)
    flags = {}
    for cell in dict.fromkeys(cells):  # in order, so that an error names the first
        if cell.lower() not in _FLAGS:
            line = table.lines[cells.index(cell)]
            raise InputError(f"Line {line}: '{column}' must be true or false, not '{cell}'.")
        flags[cell] = _FLAGS[cell.lower()]
    return list(map(flags.__getitem__, cells))


def _check_vote(row: _Row, line: int) -> None:
    if "" in row[: len(_REQUIRED)]:
        raise InputError(f"Line {line} has no {_REQUIRED[row.index('')]}.")
    if row.choice.lower() in SIDES and not (row.left and row.right):
        raise InputError(
            f"Line {line}: the choice is '{row.choice}', so the columns 'left' and 'right' must "
            "name the schemes on each side."
        )
    if row.left and row.right and row.choice not in (row.left, row.right, UNDECIDED):
        raise InputError(
            f"Line {line}: the choice '{row.choice}' is not '{row.left}', '{row.right}' or "
            f"'{UNDECIDED}'."
        )


def _design(table: Table) -> Design:
    sampling = _only_word(table, "sampling")
    if sampling not in (None, *SAMPLINGS):
        raise InputError(f"'sampling' must be one of {', '.join(SAMPLINGS)}, not '{sampling}'.")
    stop_early = bool(_only("stop_early", _flags(table, "stop_early")))
    planned, pairs = _count(table, "planned_votes"), _count(table, "study_pairs")
    choice = _only_word(table, "pair_choice")
    if not (stop_early or planned):
        return Design(sampling, pair_choice=choice)
    complete_at = _only("complete_at", numbers_in(table, "complete_at", 1, _LARGEST))
    if complete_at is None or complete_at % 1:
        raise InputError(
            "With 'stop_early' or 'planned_votes', 'complete_at' must be the number of votes that "
            "completes a pair."
        )
    return Design(sampling, stop_early, int(complete_at), planned, pairs, choice)


def _count(table: Table, column: str) -> int | None:
    count = _only(column, numbers_in(table, column, 1, _LARGEST))
    return None if count is None else int(count)


def _only_word(table: Table, column: str) -> str | None:
    return _only(column, (cell.lower() or None for cell in set(table.labels(column))))


def _only(column: str, cells: Iterable[T]) -> T | None:
    found = set(cells)
    if len(found) > 1:
        raise InputError(f"The rows differ in '{column}'. Give each study a file of its own.")
    return next(iter(found), None)


def _columns(rows: list[_Row], compared: list[str]) -> Votes:
    cells = {name: list(map(attrgetter(name), rows)) for name in _Row._fields}
    named = {name for row in rows if not row.excluded for name in (row.choice, row.left, row.right)}
    schemes = sorted(named.union(compared) - {"", UNDECIDED})
    if len(schemes) > MAX_SCHEMES:
        raise InputError(
            f"{len(schemes):,} different choices is past the limit of {MAX_SCHEMES}. "
            "'choice' must hold a scheme's name."
        )
    annotators, pairs = _in_order(cells["annotator"]), _in_order(cells["pair"])
    venues, categories = (_in_order(filter(None, cells[name])) for name in ("venue_id", "category"))
    annotator, pair = _places(cells["annotator"], annotators), _places(cells["pair"], pairs)
    order = np.lexsort((pair, annotator))
    choice, left, right = (_places(cells[name], schemes)[order] for name in ("choice", *SIDES))
    sided = (left != NONE) & (right != NONE) & (left != right)
    left, right = np.where(sided, left, NONE), np.where(sided, right, NONE)
    return Votes(
        schemes,
        annotators,
        venues=venues,
        categories=categories,
        annotator=annotator[order],
        pair=pair[order],
        choice=choice,
        left=left,
        right=right,
        longer=longer_of(left, right, np.array(cells["length_gap"])[order]),
        venue=_places(cells["venue_id"], venues)[order],
        category=_places(cells["category"], categories)[order],
        excluded=np.array(cells["excluded"], bool)[order],
        serial=np.array(cells["serial"], np.int64)[order],
    )


def _in_order(cells: Iterable[str]) -> list[str]:
    """Whole numbers by size, then other labels."""
    return sorted(set(cells), key=lambda cell: (len(cell) if cell.isdigit() else _LARGEST, cell))


def _places(cells: Sequence[str], labels: Iterable[str]) -> Ints:
    place = {label: number for number, label in enumerate(labels)}
    return np.array([place.get(cell, NONE) for cell in cells], np.int64)
