"""A run's venues, and one venue's topic mix and ranked reviews."""

from typing import Any

from django import forms
from django.db.models import Count, F, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from annotation.models import ItemRun, Ranking, Run, Topic, Venue
from annotation.services.datasets.search import among, find_venues
from annotation.services.rankings.item_runs import latest_items
from annotation.views.common.paging import page_of
from annotation.views.owners.reading_list import marked_up
from annotation.views.rankings.item_chart import item_chart
from annotation.views.rankings.runs import finished_run


class _Choices(forms.Form):
    q = forms.CharField(required=False)
    scheme = forms.CharField(required=False)

    def given(self, name: str) -> str:
        self.is_valid()
        return str(self.cleaned_data.get(name, ""))


def _scheme_context(request: HttpRequest, run: Run) -> dict[str, Any]:
    rankings = run.published_rankings
    scheme = _Choices(request.GET).given("scheme")
    ranking = get_object_or_404(rankings, scheme=scheme) if scheme else rankings[0]
    return {"run": run, "rankings": rankings, "ranking": ranking}


def searched_venues(request: HttpRequest, venues: QuerySet[Venue]) -> tuple[QuerySet[Venue], str]:
    if search := _Choices(request.GET).given("q"):
        named = find_venues(search, venues, ("name", "address", "category"))
        venues = venues.filter(among("pk", named) | Q(key=search))
    return venues, search


def seen_venues(request: HttpRequest, run: Run | ItemRun) -> tuple[QuerySet[Venue], str]:
    venues = run.dataset.venues_up_to(run.last_import_id)
    return searched_venues(request, venues.order_by(F("seen_count").desc(), "name", "pk"))


def venue_list(request: HttpRequest, pk: int) -> HttpResponse:
    run = finished_run(pk)
    context = _scheme_context(request, run)
    venues, search = seen_venues(request, run)
    page = page_of(request, venues, 30)
    firsts = context["ranking"].rows.filter(venue__in=[venue.pk for venue in page], rank=1)
    top_text = dict(firsts.exclude(score=None).values_list("venue", "review__text"))
    rows = [(venue, top_text.get(venue.pk)) for venue in page]
    context |= {"page": page, "rows": rows, "search": search}
    return render(request, "rankings/runs/venues.html", context)


def venue_detail(request: HttpRequest, pk: int, venue_pk: int) -> HttpResponse:
    run = finished_run(pk)
    venue = get_object_or_404(run.dataset.venues_up_to(run.last_import_id), pk=venue_pk)
    context = _scheme_context(request, run)
    page = page_of(
        request, context["ranking"].rows.filter(venue=venue).select_related("review"), 50
    )
    topics = {topic.number: topic for topic in run.topic_set.all()}
    marked = marked_up(context["ranking"], page)
    reviews = [(row, spans, topics.get(row.topic or 0)) for row, spans in marked]
    mix = _topic_mix(run.published_rankings.filter(has_topics=True).first(), venue, topics)
    context |= {"venue": venue, "page": page, "reviews": reviews, "mix": mix}
    context["items"] = item_chart(latest_items(venue))
    context["has_words"] = any(row.word_scores for row in page)
    return render(request, "rankings/runs/venue.html", context)


def _topic_mix(
    ranking: Ranking | None, venue: Venue, topics: dict[int, Topic]
) -> list[tuple[Topic, float, float]]:
    """The paper's Figure 2: each topic, its share of the venue's reviews, and its bar's length."""
    if ranking is None:
        return []
    scored = ranking.rows.filter(venue=venue, score__isnull=False)
    counts = list(scored.values_list("topic").annotate(n=Count("pk")).order_by("-n", "topic"))
    total = sum(count for _, count in counts)
    return [(topics[number], count / total, count / counts[0][1]) for number, count in counts]
