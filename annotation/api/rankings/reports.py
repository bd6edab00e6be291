"""The report of an evaluation or an item run: its tables and charts, and all of them as a zip."""

from typing import Any

from django.http import StreamingHttpResponse
from django.urls import URLPattern, re_path
from django.utils.text import slugify
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import generics, serializers
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.common.streaming import BINARY_RESPONSE, EXCEL, AnyAccept, for_excel
from annotation.downloads import download, table_download, zip_download
from annotation.models import Evaluation, ItemRun
from annotation.services.rankings.reports import Reported, results_of, table_names_of, table_of
from modeling.common.errors import InputError
from modeling.evaluation.tables import LATEX, TABLE_EXTENSIONS


class TableNamesSerializer(serializers.Serializer[Any]):
    tables = serializers.ListField(child=serializers.CharField())


class _OfReport(generics.GenericAPIView[Any]):
    content_negotiation_class = AnyAccept
    pagination_class = None
    filter_backends = []
    lookup_url_kwarg = "id"

    def file_name(self, subject: Reported, part: str) -> str:
        return f"{slugify(str(subject))}-{part}"

    def handle_exception(self, error: Exception) -> Response:
        # All that can be wrong here is a name in the path.
        unknown = isinstance(error, InputError)
        return super().handle_exception(NotFound(str(error)) if unknown else error)


class TableNames(_OfReport):
    serializer_class = TableNamesSerializer

    def get(self, request: Request, **_: Any) -> Response:
        """The names of the tables that it has."""
        return Response({"tables": table_names_of(self.get_object())})


class TableDownload(_OfReport):
    @extend_schema(
        parameters=[OpenApiParameter("extension", location="path", enum=TABLE_EXTENSIONS), EXCEL],
        responses=BINARY_RESPONSE,
    )
    def get(self, request: Request, table: str, extension: str, **_: Any) -> StreamingHttpResponse:
        """One of `tables/`, or a pseudo-venue as `pseudo-venue-DATASET-NUMBER`."""
        subject = self.get_object()
        found, name = table_of(subject, table), self.file_name(subject, table)
        if extension == LATEX:
            return download(found.chunks(LATEX), f"{name}.tex", "text/x-tex; charset=utf-8")
        return table_download(name, extension, found.columns, found.rows, excel=for_excel(request))


class ChartDownload(_OfReport):
    @extend_schema(responses={(200, "image/svg+xml"): OpenApiTypes.STR})
    def get(self, request: Request, measure: str, **_: Any) -> StreamingHttpResponse:
        """Each scheme's mean and interval, on one of the report's `metrics`."""
        subject = self.get_object()
        chart = results_of(subject).chart(measure)
        return download([chart], f"{self.file_name(subject, measure)}.svg", "image/svg+xml")


class ReportArchive(_OfReport):
    @extend_schema(responses=BINARY_RESPONSE)
    def get(self, request: Request, **_: Any) -> StreamingHttpResponse:
        """The report as JSON, every table as CSV and LaTeX, and every chart."""
        subject = self.get_object()
        return zip_download(self.file_name(subject, "report"), results_of(subject).files())


def report_routes() -> list[URLPattern]:
    extension = f"(?P<extension>{'|'.join(TABLE_EXTENSIONS)})"
    routes = (
        ("tables", "tables/", TableNames),
        ("table", rf"tables/(?P<table>[a-z0-9-]+)\.{extension}", TableDownload),
        ("chart", r"charts/(?P<measure>[a-z0-9]+)\.svg", ChartDownload),
        ("report", r"report\.zip", ReportArchive),
    )
    subjects = (
        ("evaluation", Evaluation.visible().prefetch_related(None)),
        ("item-run", ItemRun.visible()),
    )
    return [
        re_path(
            rf"^{kind}s/(?P<id>[0-9]+)/{path}$", view.as_view(queryset=rows), name=f"{kind}-{name}"
        )
        for kind, rows in subjects
        for name, path, view in routes
    ]
