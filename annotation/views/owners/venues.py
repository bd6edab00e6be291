"""A venue's page, for analysts and behind an owner's link. It never shows who wrote a review."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from typing import Any, NamedTuple

from django.contrib.auth.decorators import login_not_required
from django.db.models import Max, Min
from django.http import (
    HttpRequest,
    HttpResponse,
    HttpResponseBadRequest,
    HttpResponseBase,
    QueryDict,
)
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.text import slugify
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from annotation.downloads import table_download
from annotation.models import Import, OwnerLink, Venue
from annotation.services.owners.findings import MOST_UNEXPECTED, Span, VenueFindings, findings_of
from annotation.services.owners.group import open_changes, open_incidents
from annotation.services.owners.overviews import overview_of
from annotation.services.owners.review_lists import ReviewList, latest_rankings, narrowed
from annotation.services.rankings.item_runs import latest_items
from annotation.views.common.filters import days, reason_labels
from annotation.views.owners.cards import Cards, ReviewCard, stored_cards
from annotation.views.owners.controls import FollowUp
from annotation.views.owners.review_lists import FilterForm, cards_of, list_context
from annotation.views.rankings.item_chart import item_chart
from annotation.views.rankings.venues import ranking_context
from modeling.files.writing import Row
from modeling.reader.answers import INCIDENT_LABELS
from modeling.schemes import DEFAULT_SCHEME

_OWNERS_PAGE_SIZE, _ANALYSTS_PAGE_SIZE = 10, 20
_OTHER_INCIDENTS = 3  # a link has the rest
_SECTIONS = "Needs action", "What changed", "Unexpected", "Good news", ""
_COLUMNS = "date", "stars", "section", "about", "tone", "passage", "text", "new"


class _Period(NamedTuple):
    label: str
    query: str
    chosen: bool


def _query(span: Span) -> str:
    if span.by_date:
        return urlencode({end: day for end in ("since", "until") if (day := getattr(span, end))})
    return "new=1" if span.new else "period=all"


def _periods(found: VenueFindings) -> list[_Period]:
    """What is new, the latest two months and the latest three, as far as they have reviews."""
    spans = {"What is new": Span(new=True)} if found.addition else {}
    if found.first_day and found.last_day:
        months = [Span.month_of(found.last_day)]
        while len(months) < 3 and (start := months[-1].since) and start > found.first_day:
            months.append(Span.month_of(start - timedelta(days=1)))
        spans |= {f"{month.since:%b %Y}": month for month in months[:2]}
        if len(months) == 3:
            spans["Last 3 months"] = replace(months[0], since=months[-1].since)
    spans["All time"] = Span()
    return [_Period(label, _query(span), span == found.span) for label, span in spans.items()]


def _ranked_first(listed: ReviewList, found: VenueFindings) -> list[ReviewCard]:
    """The period's first by another scheme, less those that the page shows anyway."""
    span, rows = found.span, listed.rows.exclude(score=None).select_related("review__earlier")
    rows = narrowed(rows, listed.dataset, listed.venue, since=span.since, until=span.until)
    rows = listed.new(rows) if span.new else rows
    shown = {quote.review for one in found.findings for quote in one.quotes}
    fresh = [row for row in rows[: MOST_UNEXPECTED + len(shown)] if row.review_id not in shown]
    return cards_of(listed, fresh[:MOST_UNEXPECTED])


def _written(listed: ReviewList, found: VenueFindings) -> str:
    """The days of the new reviews, as a file may bring old ones."""
    if not (found.span.new and listed.venue):
        return ""
    new = listed.timeline.judged([listed.venue.pk]).filter(added_by=found.addition or 0)
    return days(*new.aggregate(Min("day"), Max("day")).values())


def _sections(venue: Venue, listed: ReviewList, found: VenueFindings) -> dict[str, Any]:
    quotes = [*found.good_news, *(quote for one in found.findings for quote in one.quotes)]
    cards = Cards({*found.unexpected, *(quote.review for quote in quotes)}, found.addition)
    incidents = [one for one in found.findings if one.kind == "incident"]
    waiting_count = max(venue.review_count - found.total_count, 0)
    return {
        "found": found,
        "query": _query(found.span),
        "periods": _periods(found),
        "addition": Import.objects.filter(pk=found.addition).first() if found.addition else None,
        "written": _written(listed, found),
        "incidents": [(one.label, cards.incidents(one.reviews)) for one in incidents],
        "incident_count": sum(len(one.reviews) for one in incidents),
        "changes": [
            cards.change(venue, one, [found.review_keys[pk] for pk in one.reviews])
            for one in found.findings
            if one.kind != "incident"
        ],
        "ranking": listed.ranking,
        "unranked_count": listed.waiting_count() if listed.ranking else 0,
        "unexpected": _ranked_first(listed, found)
        if listed.ranking
        else cards.reviews(found.unexpected),
        "good_news": cards.quotes(found.good_news),
        "items": item_chart(latest_items(venue)),
        "waiting_count": waiting_count,
        "partly_read": bool(waiting_count or found.unread_count),
        "any_read": found.unread_count < found.review_count,
        "has_dates": bool(found.last_day),
    }


def _still_open(
    venue: Venue, listed: ReviewList, found: VenueFindings, asked: Span | None
) -> dict[str, Any]:
    """What other periods have left open. Whoever chose dates gets only a count of incidents."""
    shown = {(one.kind, pk) for one in found.findings for pk in one.reviews}
    every = (one.review for one in open_incidents(listed.timeline, venue.pk))
    incidents = [pk for pk in every if ("incident", pk) not in shown]
    latest, changes = [], []
    if not (asked and asked.by_date):
        latest = incidents[:_OTHER_INCIDENTS]
        changes = open_changes(listed.timeline, venue.pk).get(venue.pk, [])
    return {
        "other_incident_count": len(incidents),
        "other_incidents": Cards(latest, found.addition).incidents(latest),
        "earlier": [
            card
            for card in stored_cards(changes, found.addition)
            if shown.isdisjoint((card.kind, pk) for pk in card.reviews)
        ],
    }


def _listed(venue: Venue, scheme: str) -> ReviewList | None:
    """Until a venue has been read, the default scheme's ranking stands in if there is one.

    A link whose scheme has no ranking left gets the default, as its incidents must still show.
    """
    judged = ReviewList(venue.dataset, venue)
    if scheme == DEFAULT_SCHEME and judged.rows.order_by().exists():
        return judged
    if ranking := latest_rankings(venue.dataset).get(scheme):
        return ReviewList(venue.dataset, venue, ranking)
    return None if scheme == DEFAULT_SCHEME else _listed(venue, DEFAULT_SCHEME)


def _content(request: HttpRequest, venue: Venue, listed: ReviewList, size: int) -> dict[str, Any]:
    form = FilterForm(request.GET)
    wants_findings = form.is_valid() and not form.asks_for_a_list
    if wants_findings and (found := findings_of(venue, form.span())):
        page = _sections(venue, listed, found) | _still_open(venue, listed, found, form.span())
        incidents = [one for _, some in page["incidents"] for one in some]
        findings = [*page["changes"], *page["earlier"], *incidents, *page["other_incidents"]]
        said = FollowUp(venue.dataset_id, findings, [*page["unexpected"], *page["good_news"]])
        open_count = page["other_incident_count"]
        open_count += sum(not said.handling(one).handled for one in incidents)
        return page | {"form": form, "follow_up": said, "open_count": open_count}
    page = list_context(request, listed, size=size) | {"awaits_findings": wants_findings}
    return page | {"follow_up": FollowUp(venue.dataset_id, [], page["reviews"])}


@never_cache
def venue_page(request: HttpRequest, pk: int) -> HttpResponse:
    venue = get_object_or_404(Venue, pk=pk, dataset__published=True)
    context: dict[str, Any] = {"dataset": venue.dataset, "venue": venue}
    if venue.merged_into_id and "run" not in request.GET:
        page = reverse("read-venue", args=[venue.merged_into_id])
        return redirect(f"{page}?{request.GET.urlencode()}")
    rankings = latest_rankings(venue.dataset)
    context["latest_run"] = max((one.run_id for one in rankings.values()), default=None)
    if ranked := ranking_context(request, venue, rankings):
        return render(request, "rankings/runs/venue.html", context | ranked)
    context |= {"scheme": DEFAULT_SCHEME, "overview": overview_of(venue.dataset)}
    if listed := _listed(venue, DEFAULT_SCHEME):
        context |= _content(request, venue, listed, _ANALYSTS_PAGE_SIZE)
        context["download"] = reverse("venue-download", args=[pk])
    return render(request, "owners/venue.html", context)


@login_not_required
@never_cache
@require_safe
def owner_page(request: HttpRequest, token: str) -> HttpResponse:
    link = get_object_or_404(OwnerLink.visible(), token=token)
    if (listed := _listed(link.venue, link.scheme)) is None:
        return render(request, "owners/not_ranked.html", status=503)
    context = {
        "venue": link.venue,
        "link": link,
        "download": reverse("owner-download", args=[token]),
    }
    context |= _content(request, link.venue, listed, _OWNERS_PAGE_SIZE)
    return render(request, "owners/owner.html", context)


@never_cache
@require_safe
def venue_download(request: HttpRequest, pk: int) -> HttpResponseBase:
    venue = get_object_or_404(Venue, pk=pk, dataset__published=True, merged_into=None)
    return _download(request, venue, DEFAULT_SCHEME)


@login_not_required
@never_cache
@require_safe
def owner_download(request: HttpRequest, token: str) -> HttpResponseBase:
    link = get_object_or_404(OwnerLink.visible(), token=token)
    return _download(request, link.venue, link.scheme)


def _download(request: HttpRequest, venue: Venue, scheme: str) -> HttpResponseBase:
    """Every review that the filters leave. `period=usual` is the one that the page opens on."""
    if (listed := _listed(venue, scheme)) is None:
        return render(request, "owners/not_ranked.html", status=503)
    form = FilterForm(request.GET)
    if not form.is_valid():
        return HttpResponseBadRequest(form.errors.as_text(), "text/plain")
    rows, found = form.rows(listed), findings_of(venue, form.span())
    if found and request.GET.get("period") == "usual":
        rows = FilterForm(QueryDict(_query(found.span))).rows(listed)
    table = sorted(_table(cards_of(listed, list(rows)), found), key=lambda row: row[0])
    mark = ["invented"] if venue.dataset.invented else []
    name = f"{slugify(venue.name)[:60] or 'venue'}-reviews"
    cells = ([*row, *("yes" for _ in mark)] for _, row in table)
    return table_download(name, "csv", [*_COLUMNS, *mark], cells, excel=True)


def _table(cards: list[ReviewCard], found: VenueFindings | None) -> Iterator[tuple[int, Row]]:
    """Each review's cells, after the place of its section."""
    action, changed, unexpected, praised, other = _SECTIONS
    placed = {quote.review: (praised, "") for quote in found.good_news} if found else {}
    for one in reversed(found.findings if found else []):
        placed |= dict.fromkeys(
            one.reviews, (action if one.kind == "incident" else changed, one.label)
        )
    for card in cards:
        row, review = card.row, card.row.review
        section, about = placed.get(review.pk) or (
            unexpected if row.notable else other,
            "Not read: another language" if row.unread else "; ".join(reason_labels(row.reasons)),
        )
        if row.incident:
            section, about = action, INCIDENT_LABELS[row.incident]
        new = "edited" if review.earlier_id else "new" if card.is_new else ""
        day = review.day.isoformat() if review.day else review.date
        cells = day, review.stars, section, about, row.polarity, row.passage, review.text, new
        yield _SECTIONS.index(section), cells
