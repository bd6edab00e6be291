"""Files of systems' outputs to compare: a row for each output, or for each ready pair."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from modeling.common.arrays import Ints
from modeling.common.errors import InputError
from modeling.common.phrasing import counted, listed
from modeling.common.settings import UNDECIDED
from modeling.files.files import Content
from modeling.files.options import AUTOMATIC, ColumnQuestion, ReadOptions
from modeling.files.shapes import commonest_spellings, folded
from modeling.files.table import Table, read_table

MAX_SYSTEMS = 100
MAX_ROWS = 100_000
MAX_TEXT_LENGTH = 50_000
_MAX_NAME_LENGTH = 100

PROMPT_FIELDS = "prompt_id", "prompt"
OUTPUT_FIELDS = "system", "text"
PAIR_FIELDS = "text_a", "text_b", "system_a", "system_b"
_SHAPES = (
    "Give a row for each output, with prompt_id, system and text, or for each pair, with text_a, "
    "text_b, system_a and system_b."
)
_NO_TEXT = -1

Matchup = tuple[int, int]  # two places in `systems`, the lower first


class Prompt(NamedTuple):
    id: str
    text: str


@dataclass
class Outputs:
    """Every pair that a file allows. Prompts and texts are held once, and named by their places."""

    systems: list[str]
    prompts: list[Prompt]
    texts: list[str]
    notes: list[str]
    # One or the other, by the file's shape.
    grid: Ints | None = None  # for each system and prompt, a text
    ready: dict[Matchup, Ints] = field(default_factory=dict)

    def matchups(self) -> Iterator[tuple[Matchup, Ints]]:
        """Each with a row for each of its pairs: the prompt, and the two systems' texts."""
        if self.grid is None:
            yield from sorted(self.ready.items())
            return
        for a, b in combinations(range(len(self.systems)), 2):
            one, other = self.grid[a], self.grid[b]
            prompts = np.flatnonzero((one != other) & (one != _NO_TEXT) & (other != _NO_TEXT))
            if prompts.size:
                yield (a, b), np.column_stack((prompts, one[prompts], other[prompts]))


def read_outputs(
    content: Content, options: ReadOptions = AUTOMATIC, only: Collection[str] = ()
) -> Outputs:
    """`only` names the systems to take, by default all."""
    table = _table(content, options)
    if len(table.lines) > MAX_ROWS:
        raise InputError(f"The file has {len(table.lines):,} rows, past the limit of {MAX_ROWS:,}.")
    outputs = (_of_outputs if "system" in table.columns else _of_pairs)(table, only)
    if table.unused:  # one may be the document that the texts must be faithful to
        outputs.notes.append(f"Annotators do not see these columns: {_unused_in(table)}.")
    return outputs


def _unused_in(table: Table) -> str:
    return listed([name[:_MAX_NAME_LENGTH] for name in table.unused], 10)


def _table(content: Content, options: ReadOptions) -> Table:
    if not options.columns.keys() & PAIR_FIELDS:
        try:
            # `output` has the names, such as "response", that are no `text` in a file of reviews.
            optional = "text", "output", *PROMPT_FIELDS
            table = read_table(content, required=["system"], optional=optional, options=options)
            if table.columns.keys() & {"text", "output"}:
                return table
        except ColumnQuestion as question:
            if question.field != "system" or options.columns.keys() & OUTPUT_FIELDS:
                raise
    own = {name: column for name, column in options.columns.items() if name not in OUTPUT_FIELDS}
    try:
        options = replace(options, columns=own)
        return read_table(content, required=PAIR_FIELDS, optional=PROMPT_FIELDS, options=options)
    except ColumnQuestion as question:
        asked = question.question if own.keys() & PAIR_FIELDS else _SHAPES
        raise InputError(str(ColumnQuestion(asked, question.field, question.columns))) from None


def _cells(table: Table, column: str, most: int) -> list[str]:
    """Trimmed, as blank lines around a text could give its system away."""
    cells = [cell.replace("\r\n", "\n") for cell in table.labels(column)]
    for line, cell in zip(table.lines, cells, strict=True):
        if len(cell) > most:
            raise InputError(f"Line {line}: the {column} is past the limit of {most:,} characters.")
    return cells


def _systems_in(table: Table, column: str) -> list[str]:
    names = [" ".join(name.split()) for name in _cells(table, column, _MAX_NAME_LENGTH)]
    for line, name in zip(table.lines, names, strict=True):
        if not name:
            raise InputError(f"Line {line} has no {column}.")
        if name.casefold() == UNDECIDED:
            raise InputError(f"Line {line}: '{name}' is a vote, so it cannot name a system.")
    return names


def _spelled_alike(names: list[str], meetings: Iterable[int]) -> list[str]:
    """ "GPT-4" and "gpt-4" are one system, unless they meet in one prompt or pair."""
    keys = {name: folded(name) for name in set(names)}
    forms = defaultdict(set)
    for name, meeting in zip(names, meetings, strict=True):
        forms[meeting, keys[name]].add(name)
    rivals = {name for met in forms.values() if len(met) > 1 for name in met}
    return list(map(commonest_spellings(names, keys.__getitem__, rivals), names))


def _chosen(names: list[str], only: Collection[str]) -> set[str]:
    known = dict.fromkeys(names)
    by_key = {folded(name): name for name in known}
    if missing := [f"'{name}'" for name in only if folded(name) not in by_key]:
        raise InputError(
            f"The file has no system {listed(missing, 3)}. It has {listed(list(known), 10)}."
        )
    chosen = {name if name in known else by_key[folded(name)] for name in only}
    if len(chosen) == 1:
        raise InputError("Choose at least two of the file's systems.")
    return chosen or set(known)


def _places_of(systems: list[str]) -> dict[str, int]:
    """In the file's order."""
    places = {name: place for place, name in enumerate(dict.fromkeys(systems))}
    if len(places) > MAX_SYSTEMS:
        raise InputError(f"The file has {len(places):,} systems, past the limit of {MAX_SYSTEMS}.")
    if len(places) < 2:
        raise InputError("The file has texts of fewer than two systems, so nothing to compare.")
    return places


def _prompts_in(table: Table) -> tuple[list[Prompt], list[int]]:
    """The prompts, and each row's place among them. Without ids, they are numbered."""
    texts = _cells(table, "prompt", MAX_TEXT_LENGTH)
    ids = _cells(table, "prompt_id", _MAX_NAME_LENGTH)
    if not any(ids):
        numbers = {text: str(number) for number, text in enumerate(dict.fromkeys(texts), 1)}
        ids = [numbers[text] for text in texts]
    given: dict[str, str] = {}
    for line, key, text in zip(table.lines, ids, texts, strict=True):
        if not key:
            raise InputError(f"Line {line} has no prompt_id.")
        given[key] = given.get(key) or text  # one of its rows is enough to give it
        if text and text != given[key] and text.split() != given[key].split():
            raise InputError(f"Line {line} gives the prompt_id '{key}' a second prompt.")
    places = {key: place for place, key in enumerate(given)}
    return list(map(Prompt._make, given.items())), [places[key] for key in ids]


def _of_outputs(table: Table, only: Collection[str]) -> Outputs:
    if not table.columns.keys() & PROMPT_FIELDS:
        others = f" The other columns are {_unused_in(table)}." * bool(table.unused)
        raise InputError(f"No 'prompt_id' column says which outputs can be compared.{others}")
    prompts, prompt_of = _prompts_in(table)
    names = _spelled_alike(_systems_in(table, "system"), prompt_of)
    cells = _cells(table, "text" if "text" in table.columns else "output", MAX_TEXT_LENGTH)
    chosen = _chosen(names, only)
    given = [
        row for row in zip(table.lines, names, prompt_of, cells, strict=True) if row[1] in chosen
    ]
    rows = [row for row in given if row[-1]]
    systems = _places_of([name for _, name, _, _ in rows])
    texts: dict[str, int] = {}
    grid = np.full((len(systems), len(prompts)), _NO_TEXT)
    for line, name, prompt, text in rows:
        cell, place = (systems[name], prompt), texts.setdefault(text, len(texts))
        if grid[cell] not in (_NO_TEXT, place):
            raise InputError(
                f"Line {line} gives '{name}' a second text for the prompt '{prompts[prompt].id}'. "
                "Give each sample a prompt_id of its own."
            )
        grid[cell] = place

    notes = []
    if empty := Counter(name for _, name, _, text in given if not text):
        most = ", ".join(f"{count:,} of {name}" for name, count in empty.most_common(3))
        among = ", among them" if len(empty) > 3 else ":"
        notes.append(f"Left out {counted(empty.total(), 'empty text')}{among} {most}.")
    if silent := [name for name in empty if name not in systems]:
        notes.append(f"With no text at all, these are not compared: {listed(silent, 10)}.")
    copies = Counter((prompt, text) for _, prompt, text in {row[1:] for row in rows})
    if alike := sum(count * (count - 1) // 2 for count in copies.values()):
        notes.append(f"Left out {counted(alike, 'pair')} whose two texts are the same.")
    return Outputs(list(systems), prompts, list(texts), notes, grid=grid)


def _of_pairs(table: Table, only: Collection[str]) -> Outputs:
    prompts, prompt_of = _prompts_in(table)
    count = len(table.lines)
    both = [*_systems_in(table, "system_a"), *_systems_in(table, "system_b")]
    names = _spelled_alike(both, [*range(count)] * 2)
    sides = [
        zip(own, _cells(table, column, MAX_TEXT_LENGTH), strict=True)
        for own, column in ((names[:count], "text_a"), (names[count:], "text_b"))
    ]
    kept: dict[tuple[int, frozenset[tuple[str, str]]], tuple[tuple[str, str], ...]] = {}
    left_out: Counter[str] = Counter()
    chosen = _chosen(names, only)
    for prompt, a, b in zip(prompt_of, *sides, strict=True):
        if not chosen >= {a[0], b[0]}:
            continue
        if not (a[1] and b[1]):
            left_out["with an empty text"] += 1
        elif a[0] == b[0]:
            left_out["with one system on both sides"] += 1
        elif a[1] == b[1]:
            left_out["whose two texts are the same"] += 1
        elif (key := (prompt, frozenset([a, b]))) in kept:
            left_out["that the file repeats"] += 1
        else:
            kept[key] = a, b
    notes = [f"Left out {counted(count, 'pair')} {why}." for why, count in left_out.items()]
    if not kept:
        raise InputError(" ".join(["The file has no pair to compare.", *notes]))

    systems = _places_of([name for pair in kept.values() for name, _ in pair])
    texts: dict[str, int] = {}
    ready = defaultdict(list)
    for (prompt, _), pair in kept.items():
        one, other = sorted(
            (systems[name], texts.setdefault(text, len(texts))) for name, text in pair
        )
        ready[one[0], other[0]].append((prompt, one[1], other[1]))
    arrays = {matchup: np.array(rows) for matchup, rows in ready.items()}
    return Outputs(list(systems), prompts, list(texts), notes, ready=arrays)
