"""Any upload to named columns of strings, for files in which every row must be sound."""

from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO

from modeling.errors import InputError
from modeling.files.fields import Wanted
from modeling.files.formats import read_sheets
from modeling.files.mapping import cells_of, check_choices, named_columns
from modeling.files.options import AUTOMATIC, ColumnQuestion, ReadOptions
from modeling.files.sheets import Intake


@dataclass(frozen=True)
class Table:
    columns: dict[str, list[str]]
    lines: list[int]  # where each row starts in its file, for messages

    def labels(self, name: str) -> list[str]:
        """An optional column of ids or names, trimmed; blank where the file lacks it."""
        if name not in self.columns:
            return [""] * len(self.lines)
        return [cell.strip() for cell in self.columns[name]]


def read_table(
    content: bytes,
    *,
    required: Sequence[str],
    optional: Sequence[str],
    options: ReadOptions = AUTOMATIC,
) -> Table:
    """The rows of every sheet that has the required fields."""
    wanted = Wanted(required, optional, options)
    sheets = read_sheets(BytesIO(content), Intake(wanted))
    check_choices(sheets, wanted)
    mapped = [(sheet, named_columns(sheet, wanted)) for sheet in sheets]
    usable = [(sheet, found) for sheet, found in mapped if found.keys() >= set(required)]
    if not usable:
        sheet, found = max(mapped, key=lambda one: len(one[1]))
        missing = [field for field in required if field not in found]
        listed = " or ".join(f"'{field}'" for field in missing)
        raise ColumnQuestion(f"No {listed} column.", field=missing[0], columns=list(sheet.cells))

    table = Table({field: [] for _, found in usable for field in found}, [])
    for sheet, found in usable:
        for bad in sheet.bad_rows:
            raise InputError(bad.origin.sentence(bad.line, bad.problem))
        table.lines.extend(sheet.lines)
        for field, cells in table.columns.items():
            cells += cells_of(sheet, found[field]) if field in found else [""] * len(sheet)
    return table
