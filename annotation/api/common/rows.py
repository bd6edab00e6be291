from django.urls import URLPattern, re_path
from rest_framework.views import APIView

from modeling.files.writing import FORMATS


def row_routes(
    parent: str, name: str, listing: type[APIView], export: type[APIView]
) -> list[URLPattern]:
    """An object's rows, as pages and as a download."""
    stem = rf"^{parent}/(?P<id>[0-9]+)/{name}"
    extension = f"(?P<extension>{'|'.join(FORMATS)})"
    return [
        re_path(rf"{stem}/$", listing.as_view(), name=name),
        re_path(rf"{stem}\.{extension}$", export.as_view(), name=f"{name}-export"),
    ]
