from typing import Any

from django.core.paginator import Page
from django.http import HttpRequest

from annotation.paging import paginator_of


def page_of(request: HttpRequest, items: Any, size: int) -> Page[Any]:
    pages = paginator_of(items, size, sparse=bool(request.GET.get("search")))
    return pages.get_page(request.GET.get("page"))
