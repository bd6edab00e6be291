"""Template filters that give annotators by name to admins, and by number to viewers."""

from django import template

from annotation.models import Annotator

register = template.Library()


@register.filter
def called(annotator: Annotator, by_name: bool) -> str:
    return str(annotator) if by_name else f"Annotator {annotator.number}"


@register.filter
def all_called(annotators: list[Annotator], by_name: bool) -> str:
    return ", ".join(called(annotator, by_name) for annotator in annotators)
