from urllib.parse import urlsplit

from django.conf import settings
from rest_framework.pagination import PageNumberPagination

from annotation.paging import paginator_of


def public_link(link: str | None) -> str | None:
    """Behind a proxy, the request's own scheme and host are not the ones that clients use."""
    if link is None or not settings.SAMR_ADDRESS.public_url:
        return link
    return settings.SAMR_ADDRESS.link(urlsplit(link)._replace(scheme="", netloc="").geturl())


class Pages(PageNumberPagination):
    django_paginator_class = staticmethod(paginator_of)  # type: ignore[assignment]
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1000

    def get_next_link(self) -> str | None:
        return public_link(super().get_next_link())

    def get_previous_link(self) -> str | None:
        return public_link(super().get_previous_link())
