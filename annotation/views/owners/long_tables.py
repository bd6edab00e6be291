"""The rows of the group's two long tables.

A report has thousands of each. Templates and model instances made it take twenty times as long.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from html import escape

import msgspec
from django.db.models import TextField
from django.db.models.functions import Cast
from django.urls import reverse
from django.utils.formats import date_format
from django.utils.safestring import SafeString

from annotation.models import JudgedReview, Venue, VenueReport
from annotation.services.datasets.search import among
from annotation.services.owners.findings import Timeline
from modeling.common.batches import batched
from modeling.reader.answers import INCIDENT_LABELS

_ROWS_AT_ONCE = 2000
_LONGEST_WHOLE = 400  # characters. A longer review is quoted by its passage
_NAME = "venue__name", "venue__address", "venue__is_branch"


def _name(name: str, address: str, is_branch: bool) -> str:
    shown = Venue(name=name, address=address).full_name if is_branch else name
    return f"<bdi>{escape(shown)}</bdi>"


@cache
def _share_cell(share: float | None, verdict: str) -> str:
    title = verdict and f' title="{verdict.capitalize()}"'
    return f'<td class="number {verdict}"{title}>{"–" if share is None else f"{share:.0%}"}</td>'


def venue_rows(
    timeline: Timeline,
    venues: Sequence[int],
    aspects: Sequence[str],
    incident_counts: Mapping[int, int],
    *,
    with_stars: bool,
    linked: bool,
) -> Iterator[SafeString]:
    """For "Venues by aspect", in the order given, and some at a time."""
    reports = VenueReport.standing(timeline.last).values_list(
        *("venue", "venue__review_count", "stars"),
        *(Cast(column, TextField()) for column in ("shares", "verdicts")),
        *_NAME,
    )

    def row(pk: int, size: int, stars: float | None, shares: str, verdicts: str, name: str) -> str:
        if linked:
            name = f'<a class="strong" href="{reverse("read-venue", args=[pk])}">{name}</a>'
        count = incident_counts.get(pk, 0)
        share_of, verdict_of = msgspec.json.decode(shares), msgspec.json.decode(verdicts)
        cells = (
            f'<th scope="row">{name}</th>',
            f'<td class="number{" open" if count else ""}">{count:,}</td>',
            f'<td class="number size">{size:,}</td>',
            f'<td class="number">{f"{stars:.1f}" if stars else "–"}</td>' * with_stars,
            *(_share_cell(share_of.get(one), verdict_of.get(one, "")) for one in aspects),
        )
        return f"<tr>{''.join(cells)}</tr>\n"

    for some in batched(venues, _ROWS_AT_ONCE):
        rows = {
            pk: row(pk, size, stars, shares, verdicts, _name(*name))
            for pk, size, stars, shares, verdicts, *name in reports.filter(among("venue", some))
        }
        yield SafeString("".join(rows.get(pk, "") for pk in some))


def incident_rows(reviews: Sequence[int]) -> Iterator[SafeString]:
    """For those that a report has no room to show in full, in the order given."""
    judged = JudgedReview.objects.values_list(
        "review", "day", "incident", "passage", "review__text", *_NAME
    )
    dated = cache(lambda day: date_format(day, "j M Y") if day else "")
    for some in batched(reviews, _ROWS_AT_ONCE):
        rows = {}
        for pk, day, kind, passage, text, *name in judged.filter(among("review", some)):
            quote = f"… {passage} …" if passage and len(text) > _LONGEST_WHOLE else text
            rows[pk] = (
                f'<tr><th scope="row">{_name(*name)}</th><td>{dated(day)}</td>'
                f'<td>{INCIDENT_LABELS[kind]}</td><td dir="auto">{escape(quote)}</td></tr>\n'
            )
        yield SafeString("".join(rows.get(pk, "") for pk in some))
