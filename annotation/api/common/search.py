import django_filters as filters

from annotation.services.datasets.search import MOST_SEARCH_CHARACTERS


def search_filter(method: str | None = None, more_help: str = "") -> filters.CharFilter:
    words = "Words that the text must all have, in any form. Quotation marks keep a phrase whole."
    return filters.CharFilter(
        method=method, max_length=MOST_SEARCH_CHARACTERS, help_text=f"{words} {more_help}".strip()
    )
