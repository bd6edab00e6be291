from django.urls import URLPattern, re_path
from rest_framework.views import APIView

from modeling.files.writing import FORMATS


def row_routes(
    parent: str, name: str, listing: type[APIView], export: type[APIView]
) -> list[URLPattern]:
    """An object's rows, as pages and as a download."""
    listed = re_path(rf"^{parent}/(?P<id>[0-9]+)/{name}/$", listing.as_view(), name=name)
    return [listed, export_route(parent, name, export)]


def export_route(parent: str, name: str, export: type[APIView]) -> URLPattern:
    path = rf"^{parent}/(?P<id>[0-9]+)/{name}\.(?P<extension>{'|'.join(FORMATS)})$"
    return re_path(path, export.as_view(), name=f"{name}-export")
