"""Template filters of the studies' pages."""

from django import template

from annotation.models import Annotator
from modeling.common.phrasing import plural

register = template.Library()
register.filter("plural", plural)


@register.filter
def called(annotator: Annotator, by_name: bool) -> str:
    """By name for admins, and by number for viewers."""
    return str(annotator) if by_name else f"Annotator {annotator.number}"


@register.filter
def all_called(annotators: list[Annotator], by_name: bool) -> str:
    return ", ".join(called(annotator, by_name) for annotator in annotators)
