"""Small files that ask for much memory or time, and large ones that must need little."""

import errno
import gzip
import io
import json
import pickle
import tracemalloc
import zipfile
from threading import Semaphore

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modeling.common.errors import InputError
from modeling.files import columns, isolation, sheets
from modeling.files.columns import Column, Spool
from modeling.files.options import AUTOMATIC
from modeling.files.preview import preview_reviews
from modeling.files.reviews import read_reviews
from tests.support.exports import xlsx_bytes, zip_bytes

PACKED = zip_bytes({"a.csv": b"text\nCold soup\n"})


def workbook_with(parts):
    source = zipfile.ZipFile(io.BytesIO(xlsx_bytes({"A": [["text"], ["a"]]})))
    return zip_bytes({name: source.read(name) for name in source.namelist()} | parts)


def test_a_workbook_that_repeats_one_long_string_is_refused():
    rows = '<row><c t="s"><v>0</v></c></row>' * 200_000
    content = workbook_with(
        {
            "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>",
            "xl/sharedStrings.xml": f"<sst><si><t>{'word' * 8000}</t></si></sst>",
        }
    )

    assert "limit of 800 MB of memory" in preview_reviews(content, AUTOMATIC).problem


def test_a_stray_cell_in_a_far_corner_is_named_as_the_cause():
    rows = "".join(f'<row><c r="{at}"><v>1</v></c></row>' for at in ("A1", "XFD1048576"))
    sheet = f"<worksheet><sheetData>{rows}</sheetData></worksheet>"

    with pytest.raises(InputError, match="stray cells"):
        read_reviews(workbook_with({"xl/worksheets/sheet1.xml": sheet}))


@pytest.mark.parametrize(
    ("form", "message"),
    [(b"[%s{}]", "records are empty"), (b'{"reviews": [%s{}]}', "4,000,000 parts")],
)
def test_millions_of_empty_records_are_refused(form, message):
    with pytest.raises(InputError, match=message):
        read_reviews(gzip.compress(form % (b"{}," * 5_000_000), compresslevel=1))


def test_a_long_value_around_many_rows_counts_for_each(monkeypatch):
    monkeypatch.setattr(sheets, "MAX_CELL_BYTES", 2**20)
    place = {"about": "word" * 1000, "reviews": [{"text": "a"}] * 1000}

    with pytest.raises(InputError, match="cells hold more than the limit"):
        read_reviews(json.dumps(place).encode())


def test_a_file_that_takes_too_long_is_refused(monkeypatch):
    monkeypatch.setattr(isolation, "MAX_SECONDS", 1)

    with pytest.raises(InputError, match="limit of 1 second"):
        read_reviews(gzip.compress(b"text" + b",x" * 4000 + b"\na" * 500_000))


def test_a_reader_reports_its_progress_and_can_be_stopped():
    def stop(message, share):
        raise InterruptedError(message)

    with pytest.raises(InterruptedError, match="Read 49,600 rows"):
        read_reviews(gzip.compress(b"text" + b"\na" * 60_000), on_progress=stop)


def test_readers_do_not_queue_without_end(monkeypatch):
    monkeypatch.setattr(isolation, "_parsing_or_waiting", places := Semaphore(1))
    assert len(read_reviews(PACKED)) == 1

    with places, pytest.raises(OSError, match="Too many") as raised:
        read_reviews(PACKED)
    assert raised.value.errno == errno.EAGAIN


def test_only_gzip_that_swells_like_plain_text_is_read_without_a_child(monkeypatch):
    monkeypatch.setattr(isolation, "_parsing_or_waiting", Semaphore(0))

    assert len(read_reviews(gzip.compress(b"text\nCold soup\n"))) == 1
    for content in (b"text" + b"\nCold soup" * 1000, PACKED):
        with pytest.raises(OSError, match="Too many"):
            read_reviews(gzip.compress(content))


def test_memory_does_not_grow_with_the_text(tmp_path):
    file = tmp_path / "long.csv"
    file.write_text("text\n" + "".join(f"{'word ' * 400}{n}\n" for n in range(20_000)))
    read_reviews(b"text\nloads the libraries")

    tracemalloc.start()
    with file.open("rb") as content:
        parsed = read_reviews(content)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert parsed.columns["text"][-1].endswith(" 19999")
    assert peak < file.stat().st_size / 3


@settings(derandomize=True)
@given(st.lists(st.lists(st.text("aé🙂\n", max_size=2)), max_size=3), st.slices(12))
def test_a_column_behaves_as_a_list(parts, rows):
    spool, cells = Spool(), [cell for part in parts for cell in part]
    column = Column(spool)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(columns, "PAGE_ROWS", 2)
        for part in parts:
            column.extend(Column(spool, part))
    rows = slice(rows.start, rows.stop, abs(rows.step or 1))

    assert list(pickle.loads(pickle.dumps(column))) == cells
    assert column[rows] == cells[rows]
    assert [column[row] for row in range(-len(cells), len(cells))] == cells * 2
