"""Any upload to named columns of strings, for files in which every row must be sound."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from typing import IO

from modeling.common.errors import InputError
from modeling.files.columns import Column
from modeling.files.fields import ExpectedFields
from modeling.files.files import Content
from modeling.files.formats import read_sheets
from modeling.files.isolation import read_safely
from modeling.files.mapping import cells_of, check_choices, named_columns
from modeling.files.options import AUTOMATIC, ColumnQuestion, ReadOptions
from modeling.files.sheets import ParseState
from modeling.files.values import converted


@dataclass(frozen=True)
class Table:
    columns: dict[str, Column]
    lines: "array[int]"  # where each row starts in its file, for messages
    unused: list[str]  # the file's other columns

    def labels(self, name: str) -> list[str]:
        """An optional column of ids or names, trimmed; blank where the file lacks it."""
        if name not in self.columns:
            return [""] * len(self.lines)
        return converted(self.columns[name], str.strip)


def read_table(
    content: Content,
    *,
    required: Sequence[str],
    optional: Sequence[str],
    options: ReadOptions = AUTOMATIC,
) -> Table:
    """The rows of every sheet that has the required fields."""
    return read_safely(_table_in, content, ParseState(ExpectedFields(required, optional, options)))


def _table_in(file: IO[bytes], state: ParseState) -> Table:
    sheets, required = read_sheets(file, state), state.expected.required
    check_choices(sheets)
    mapped = [(sheet, named_columns(sheet)) for sheet in sheets]
    usable = [(sheet, found) for sheet, found in mapped if found.keys() >= set(required)]
    if not usable:
        sheet, found = max(mapped, key=lambda one: len(one[1]))
        missing = [field for field in required if field not in found]
        listed = " or ".join(f"'{field}'" for field in missing)
        raise ColumnQuestion(f"No {listed} column.", field=missing[0], columns=list(sheet.cells))

    columns = {name: Column(state.spool) for _, found in usable for name in found}
    unused = (name for sheet, found in usable for name in sheet.cells if name not in found.values())
    table = Table(columns, array("i"), list(dict.fromkeys(unused)))
    for sheet, found in usable:
        if sheet.bad_rows:
            raise InputError(str(sheet.bad_rows[0]))
        table.lines.extend(sheet.lines)
        for field, cells in table.columns.items():
            cells.extend(cells_of(sheet, found.get(field, "")))
    return table
