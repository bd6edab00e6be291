"""A study's report, for a token. It is a page, so the pages' own views make it."""

from collections.abc import Callable
from typing import Any

from django.http import StreamingHttpResponse
from django.urls import URLPattern, path
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.views import APIView

from annotation.api.common.streaming import BINARY_RESPONSE, AnyAccept

Maker = Callable[[Any, int], StreamingHttpResponse]


class StudyReport(APIView):
    content_negotiation_class = AnyAccept
    make: Any = None

    @extend_schema(responses=BINARY_RESPONSE)
    def get(self, request: Request, pk: int) -> StreamingHttpResponse:
        """One HTML file, or a zip that also has the tables as CSV and LaTeX, and the charts."""
        return self.make(request, pk)


def study_report_routes(page: Maker, archive: Maker) -> list[URLPattern]:
    return [
        path("studies/<int:pk>/report.html", StudyReport.as_view(make=page), name="report"),
        path(
            "studies/<int:pk>/report.zip", StudyReport.as_view(make=archive), name="report-archive"
        ),
    ]
