"""A file of model judges' verdicts, matched to the pairs that people vote on."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from modeling.common.errors import InputError
from modeling.common.phrasing import counted
from modeling.common.settings import UNDECIDED
from modeling.files.options import AUTOMATIC, ReadOptions
from modeling.files.table import Table, read_table
from modeling.stats.judges import Verdicts
from modeling.stats.vote_files import KnownPair, meaning_of, plain_label, scheme_key
from modeling.stats.votes import NONE

MOST_JUDGES = 10
LONGEST_NAME = 100
_FEWEST_TO_SEE_AN_ORDER = 10  # verdicts on one match-up
_ONE_ORDER = (
    "Each two systems always came in the same order, so a judge that favours a side favours a "
    "system here. Ask in both orders, and give the systems as 'left' and 'right'."
)
_GROUP_COLUMNS = "prompt_id", "venue_id", "prompt"
_TEXT_COLUMNS = "text_a", "text_b"
FURTHER_CHOICES = "choice_2", "choice_3", "choice_4", "choice_5"
_OPTIONAL = (
    *("judge", "pair", "id", "left", "right", "system_a", "system_b"),
    *_TEXT_COLUMNS,
    *_GROUP_COLUMNS,
    *FURTHER_CHOICES,
)


@dataclass(frozen=True)
class VerdictFile:
    questions: list[list[Verdicts]]  # for each question, those of each judge who answered it
    notes: list[str]


def read_verdicts(
    content: bytes,
    options: ReadOptions = AUTOMATIC,
    *,
    pairs: Sequence[KnownPair],
    schemes: list[str],
    judge: str,
    questions: int = 1,
    sides_known: bool = False,
) -> VerdictFile:
    """`judge` names the rows that name none. With `sides_known`, a pair's a is its first text.

    A judge is often asked in both orders, so one that differs with itself is undecided.
    """
    table = read_table(content, required=["choice"], optional=_OPTIONAL, options=options)
    place_of = _Schemes(schemes)
    left, right = (
        table.labels(side if side in table.columns else other)
        for side, other in (("left", "system_a"), ("right", "system_b"))
    )
    sides = [(place_of[one], place_of[other]) for one, other in zip(left, right, strict=True)]
    by_texts = sides_known and table.columns.keys() >= set(_TEXT_COLUMNS)
    found = list(
        _by_texts(table, sides, pairs) if by_texts else _by_names(table, sides, pairs, sides_known)
    )
    columns = [table.labels(name) for name in ("choice", *FURTHER_CHOICES)[:questions]]
    said: list[dict[str, dict[int, int]]] = [defaultdict(dict) for _ in columns]
    differing, orders = set(), Counter[tuple[int, int]]()
    names = (name or judge for name in table.labels("judge"))
    for row, (line, name, pair) in enumerate(zip(table.lines, names, found, strict=True)):
        if pair is None:
            continue
        offered = (pair.a, pair.b)
        if left[row] and right[row] and NONE not in offered and {*sides[row]} != {*offered}:
            raise InputError(
                f"Line {line}: pair {pair.label} does not set '{left[row]}' against "
                f"'{right[row]}'. Are these verdicts on another study's pairs?"
            )
        shown = offered if sides_known and not (left[row] and right[row]) else sides[row]
        if isinstance(meaning_of(columns[0][row]), int) and NONE not in shown:
            orders[shown] += 1
        for cells, judges in zip(columns, said, strict=True):
            if cells[row]:
                choice = _choice(cells[row], shown, offered, place_of, line)
                if judges[name].setdefault(pair.number, choice) != choice:
                    judges[name][pair.number] = NONE
                    differing.add((name, pair.number))
    _check_judges(said[0])
    unanswered = sum(bool(pair and not cell) for pair, cell in zip(found, columns[0], strict=True))
    notes = {
        "Left out {} on pairs that are not there.": counted(found.count(None), "row"),
        "Left out {} with no choice.": counted(unanswered, "row"),
        "On {}, repeated verdicts differed, which counts as undecided.": counted(
            len(differing), "pair"
        ),
    }
    return VerdictFile(
        [
            [Verdicts(name, *np.array([*given.items()]).T) for name, given in judges.items()]
            for judges in said
        ],
        [note.format(count) for note, count in notes.items() if not count.startswith("0")]
        + [_ONE_ORDER] * _in_one_order(orders),
    )


def _in_one_order(orders: Counter[tuple[int, int]]) -> bool:
    """As in a study's export of its pairs, where people got both."""
    often = max(orders.values(), default=0) >= _FEWEST_TO_SEE_AN_ORDER
    return often and not any((b, a) in orders for a, b in orders)


class _Schemes(dict[str, int]):
    """Each one's place, by its name however that is spelled. NONE for any other name."""

    def __init__(self, schemes: list[str]) -> None:
        super().__init__((name, place) for place, name in enumerate(schemes))
        self.names = schemes
        self.by_key = {scheme_key(name): place for name, place in self.items()}

    def __missing__(self, name: str) -> int:
        return self.setdefault(name, self.by_key.get(scheme_key(name), NONE))


def _by_texts(
    table: Table, sides: list[tuple[int, int]], pairs: Sequence[KnownPair]
) -> Iterator[KnownPair | None]:
    """Turned as the row has it. The user's own file of pairs has other numbers than the study."""
    # A program that read the CSV export keeps the apostrophe that guards "- A list".
    words = cache(lambda text: " ".join(text.lstrip("'").split()))
    known = defaultdict(list)
    for pair in pairs:
        a, b = map(words, pair.texts)
        known[a, b].append(pair)
        known[b, a].append(pair._replace(a=pair.b, b=pair.a))
    names = "pair", *_GROUP_COLUMNS
    columns = map(table.labels, (*_TEXT_COLUMNS, *names))
    for line, two, a, b, label, *groups in zip(table.lines, sides, *columns, strict=True):
        meant = known.get((words(a), words(b)), [])
        # Short answers, such as "Yes" and "No", recur among prompts and systems.
        meant = [one for one in meant if NONE in two or {one.a, one.b} == {*two}]
        for name in filter(None, groups):
            meant = [one for one in meant if words(name) in map(words, one.groups)]
        meant = [one for one in meant if one.label == plain_label(label)] or meant
        yield _only(meant, line, "those two texts")


def _by_names(
    table: Table, sides: list[tuple[int, int]], pairs: Sequence[KnownPair], of_study: bool
) -> Iterator[KnownPair | None]:
    labels = ["pair"] if of_study else ["pair", "id"]  # a study gives out no `id`
    group = next((name for name in _GROUP_COLUMNS if name in table.columns), None)
    named = any(NONE not in two for two in sides)
    if "pair" not in table.columns and group and named and any(any(p.groups) for p in pairs):
        yield from _by_group(table, group, sides, pairs)
    elif column := next((name for name in labels if name in table.columns), None):
        by_label = {pair.label: pair for pair in pairs}
        for label in map(plain_label, table.labels(column)):
            # A data frame with a gap in the column writes 7 as 7.0.
            yield by_label.get(label) or by_label.get(label.removesuffix(".0"))
    else:
        raise InputError(
            "Each verdict must name its pair: by 'pair', or by 'prompt_id' with the two systems, "
            "spelled as in the votes, as 'left' and 'right'."
            + " A study also knows a pair by its 'text_a' and 'text_b'."
            * of_study
        )


def _by_group(
    table: Table, column: str, sides: list[tuple[int, int]], pairs: Sequence[KnownPair]
) -> Iterator[KnownPair | None]:
    known = defaultdict(list)
    for pair in pairs:
        for name in set(pair.groups):
            known[name, min(pair.a, pair.b), max(pair.a, pair.b)].append(pair)
    for line, name, two in zip(table.lines, table.labels(column), sides, strict=True):
        meant = known.get((name, min(two), max(two)), []) if name else []
        yield _only(meant, line, f"that {column} and those two systems")


def _only(meant: list[KnownPair], line: int, shared: str) -> KnownPair | None:
    if len(meant) > 1:
        raise InputError(
            f"Line {line}: {len(meant)} pairs have {shared}. Say which is meant in a 'pair' column."
        )
    return meant[0] if meant else None


def _choice(
    cell: str, shown: tuple[int, int], offered: tuple[int, int], place_of: _Schemes, line: int
) -> int:
    named, meaning = place_of[cell], meaning_of(cell)
    if named != NONE and (named in offered or NONE in offered):
        sided = shown[meaning] if isinstance(meaning, int) else NONE
        if sided not in (NONE, named) and cell not in place_of.names:
            raise InputError(
                f"Line {line}: the choice '{cell}' could mean a side, or the system "
                f"'{place_of.names[named]}' on the other side. Write 'left' or 'right'."
            )
        return named
    if meaning == UNDECIDED:
        return NONE
    if isinstance(meaning, int) and NONE not in shown:
        return shown[meaning]
    if isinstance(meaning, int):
        raise InputError(
            f"Line {line}: the choice is '{cell}', so the columns 'left' and 'right' must name "
            "the systems on each side."
        )
    names = "" if NONE in offered else f": {', '.join(place_of.names[one] for one in offered)}"
    raise InputError(
        f"Line {line}: the choice '{cell[:LONGEST_NAME]}' is not 'left', 'right', 'tie' or one of "
        f"that pair's two systems{names}."
    )


def _check_judges(judges: dict[str, dict[int, int]]) -> None:
    if not judges:
        raise InputError("The file has no verdict on any of the pairs.")
    if len(judges) > MOST_JUDGES:
        raise InputError(f"The file names {len(judges):,} judges, past the limit of {MOST_JUDGES}.")
    if max(map(len, judges)) > LONGEST_NAME:
        raise InputError(f"A judge's name has at most {LONGEST_NAME} characters.")
