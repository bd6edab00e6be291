"""Template filters of the studies' pages."""

from functools import cache, lru_cache
from typing import TYPE_CHECKING

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from annotation.models.studies import Annotator
from modeling.common.phrasing import plural

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_TEXTS_REMEMBERED = 512

register = template.Library()
register.filter("plural", plural)


@register.filter
def called(annotator: Annotator, by_name: bool) -> str:
    """By name for admins, and by number for viewers."""
    return str(annotator) if by_name else f"Annotator {annotator.number}"


@register.filter
def all_called(annotators: list[Annotator], by_name: bool) -> str:
    return ", ".join(called(annotator, by_name) for annotator in annotators)


@register.filter
def shown(text: str, as_markdown: bool) -> SafeString:
    if as_markdown:
        return format_html('<div class="markdown" dir="auto">{}</div>', _rendered(text))
    return format_html('<p class="text" dir="auto">{}</p>', text)


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # What could leave the page or fetch anything stays as it was typed.
    return MarkdownIt("js-default", {"html": False, "breaks": True}).disable(
        ["link", "autolink", "reference", "image"]
    )


@lru_cache(_TEXTS_REMEMBERED)
def _rendered(text: str) -> SafeString:
    parser = _markdown()
    tokens = parser.parse(text)
    for token in tokens:
        token.attrs.pop("style", None)  # a column's alignment, which the pages' policy forbids
        if token.type.startswith("heading"):  # below the page's own
            token.tag = f"h{min(int(token.tag[1]) + 2, 6)}"
    return mark_safe(parser.renderer.render(tokens, parser.options, {}))
