"""Streamed downloads, for both the pages and the API."""

from collections.abc import Iterable, Sequence
from itertools import chain

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from modeling.files.writing import WRITERS, Row

CONTENT_TYPES = {"csv": "text/csv", "jsonl": "application/jsonl"}


def download(chunks: Iterable[str | bytes], name: str, content_type: str) -> StreamingHttpResponse:
    disposition = content_disposition_header(True, name)
    return StreamingHttpResponse(
        chunks, content_type=content_type, headers={"Content-Disposition": disposition}
    )


def table_download(
    name: str, extension: str, columns: Sequence[str], rows: Iterable[Row], *, excel: bool
) -> StreamingHttpResponse:
    # Excel reads UTF-8 only after a byte order mark, which trips up scripts.
    mark = ["\ufeff"] if excel and extension == "csv" else []
    chunks = chain(mark, WRITERS[extension](columns, rows))
    return download(chunks, f"{name}.{extension}", f"{CONTENT_TYPES[extension]}; charset=utf-8")
