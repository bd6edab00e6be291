"""Spreadsheets and Parquet files to sheets. Their libraries load only when one turns up."""

import io
import re
import zipfile
from collections.abc import Iterator
from datetime import datetime
from itertools import chain, islice
from typing import TYPE_CHECKING

from modeling.errors import InputError
from modeling.files.archives import Unpacker
from modeling.files.grids import HEAD_ROWS, Row, fill, header_fit, is_data
from modeling.files.records import add_records, cell_text
from modeling.files.sheets import BLOCK_ROWS, Intake, Origin, Sheet

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

MAX_CELLS = 20_000_000
_LAST_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?r="([A-Z]{1,3})(\d{1,7})"[^>]*(?<!/)>')


def read_workbook(name: str, content: bytes, intake: Intake) -> Iterator[Sheet]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    if content.startswith(b"PK"):
        _check_area(content)
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        titles = [
            one.name
            for one in workbook.sheets_metadata
            if (one.typ, one.visible) == (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
        ]
        for title in titles:
            path = "/".join(filter(None, [name, title])) if len(titles) > 1 else name
            sheet = Sheet(Origin(path, "row"), intake)
            cells = workbook.get_sheet_by_name(title, load_merged_cells=True)
            if not cells.height:
                continue
            rows = _rows(cells)
            head = list(islice(rows, HEAD_ROWS))
            start = header_fit(head, intake.wanted)[1] + 1
            header = head[start - 1]
            if is_data(header, intake.wanted):
                start, header = start - 1, [""] * len(header)
            fill(sheet, header, enumerate(chain(head[start:], rows), start + 1))
            yield sheet
    except CalamineError as error:
        raise InputError(f"The workbook cannot be read: {error}.") from error


def _rows(cells: "CalamineSheet") -> Iterator[Row]:
    """A cell merged down over several rows, such as a venue's name, belongs to each."""
    left = cells.start[1] if cells.start else 0
    merged: dict[int, list[tuple[int, int]]] = {}
    for (top, column), (bottom, _) in cells.merged_cell_ranges or ():
        if bottom > top and 0 <= column - left < cells.width:
            merged.setdefault(top, []).append((column - left, bottom))
    carried: dict[int, tuple[str, int]] = {}
    for number, values in enumerate(cells.iter_rows()):
        row = [_text(cell) for cell in values]
        for column, (text, bottom) in carried.items():
            if number <= bottom:
                row[column] = text
        for column, bottom in merged.get(number, ()):
            carried[column] = row[column], bottom
        yield row


def _text(cell: object) -> str:
    if type(cell) is str:
        return cell
    return cell.isoformat(" ", "seconds") if isinstance(cell, datetime) else cell_text(cell)


def _check_area(content: bytes) -> None:
    """The library keeps every cell up to the furthest, so one stray cell could take all memory."""
    archive = zipfile.ZipFile(io.BytesIO(content))
    for member in archive.infolist():
        if not member.filename.startswith("xl/worksheets/"):
            continue
        height, letters = 0, {b"A"}
        with archive.open(member) as stream:
            while piece := stream.read(2**20):
                if found := _LAST_CELL.findall(piece):
                    columns, rows = zip(*found, strict=True)
                    height = max(height, *map(int, set(rows)))
                    letters.update(columns)
        last = max(letters, key=lambda column: (len(column), column))
        width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(last)))
        if height * width > MAX_CELLS:
            raise InputError(
                f"A sheet reaches column {last.decode()} and row {height:,}, past the limit of "
                f"{MAX_CELLS:,} cells. Delete stray cells, or save it as CSV."
            )


def read_parquet(name: str, content: bytes, intake: Intake, unpacker: Unpacker) -> Sheet:
    import pyarrow  # type: ignore[import-untyped]
    from pyarrow import parquet

    sheet = Sheet(Origin(name, "record"), intake)

    def records(file: parquet.ParquetFile) -> Iterator[tuple[int, object]]:
        number = 0
        for batch in file.iter_batches(BLOCK_ROWS, use_threads=False):
            unpacker.count(batch.nbytes)
            yield from enumerate(batch.to_pylist(), number + 1)
            number += len(batch)

    try:
        add_records(sheet, records(parquet.ParquetFile(pyarrow.BufferReader(content))))
    except (pyarrow.ArrowException, OSError, OverflowError) as error:
        raise InputError(f"The Parquet file cannot be read: {error}") from error
    return sheet
