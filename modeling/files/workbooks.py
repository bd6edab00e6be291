"""Spreadsheets and Parquet files to sheets. Their libraries load only when one turns up."""

import re
from collections.abc import Iterator
from datetime import datetime
from itertools import chain, islice
from typing import IO, Any
from uuid import UUID

from modeling.common.errors import InputError
from modeling.files.accounts import Origin
from modeling.files.columns import PAGE_ROWS
from modeling.files.grids import HEAD_ROWS, Row, fill, header_fit, is_data
from modeling.files.records import add_records, cell_text
from modeling.files.sheets import ParseState, Sheet


def read_workbook(name: str, file: IO[bytes], state: ParseState) -> Iterator[Sheet]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        workbook = CalamineWorkbook.from_filelike(file)
        titles = [
            one.name
            for one in workbook.sheets_metadata
            if (one.typ, one.visible) == (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
        ]
        for title in titles:
            path = "/".join(filter(None, [name, title])) if len(titles) > 1 else name
            sheet, rows = Sheet(Origin(path, "row"), state), _rows(workbook, title)
            if not (head := list(islice(rows, HEAD_ROWS))):
                continue
            start = header_fit(head, state.expected)[1] + 1
            header = head[start - 1]
            if is_data(header, state.expected):
                start, header = start - 1, [""] * len(header)
            fill(sheet, header, enumerate(chain(head[start:], rows), start + 1))
            yield sheet
    except BaseException as error:
        if isinstance(error, CalamineError) or type(error).__name__ == "PanicException":
            advice = " Delete any stray cells far from the table." * ("Cell limit" in str(error))
            raise InputError(f"The workbook cannot be read: {error}.{advice}") from error
        raise


def _rows(workbook: Any, title: str) -> Iterator[Row]:
    """A cell merged down over several rows, such as a venue's name, belongs to each."""
    from python_calamine import MergedCellsNotSupported

    try:
        cells = workbook.get_sheet_by_name(title, load_merged_cells=True)
        ranges = cells.merged_cell_ranges
    except MergedCellsNotSupported:  # ODS
        cells, ranges = workbook.get_sheet_by_name(title, load_merged_cells=False), []
    left = cells.start[1] if cells.start else 0
    merged: dict[int, list[tuple[int, int]]] = {}
    for (top, column), (bottom, _) in ranges:
        if bottom > top and 0 <= column - left < cells.width:
            merged.setdefault(top, []).append((column - left, bottom))
    carried: dict[int, tuple[str, int]] = {}
    for number, values in enumerate(cells.iter_rows() if cells.height else ()):
        row = [cell if type(cell) is str else _text(cell) for cell in values]
        for column, (text, bottom) in carried.items():
            if number <= bottom:
                row[column] = text
        for column, bottom in merged.get(number, ()):
            carried[column] = row[column], bottom
        yield row


def _text(cell: object) -> str:
    return cell.isoformat(" ", "seconds") if isinstance(cell, datetime) else cell_text(cell)


def read_parquet(name: str, file: IO[bytes], state: ParseState) -> Iterator[Sheet]:
    sheet = Sheet(Origin(name, "record"), state)
    add_records(sheet, enumerate(parquet_records(file), 1))
    yield sheet


def parquet_records(file: IO[bytes]) -> Iterator[dict[str, Any]]:
    import arro3.io

    try:
        for batch in arro3.io.read_parquet(file, batch_size=PAGE_ROWS):
            names, columns = batch.column_names, map(_parquet_cells, batch.columns)
            yield from (dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True))
    except (MemoryError, KeyboardInterrupt, GeneratorExit):
        raise
    except BaseException as error:  # its errors have no class of their own, and some are panics
        reason = re.sub(r'^called `.*?"(.*)"\)$', r"\1", str(error))
        raise InputError(f"The Parquet file cannot be read: {reason}") from error


def _parquet_cells(column: Any) -> Any:
    cells = column.to_pylist()
    return _with_uuids(cells) if "FixedSizeBinary(16)" in str(column.type) else cells


def _with_uuids(value: Any) -> Any:
    """arro3 gives a UUID as its bytes."""
    if isinstance(value, list):
        return list(map(_with_uuids, value))
    if isinstance(value, dict):
        return {key: _with_uuids(member) for key, member in value.items()}
    return UUID(bytes=value) if isinstance(value, bytes) and len(value) == 16 else value
