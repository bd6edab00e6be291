"""Downloads: a list's rows as CSV or JSON Lines, and stored files."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.generics import GenericAPIView
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.request import Request

from annotation.models import StoredFile
from annotation.services.files import stream_file
from modeling.writing import WRITERS, Row

_CONTENT_TYPES = {"csv": "text/csv", "jsonl": "application/jsonl"}
BINARY_RESPONSE = {(200, "application/octet-stream"): OpenApiTypes.BINARY}


class AnyAccept(BaseContentNegotiation):
    """The URL names a download's format, so an Accept header cannot refuse it."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type


def _download(chunks: Iterable[str | bytes], name: str, content_type: str) -> StreamingHttpResponse:
    disposition = content_disposition_header(True, name)
    return StreamingHttpResponse(
        chunks, content_type=content_type, headers={"Content-Disposition": disposition}
    )


def file_download(file: StoredFile) -> StreamingHttpResponse:
    return _download(stream_file(file), file.name, "application/octet-stream")


class Export(GenericAPIView[Any]):
    """Streams what the matching list paginates: the same filters and the same fields."""

    content_negotiation_class = AnyAccept
    pagination_class = None
    file_name: str  # formatted with the URL's arguments

    @extend_schema(
        filters=True,
        parameters=[
            OpenApiParameter("extension", location="path", enum=list(WRITERS)),
            OpenApiParameter("excel", bool, description="Start a CSV with a byte order mark."),
        ],
        responses={(200, kind): OpenApiTypes.STR for kind in _CONTENT_TYPES.values()},
    )
    def get(self, request: Request, extension: str, **_: Any) -> StreamingHttpResponse:
        fields = self.get_serializer().fields  # type: ignore[attr-defined]
        chunks = WRITERS[extension](list(fields), self._rows(list(fields.values())))
        if extension == "csv" and request.query_params.get("excel") in ("true", "1"):
            chunks = chain(["\ufeff"], chunks)
        name = f"{self.file_name.format(**self.kwargs)}.{extension}"
        return _download(chunks, name, f"{_CONTENT_TYPES[extension]}; charset=utf-8")

    def _rows(self, fields: list[Any]) -> Iterator[Row]:
        # Tuples straight from the database; serialising model instances is ten times slower.
        lookups = [field.source.replace(".", "__") for field in fields]
        rows = self.filter_queryset(self.get_queryset()).values_list(*lookups).iterator()
        if not any(isinstance(field, serializers.DateTimeField) for field in fields):
            return rows
        return (
            [field.to_representation(cell) for field, cell in zip(fields, row, strict=True)]
            for row in rows
        )
