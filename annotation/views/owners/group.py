"""The group's page, where a dataset opens, its report, and the list of all its reviews."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from secrets import token_hex
from typing import Any, NamedTuple

import msgspec
from django.db.models import Max
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.text import slugify
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from annotation.downloads import download
from annotation.models import Dataset, Overview, Venue, VenueReport
from annotation.models.owners.follow_up import MOST_NOTE_CHARACTERS
from annotation.services.datasets.search import among
from annotation.services.owners.digests import failed_digests
from annotation.services.owners.group import ORDERS, open_changes, open_incidents, venues_in_order
from annotation.services.owners.overviews import overview_of, stop_finding, want_findings
from annotation.services.owners.review_lists import ReviewList, latest_rankings
from annotation.views.common.inline import inline
from annotation.views.common.paging import page_of
from annotation.views.owners.cards import Cards, FindingCard, stored_cards
from annotation.views.owners.controls import FollowUp
from annotation.views.owners.long_tables import incident_rows, venue_rows
from annotation.views.owners.review_lists import list_context
from modeling.changes.aspects import ASPECT_LABELS
from modeling.changes.results import Quote, SharedTheme
from modeling.reader.answers import INCIDENT_LABELS
from modeling.schemes import DEFAULT_SCHEME

_INCIDENTS_AT_FIRST, _NEW_INCIDENTS_AT_FIRST, _MOVED_AT_FIRST = 5, 12, 3
_INCIDENTS_AT_THE_TOP = 15  # of a report, which has the rest at its end
_PAGE_SIZES = {"incidents": 30, "changes": 10, "venues": 25}
_VENUES_A_THEME = 5  # that are named
_QUOTES_A_THEME = 8  # all but the first are folded away
_HIGHEST_FIRST = "incidents", "reviews"


class _Column(NamedTuple):
    label: str
    sort: str  # what a press on it asks for
    state: str  # for aria-sort


def _named_by_first(theme: SharedTheme) -> list[Quote]:
    """Its quotes, led by the one that its label is from."""
    said = theme.label.strip("“”…").casefold()
    quotes = (quote for _, quote in theme.quotes)
    return sorted(quotes, key=lambda quote: said not in " ".join(quote.text.casefold().split()))


class _Group:
    """The sections of the page, for as many incidents and venues as it has room for."""

    def __init__(self, dataset: Dataset, overview: Overview) -> None:
        self.overview, self.listed = overview, ReviewList(dataset)
        self.timeline, self.addition = self.listed.timeline, self.listed.addition_id
        self.incidents, self.changes = open_incidents(self.timeline), open_changes(self.timeline)
        self.incident_counts = Counter(one.venue for one in self.incidents)
        self.new_incidents = [one for one in self.incidents if one.added_by == self.addition]

    def figures(self) -> dict[str, Any]:
        kinds = Counter(one.kind for one in self.incidents)
        return {
            "addition": self.listed.addition,
            "incident_count": len(self.incidents),
            "new_incident_count": len(self.new_incidents),
            "incident_venue_count": len(self.incident_counts),
            "kinds": [(kind, label, kinds[kind]) for kind, label in INCIDENT_LABELS.items()],
            "moved_count": len(self.changes),
            "is_complete": self.overview.up_to == self.timeline.last,
            "has_past": self.addition or self.listed.has_dates(),
            "unread_count": self.listed.rows.filter(unread=True).count(),
        }

    def incident_cards(self, reviews: Sequence[int]) -> list[FindingCard]:
        return Cards(reviews, self.addition).incidents(reviews)

    def moved(self, venues: Iterable[int]) -> list[tuple[Venue, list[FindingCard]]]:
        keys = [pk for venue in venues for pk in self.changes[venue]]
        moved: dict[Venue, list[FindingCard]] = {}
        for card in stored_cards(keys, self.addition):
            moved.setdefault(card.venue, []).append(card)
        return list(moved.items())

    def themes(self) -> list[dict[str, Any]]:
        themes = msgspec.convert(self.overview.shared_themes, list[SharedTheme])
        named = [[int(pk) for pk in theme.venues[:_VENUES_A_THEME]] for theme in themes]
        venues = Venue.objects.in_bulk([pk for some in named for pk in some])
        quoted = [_named_by_first(theme)[:_QUOTES_A_THEME] for theme in themes]
        cards = Cards([quote.review for some in quoted for quote in some], self.addition)
        return [
            {
                "label": theme.label,
                "review_count": len(theme.quotes),
                "venue_count": len(theme.venues),
                "venues": [venues[pk] for pk in some if pk in venues],
                "other_count": len(theme.venues) - len(some),
                "quotes": cards.quotes(quotes),
            }
            for theme, some, quotes in zip(themes, named, quoted, strict=True)
        ]

    def order(self, sort: str) -> list[int]:
        by, descending = sort.removeprefix("-"), sort.startswith("-")
        reports = self.timeline.reports()
        return venues_in_order(reports, by, self.incident_counts, descending=descending)

    def table(self, venues: Sequence[int], sort: str, *, linked: bool = True) -> dict[str, Any]:
        aspects = self.overview.aspects
        labels = {"venue": "Venue", "incidents": "Open incidents", "reviews": "Reviews"}
        reports = VenueReport.standing(self.timeline.last).filter(among("venue", venues))
        if with_stars := reports.filter(stars__gt=0).exists():
            labels["stars"] = "Stars"
        labels |= {aspect: ASPECT_LABELS[aspect] for aspect in aspects}

        def column(by: str, label: str) -> _Column:
            state = {by: "ascending", f"-{by}": "descending"}.get(sort, "")
            descending = state == "ascending" if state else by in _HIGHEST_FIRST
            return _Column(label, f"-{by}" if descending else by, state)

        return {
            "aspects": aspects,
            "columns": [column(*one) for one in labels.items()],
            "rows": venue_rows(
                self.timeline,
                venues,
                aspects,
                self.incident_counts,
                with_stars=with_stars,
                linked=linked,
            ),
        }


@never_cache
def group_page(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset.visible(), pk=pk)
    overview, imports = overview_of(dataset), list(dataset.imports.order_by("-pk")[:2])
    context: dict[str, Any] = {"dataset": dataset, "overview": overview, "imports": imports}
    if not overview or not VenueReport.objects.filter(dataset=dataset).exists():
        first = dataset.imports.earliest("pk")
        context["sample"] = first.reviews.select_related("venue").order_by("pk")[:5]
        return render(request, "owners/unread.html", context)

    group, shown = _Group(dataset, overview), request.GET.get("show", "")
    context |= group.figures() | {"show": shown if shown in _PAGE_SIZES else ""}
    context["only_venue"] = dataset.current_venues().first() if dataset.venue_count == 1 else None
    if shown == "incidents":
        kind = request.GET.get("kind", "")
        reviews = [one.review for one in group.incidents if kind in ("", one.kind)]
        page = page_of(request, reviews, _PAGE_SIZES[shown])
        context |= {"page": page, "kind": kind, "incidents": group.incident_cards(list(page))}
    elif shown == "changes":
        page = page_of(request, list(group.changes), _PAGE_SIZES[shown])
        context |= {"page": page, "moved": group.moved(page)}
    else:
        sort = request.GET.get("sort", "")
        sort = sort if sort.removeprefix("-") in ORDERS else "-incidents"
        page = page_of(request, group.order(sort), _PAGE_SIZES["venues"])
        context |= {"page": page, "table": group.table(list(page), sort)}
    if not context["show"]:
        room = max(_INCIDENTS_AT_FIRST, min(len(group.new_incidents), _NEW_INCIDENTS_AT_FIRST))
        context["incidents"] = group.incident_cards([one.review for one in group.incidents[:room]])
        context["moved"] = group.moved(list(group.changes)[:_MOVED_AT_FIRST])
        context["themes"] = group.themes()
    changes = (one for _, some in context.get("moved", ()) for one in some)
    context["follow_up"] = FollowUp(dataset.pk, [*context.get("incidents", ()), *changes])
    last_day = group.timeline.reports().aggregate(day=Max("last_day"))["day"]
    context["latest_month"] = last_day and last_day.replace(day=1)
    context["most_note_characters"] = MOST_NOTE_CHARACTERS
    context["failed_digest_count"] = failed_digests(dataset).count()
    return render(request, "owners/group.html", context)


@never_cache
@require_safe
def group_report(request: HttpRequest, pk: int) -> StreamingHttpResponse:
    """The whole of every section, in one file that needs no server."""
    dataset = get_object_or_404(Dataset.visible(), pk=pk)
    group = _Group(dataset, overview_of(dataset) or Overview())
    reviews, gap = [one.review for one in group.incidents], token_hex()
    first, older = reviews[:_INCIDENTS_AT_THE_TOP], reviews[_INCIDENTS_AT_THE_TOP:]
    table = group.table(group.order("-incidents"), "-incidents", linked=False)
    context = group.figures() | {
        "dataset": dataset,
        "standalone": True,
        "incidents": group.incident_cards(first),
        "older_count": len(older),
        "gap": gap,
        "moved": group.moved(group.changes),
        "themes": group.themes(),
        "table": table | {"rows": [gap]},
        "styles": inline("css/base.css", "css/admin.css", "css/reviews.css", "css/findings.css"),
        "script": inline("js/sorting.js"),
    }
    name = f"{slugify(dataset.name)[:60] or 'dataset'}-report-{timezone.localdate()}.html"
    # The long tables' rows are streamed into the gaps that the template leaves.
    start, middle, *end = render_to_string("owners/report.html", context).split(gap)
    parts = chain([start], table["rows"], [middle], incident_rows(older), end)
    return download(parts, name, "text/html; charset=utf-8")


@require_POST
def findings_start(request: HttpRequest, pk: int) -> HttpResponse:
    want_findings(dataset := get_object_or_404(Dataset.visible(), pk=pk))
    return redirect(dataset)


@require_POST
def findings_stop(request: HttpRequest, pk: int) -> HttpResponse:
    stop_finding(dataset := get_object_or_404(Dataset.visible(), pk=pk))
    return redirect(dataset)


def dataset_reviews(request: HttpRequest, pk: int) -> HttpResponse:
    """A scheme without a ranking is explained, never replaced by another."""
    dataset = get_object_or_404(Dataset.visible(), pk=pk)
    rankings, scheme = latest_rankings(dataset), request.GET.get("scheme") or DEFAULT_SCHEME
    listed, overview = ReviewList(dataset), overview_of(dataset)
    if scheme != DEFAULT_SCHEME or not listed.rows.exists():
        listed = ReviewList(dataset, ranking=rankings.get(scheme))
    context = {
        "dataset": dataset,
        "overview": overview,
        "scheme": scheme,
        "default_scheme": DEFAULT_SCHEME,
        "schemes": dict.fromkeys([DEFAULT_SCHEME, *rankings]),
    }
    if listed.ranking or (scheme == DEFAULT_SCHEME and listed.rows.exists()):
        context |= list_context(request, listed, size=20)
    return render(request, "owners/reviews.html", context)
