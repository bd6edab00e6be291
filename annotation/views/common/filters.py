"""Template filters."""

from calendar import monthrange
from datetime import date

from django import template

from modeling.common import phrasing
from modeling.files.writing import FORMATS
from modeling.items.schemes import item_scheme_named
from modeling.reader.answers import INCIDENT_LABELS, REASON_LABELS
from modeling.schemes import label_of

COLOURS = "abcdefgh"  # classes in charts.css, one for each scheme of a study

register = template.Library()
register.filter("counted", phrasing.counted)
register.filter("thousands", lambda count: f"{count:,}")  # much quicker than intcomma
register.filter("percent", phrasing.percent)
register.filter("decimal", phrasing.decimal)
register.filter("p_value", phrasing.p_value)
register.filter("scheme_label", label_of)
register.simple_tag(lambda: FORMATS.items(), name="export_formats")


@register.filter
def days(since: date | None, until: date | None) -> str:
    """A range of days, as briefly as it can be said."""
    if not (since and until):
        day = since or until
        return f"{'Since' if since else 'Up to'} {day.day} {day:%b %Y}" if day else ""
    if since.day == 1 and until.day == monthrange(until.year, until.month)[1]:
        first, last = f"{since:%B}", f"{until:%B}"
    else:
        first, last = f"{since.day} {since:%b}", f"{until.day} {until:%b}"
    if since.year != until.year:
        return f"{first} {since.year} to {last} {until.year}"
    if since.month == until.month and first != last:
        first = str(since.day)
    return f"{last} {until.year}" if first == last else f"{first} to {last} {until.year}"


@register.filter
def reason_labels(reasons: str) -> list[str]:
    return [REASON_LABELS[name] for name in reasons.split()]


@register.filter
def incident_label(kind: str) -> str:
    return INCIDENT_LABELS.get(kind, "Any incident")


@register.filter
def item_scheme_label(name: str) -> str:
    return item_scheme_named(name).label
