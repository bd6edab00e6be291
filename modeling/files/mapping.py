"""Which column holds each field, by the user's choice or by its name."""

import re
from collections.abc import Sequence

from modeling.files.archives import SUFFIXES
from modeling.files.columns import Column
from modeling.files.fields import JOIN, plain, rank_as
from modeling.files.options import ColumnQuestion
from modeling.files.sheets import Sheet

FILE_NAME = "(file name)"  # a column that every file in an archive, and every sheet, can give
_SUFFIXES = re.compile(f"(?i)(?:{'|'.join(map(re.escape, SUFFIXES))})+$")
_NO_PART = "", "No Negative", "No Positive"  # as Booking.com fills a half left blank


def columns_of(sheets: Sequence[Sheet]) -> list[str]:
    names = list(dict.fromkeys(name for sheet in sheets for name in sheet.cells))
    return names + [FILE_NAME] * (sum(len(sheet.files) for sheet in sheets) > 1)


def _found(choice: str, columns: Sequence[str]) -> str | None:
    """The user's choice as the file spells it."""
    spelled = {plain(name): name for name in reversed(columns)}
    if choice in columns:
        return choice
    parts = [spelled.get(plain(part)) for part in choice.split(JOIN)]
    return None if None in parts else JOIN.join(filter(None, parts))


def check_choices(sheets: Sequence[Sheet]) -> None:
    expected = sheets[0].state.expected
    for field, choice in expected.options.columns.items():
        known = any(_found(choice, list(sheet.cells)) for sheet in sheets)
        usable = choice == FILE_NAME or (known and (field == "text" or JOIN not in choice))
        if not usable and (choice or field in expected.required):
            question = f"There is no column '{choice}' to read the {field} from."
            raise ColumnQuestion(question, field=field, columns=columns_of(sheets))


def chosen_columns(sheet: Sheet) -> dict[str, str]:
    """The user's choices that apply to this sheet, with "" where they chose no column."""
    options = sheet.state.expected.options
    earlier = dict(options.earlier_columns)
    for field in ("venue_id", "venue_name"):
        # "None" was not said of a column that is new, and would pool another venue's reviews.
        new = {name for _, name in candidates(sheet, field)} - {*options.earlier_header}
        if new and earlier.get(field) == "":
            del earlier[field]
    found = {
        field: choice if choice in ("", FILE_NAME) else _found(choice, list(sheet.cells))
        for field, choice in {**earlier, **options.columns}.items()
    }
    return {field: column for field, column in found.items() if column is not None}


def candidates(sheet: Sheet, field: str) -> list[tuple[int, str]]:
    """The columns named like a field, with their ranks, surest first."""
    ranked = [(rank_as(field, name), name) for name in sheet.cells]
    return sorted((rank, name) for rank, name in ranked if rank is not None)


def only_one(sheet: Sheet, field: str, ranked: list[tuple[int, str]]) -> str:
    """The surest column. Asks if another is as sure and says something else."""
    (rank, best), *others = ranked
    for other_rank, other in others:
        if other_rank == rank and sheet.cells[other] != sheet.cells[best]:
            question = f"Both '{best}' and '{other}' could be the {field}. Which is it?"
            raise ColumnQuestion(question, field=field, columns=columns_of([sheet]))
    return best


def cells_of(sheet: Sheet, column: str) -> Column:
    """Blank for no column."""
    if column in sheet.cells:
        return sheet.cells[column]
    cells = Column(sheet.state.spool)
    if not column:
        cells.add_page(b"", len(sheet))
    elif column == FILE_NAME:
        stems = {file: _SUFFIXES.sub("", file.rpartition("/")[2]) for file in sheet.files}
        apart = len(set(stems.values())) == len(stems)
        cells.extend(stems[file] if apart else file for file, _ in sheet.origins)
    else:
        parts = zip(*(sheet.cells[part] for part in column.split(JOIN)), strict=True)
        cells.extend("\n".join(one for one in row if one.strip() not in _NO_PART) for row in parts)
    return cells


def named_columns(sheet: Sheet) -> dict[str, str]:
    found, expected = chosen_columns(sheet), sheet.state.expected
    for field in (*expected.required, *expected.optional):
        free = [one for one in candidates(sheet, field) if one[1] not in found.values()]
        if field not in found and free:
            found[field] = only_one(sheet, field, free)
    return {field: column for field, column in found.items() if column}
