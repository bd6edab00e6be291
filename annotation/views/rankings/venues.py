"""A run's venues, and one venue's topic mix and ranked reviews."""

from typing import Any

from django import forms
from django.db.models import Count, F, Q, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from annotation.models import ItemRun, Ranking, Run, Topic, Venue
from annotation.services.datasets.search import among, find_venues
from annotation.views.common.paging import page_of
from annotation.views.owners.cards import marked_up
from annotation.views.rankings.runs import finished_run
from modeling.schemes import DEFAULT_SCHEME


class _Choices(forms.Form):
    q = forms.CharField(required=False)
    scheme = forms.CharField(required=False)
    run = forms.IntegerField(required=False, min_value=1, max_value=2**62)

    def given(self, name: str) -> str:
        self.is_valid()
        return str(self.cleaned_data.get(name) or "")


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


def run_venue(request: HttpRequest, pk: int, venue_pk: int) -> HttpResponse:
    run = finished_run(pk)
    venue = get_object_or_404(run.dataset.venues, pk=venue_pk)
    query = request.GET.copy()
    query["run"] = str(run.pk)
    return redirect(f"{reverse('read-venue', args=[venue.pk])}?{query.urlencode()}")


def ranking_context(
    request: HttpRequest, venue: Venue, latest: dict[str, Ranking]
) -> dict[str, Any] | None:
    """For a venue's page, if it is asked for a run, or for the latest by another scheme."""
    asked, scheme = map(_Choices(request.GET).given, ("run", "scheme"))
    if not asked and (scheme == DEFAULT_SCHEME or scheme not in latest):
        return None
    run = finished_run(int(asked) if asked else latest[scheme].run_id)
    if run.dataset_id != venue.dataset_id:
        raise Http404
    context = _scheme_context(request, run)
    page = page_of(
        request, context["ranking"].rows.filter(venue=venue).select_related("review"), 50
    )
    topics = {topic.number: topic for topic in run.topic_set.all()}
    marked = marked_up(context["ranking"], page)
    reviews = [(row, spans, topics.get(row.topic or 0)) for row, spans in marked]
    mix = _topic_mix(run.published_rankings.filter(has_topics=True).first(), venue, topics)
    context |= {"page": page, "reviews": reviews, "mix": mix, "scheme": context["ranking"].scheme}
    return context | {"has_words": any(row.word_scores for row in page)}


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
