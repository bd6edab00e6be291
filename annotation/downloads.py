"""Streamed downloads, for both the pages and the API."""

from collections.abc import Iterable, Sequence
from itertools import chain

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from modeling.files.writing import FORMATS, Row


def download(chunks: Iterable[str | bytes], name: str, content_type: str) -> StreamingHttpResponse:
    disposition = content_disposition_header(True, name)
    return StreamingHttpResponse(
        chunks, content_type=content_type, headers={"Content-Disposition": disposition}
    )


def table_download(
    name: str, extension: str, columns: Sequence[str], rows: Iterable[Row], *, excel: bool
) -> StreamingHttpResponse:
    kind = FORMATS[extension]
    chunks = chain([kind.mark_for_excel if excel else ""], kind.chunks(columns, rows))
    return download(chunks, f"{name}.{extension}", f"{kind.content_type}; charset=utf-8")
