"""Template filters."""

from django import template

from modeling import phrasing
from modeling.schemes import SCHEMES

register = template.Library()
register.filter("counted", phrasing.counted)
register.filter("percent", phrasing.percent)
register.filter("decimal", phrasing.decimal)


@register.filter
def scheme_label(name: str) -> str:
    return SCHEMES[name].label
