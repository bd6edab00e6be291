"""Downloads: a list's rows as CSV or JSON Lines, and stored files."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, repeat
from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import Func, QuerySet, TextField
from django.db.models.functions import Cast
from django.http import StreamingHttpResponse
from django.urls import URLPattern, re_path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.generics import GenericAPIView
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.request import Request
from rest_framework.views import APIView

from annotation.downloads import download, table_download
from annotation.models import StoredFile
from annotation.services.operations.files import stream_file
from modeling.files.writing import FORMATS, Row

_ROWS_A_FETCH = 2000
BINARY_RESPONSE = {(200, "application/octet-stream"): OpenApiTypes.BINARY}
EXCEL = OpenApiParameter("excel", bool, description="Start a CSV with a byte order mark.")


class AnyAccept(BaseContentNegotiation):
    """The URL names a download's format, so an Accept header cannot refuse it."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type


def for_excel(request: Request) -> bool:
    return request.query_params.get("excel") in ("true", "1")


def file_download(file: StoredFile) -> StreamingHttpResponse:
    return download(stream_file(file), file.name, "application/octet-stream")


class Export(GenericAPIView[Any]):
    """Streams what the matching list paginates: the same filters and the same fields."""

    content_negotiation_class = AnyAccept
    pagination_class = None
    file_name: str  # formatted with the URL's arguments

    @extend_schema(
        filters=True,
        parameters=[
            OpenApiParameter("extension", location="path", enum=list(FORMATS)),
            EXCEL,
        ],
        responses={(200, kind.content_type): OpenApiTypes.STR for kind in FORMATS.values()},
    )
    def get(self, request: Request, extension: str, **_: Any) -> StreamingHttpResponse:
        fields = self.get_serializer().fields  # type: ignore[attr-defined]
        name, rows = self.file_name.format(**self.kwargs), self.rows(list(fields.values()))
        return table_download(name, extension, list(fields), rows, excel=for_excel(request))

    def rows(self, fields: list[Any]) -> Iterator[Row]:
        # Tuples straight from the database; serialising model instances is ten times slower.
        rows, shared = self.filter_queryset(self.get_queryset()), self.shared_values()
        fetched = [field for field in fields if field.field_name not in shared]
        rows = rows.values_list(*map(_selected, fetched))
        return chain.from_iterable(_plain_rows(part, fields, shared) for part in self.parts(rows))

    def parts(self, rows: QuerySet[Any]) -> Iterable[QuerySet[Any]]:
        """In order. PostgreSQL finishes a query before it gives a row, so long ones are split."""
        return [rows]

    def shared_values(self) -> Mapping[str, object]:
        """Fields that are the same in every row, and so need not be fetched for each."""
        return {}


class _IsoMoment(Func):
    """The database writes a moment several times faster than Python parses and writes it."""

    output_field = TextField()
    template = """to_char(%(expressions)s AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"')"""

    def as_sqlite(self, compiler: Any, connection: Any, **_: Any) -> Any:
        template = "replace(%(expressions)s, ' ', 'T') || 'Z'"
        return self.as_sql(compiler, connection, template=template)


def _selected(field: Any) -> str | Func:
    lookup = str(field.source).replace(".", "__")
    if isinstance(field, serializers.DateField):
        return Cast(lookup, TextField())
    return _IsoMoment(lookup) if isinstance(field, serializers.DateTimeField) else lookup


def _plain_rows(
    rows: QuerySet[Any], fields: list[Any], shared: Mapping[str, object]
) -> Iterator[Row]:
    """Past the ORM's converters, which take longer than the query."""

    def column(field: Any, fetched: Iterator[tuple[Any, ...]]) -> Iterable[Any]:
        return repeat(shared[field.field_name]) if field.field_name in shared else next(fetched)

    try:
        statement = rows.query.sql_with_params()
    except EmptyResultSet:
        return
    with connection.chunked_cursor() as cursor:
        cursor.execute(*statement)
        while batch := cursor.fetchmany(_ROWS_A_FETCH):
            fetched = zip(*batch, strict=True)
            yield from zip(*(column(field, fetched) for field in fields), strict=False)


def row_routes(
    parent: str, name: str, listing: type[APIView], export: type[APIView]
) -> list[URLPattern]:
    """An object's rows, as pages and as a download."""
    listed = re_path(rf"^{parent}/(?P<id>[0-9]+)/{name}/$", listing.as_view(), name=name)
    return [listed, export_route(parent, name, export)]


def export_route(parent: str, name: str, export: type[APIView]) -> URLPattern:
    path = rf"^{parent}/(?P<id>[0-9]+)/{name}\.(?P<extension>{'|'.join(FORMATS)})$"
    return re_path(path, export.as_view(), name=f"{name}-export")
