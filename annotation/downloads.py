"""Streamed downloads, for both the pages and the API."""

from collections.abc import Iterable, Sequence
from io import BytesIO
from itertools import chain
from zipfile import ZIP_DEFLATED, ZipFile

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


def zip_download(name: str, files: Iterable[tuple[str, str]]) -> StreamingHttpResponse:
    """Of a few texts, by their names."""
    content = BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED) as archive:
        for member, text in files:
            # Excel reads UTF-8 only after a byte order mark.
            archive.writestr(member, text.encode("utf-8-sig" if member[-4:] == ".csv" else "utf-8"))
    return download([content.getvalue()], f"{name}.zip", "application/zip")
