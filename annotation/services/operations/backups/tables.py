"""A table as JSON Lines: its column names, then an array for each row."""

import json
from base64 import b64encode
from collections.abc import Iterator
from functools import partial
from typing import IO, Any

from django.db import DEFAULT_DB_ALIAS, connections, models

from annotation.services.operations.bulk import insert_rows
from annotation.services.operations.schema import Table
from modeling.common.batches import batched

_BATCH_BYTES = 4 * 2**20
_BATCH_ROWS, _BATCH_BINARY_ROWS = 1000, 16  # a file's chunk is a megabyte
# Made again when needed.
_CACHES = {"annotation_reading", "annotation_reviewterms", "annotation_pulse"}
_AS_IF_EMPTY = {"unindexed_after": models.Value(0)}  # columns that say what those hold
# JSON holds these as every database takes them.
_PLAIN = (models.IntegerField, models.FloatField, models.CharField, models.TextField)


def _fields(table: Table) -> dict[str, Any]:
    own = table._meta.local_concrete_fields
    return {str(field.column): field for field in own if not field.generated}


def _as_text(value: object) -> str:
    """The text that the field's `to_python` reads."""
    return b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def write_table(table: Table, file: IO[bytes]) -> int:
    fields, encode = (
        _fields(table),
        json.JSONEncoder(default=_as_text, separators=(",", ":")).encode,
    )
    binary = any(isinstance(field, models.BinaryField) for field in fields.values())
    size = _BATCH_BINARY_ROWS if binary else _BATCH_ROWS
    names = [_AS_IF_EMPTY.get(field.attname, field.attname) for field in fields.values()]
    # The base manager hides no row, as a default one may.
    kept = table._base_manager.none() if table._meta.db_table in _CACHES else table._base_manager
    rows = kept.order_by("pk").values_list(*names).iterator(size)
    file.write(f"{encode(list(fields))}\n".encode())
    count = 0
    for batch in batched(rows, size):
        file.write("".join(f"{encode(row)}\n" for row in batch).encode())
        count += len(batch)
    return count


def read_table(table: Table, file: IO[bytes]) -> None:
    columns, fields = json.loads(file.readline()), _fields(table)
    database = connections[DEFAULT_DB_ALIAS]
    converted = [
        (place, field)
        for place, field in enumerate(fields[column] for column in columns)
        if not isinstance(field.target_field if field.is_relation else field, _PLAIN)
    ]

    def rows(lines: list[bytes]) -> Iterator[list[Any]]:
        for row in map(json.loads, lines):
            for place, field in converted:
                row[place] = field.get_db_prep_save(field.to_python(row[place]), database)
            yield row

    for lines in iter(partial(file.readlines, _BATCH_BYTES), []):
        insert_rows(table, columns, rows(lines))
