"""Paths, rows and frames to the bytes of a file, so that one reader gives them one result."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import datetime, time
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import IO, Any, Protocol

import numpy as np

from modeling.common.batches import batched
from modeling.common.errors import InputError
from modeling.files.archives import may_hold_table, packed
from modeling.files.files import MAX_FILE_BYTES, TOO_LARGE, read_limited
from modeling.files.records import MAX_NESTING, TOO_DEEP, cell_text

_ROWS_AT_ONCE = 1000
_MISSING_IN_PANDAS = {"NAType", "NaTType"}
_KINDS = "a path, a list of dicts or a data frame"


class Frame(Protocol):
    """Any that Narwhals knows: pandas, Polars, PyArrow and others."""

    @property
    def columns(self) -> Any: ...


FilePath = str | PathLike[str]
Source = FilePath | bytes | IO[Any] | Frame | Iterable[Any]


def content_of(source: Source) -> bytes:
    if isinstance(source, str | PathLike):
        if source == "":  # which would mean the current folder
            raise InputError("The name of a file is blank.")
        return _file_content(Path(source).expanduser())
    if isinstance(source, bytes):
        return source
    if callable(getattr(source, "read", None)):  # and not a column called "read"
        content = source.read(MAX_FILE_BYTES + 1)  # type: ignore[union-attr]
        return content.encode() if isinstance(content, str) else content
    file = BytesIO()
    # As a JSON list, whose messages count records and not lines.
    for batch in batched(_records(source), _ROWS_AT_ONCE):
        file.write(b"," if file.tell() else b"[")
        file.write(json.dumps(batch)[1:-1].encode())
        if file.tell() > MAX_FILE_BYTES:
            raise InputError(TOO_LARGE)
    if not file.tell():
        raise InputError("There are no rows.")
    file.write(b"]")
    return file.getvalue()


def _file_content(path: Path) -> bytes:
    """A folder is read as the zip of its files."""
    try:
        if path.is_dir():
            names = (str(one.relative_to(path)) for one in path.rglob("*") if one.is_file())
            wanted = filter(may_hold_table, names)
            with packed((name, _file_content(path / name)) for name in wanted) as whole:
                return whole.read()
        with path.open("rb") as file:
            return read_limited(file)
    except OSError as error:
        raise InputError(f"Cannot read {str(path)[:500]}: {error.strerror}.") from error


def _records(source: Any) -> Iterator[object]:
    if isinstance(source, Mapping):  # columns, or a JSON export with its rows somewhere inside
        source = _rows_of_columns(source) if all(map(_is_column, source.values())) else [source]
    elif not isinstance(source, list):
        source = _rows_of_frame(source)
    for number, row in enumerate(source, start=1):
        if isinstance(row, tuple) and hasattr(row, "_asdict"):
            row = row._asdict()
        if not isinstance(row, Mapping):
            raise InputError(f"Row {number} is of type {type(row).__name__}. Give {_KINDS}.")
        yield _plain(row)


def _is_column(value: Any) -> bool:
    if isinstance(value, str | Mapping) or not isinstance(value, Collection):
        return False
    return not isinstance(next(iter(value), None), Mapping)


def _rows_of_columns(columns: Mapping[Any, Any]) -> Iterator[dict[Any, Any]]:
    if len(set(map(len, columns.values()))) > 1:
        raise InputError("The columns are not all of one length.")
    return (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))


def _rows_of_frame(source: Any) -> Iterable[Any]:
    """Any other iterable is left as it is."""
    import narwhals.stable.v2 as narwhals

    try:
        frame = narwhals.from_native(source, pass_through=True)
    except narwhals.exceptions.DuplicateError as error:
        raise InputError("Two columns of the frame have the same name. Rename one.") from error
    if isinstance(frame, narwhals.LazyFrame):
        frame = frame.collect()
    if not isinstance(frame, narwhals.DataFrame):
        if not isinstance(source, Iterable):
            raise InputError(f"Cannot read rows from type {type(source).__name__}. Give {_KINDS}.")
        return source
    columns = {}
    if (index := narwhals.maybe_get_index(frame)) is not None:  # as after set_index("review_id")
        columns = {name: index.get_level_values(name) for name in filter(None, index.names)}
    for column in frame.iter_columns():
        # Python's own floats would turn a 32-bit 4.1 into 4.099999904632568.
        narrow = column.dtype == narwhals.Float32
        columns[column.name] = column.to_numpy() if narrow else column.to_list()
    return _rows_of_columns(columns)


def _plain(value: object, depth: int = 0) -> object:
    """As JSON holds it, with each cell as a file would write it."""
    if type(value) is str or value is None:
        return value
    if depth > MAX_NESTING:
        raise InputError(TOO_DEEP)
    if isinstance(value, Mapping):
        return {str(key): _plain(one, depth + 1) for key, one in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [_plain(one, depth + 1) for one in value]
    if type(value).__name__ in _MISSING_IN_PANDAS:
        return None
    if isinstance(value, np.datetime64):
        return _plain(value.astype("datetime64[us]").item())
    if isinstance(value, datetime) and value.time() == time() and not value.tzinfo:
        return str(value.date())
    return cell_text(float(str(value)) if isinstance(value, np.floating) else value)
