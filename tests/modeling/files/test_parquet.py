"""pyarrow writes the files, and its own reading of them is the reference."""

import io
import uuid
from datetime import date, datetime, time
from decimal import Decimal

import pyarrow as pa
import pytest
from pyarrow import parquet

from modeling.common.errors import InputError
from modeling.files.reviews import read_reviews
from modeling.files.workbooks import parquet_records

MOMENT, ID = datetime(2024, 3, 31, 23, 30, 1, 123000), uuid.UUID(int=2**127 + 5).bytes
REPLY = pa.struct([("at", pa.timestamp("us", "UTC")), ("nothing", pa.null())])
VALUES = {
    **{
        pa.timestamp(unit, zone): MOMENT
        for unit in ("ms", "us", "ns")
        for zone in (None, "UTC", "Asia/Tokyo", "+02:00")
    },
    **dict.fromkeys([pa.date32(), pa.date64()], date(2024, 3, 31)),
    **dict.fromkeys([pa.decimal128(5, 2), pa.decimal256(50, 2)], Decimal("-4.50")),
    **dict.fromkeys([pa.float32(), pa.float64()], 4.1),
    **dict.fromkeys([pa.string(), pa.large_string(), pa.string_view(), pa.json_()], '"é"'),
    **dict.fromkeys([pa.binary(), pa.large_binary(), pa.binary_view()], b"sixteen letters."),
    pa.list_(pa.int8()): [1, None],
    pa.large_list(pa.string()): ["a", "b"],
    pa.time32("s"): time(1, 2),
    pa.decimal128(20, 0): Decimal(10**19 + 1),
    pa.uint64(): 2**64 - 1,
    pa.bool_(): True,
    pa.null(): None,
    pa.uuid(): ID,
    pa.dictionary(pa.int8(), pa.string()): "Café",
    pa.map_(pa.string(), pa.string()): [("a", "b")],
    pa.list_(pa.struct([("replies", pa.list_(REPLY))])): [{"replies": [{"at": MOMENT}, None]}],
}


def saved(columns, **options):
    file = io.BytesIO()
    parquet.write_table(pa.table(columns), file, **options)
    return io.BytesIO(file.getvalue())


@pytest.mark.parametrize("compression", ["none", "snappy", "gzip", "brotli", "lz4", "zstd"])
def test_every_usual_type_reads_as_pyarrow_reads_it(compression):
    columns = {str(kind): pa.array([value, None], kind) for kind, value in VALUES.items()}
    columns["user"] = pa.StructArray.from_arrays([pa.array([ID, None], pa.uuid())], ["id"])
    file = saved(columns, compression=compression, row_group_size=1)

    ours, theirs = list(parquet_records(file)), parquet.read_table(file).to_pylist()

    assert ours == theirs
    for name in filter(lambda name: name.startswith(("timestamp", "decimal")), columns):
        assert str(ours[0][name]) == str(theirs[0][name])  # equal moments may differ in their day


def test_sparks_old_timestamps_are_read():
    file = saved({"at": [MOMENT]}, use_deprecated_int96_timestamps=True, store_schema=False)

    assert list(parquet_records(file)) == [{"at": MOMENT}]


def test_a_damaged_page_or_an_impossible_date_is_a_clear_error():
    whole = saved({"text": [f"Review {n}" for n in range(500)]}).getvalue()
    far = saved({"text": ["Fine."], "date": pa.array([2**62], pa.timestamp("us"))}).getvalue()

    for content in (whole[:40] + bytes(200) + whole[240:], far):
        with pytest.raises(InputError, match="Parquet file cannot be read"):
            read_reviews(content)
