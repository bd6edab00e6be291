"""The list of reviews to read first, which analysts and owners both see."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.db.models import Q, QuerySet
from django.http import HttpRequest

from annotation.models import RankedReview, Ranking, Venue
from annotation.services.datasets.search import MOST_SEARCH_CHARACTERS
from annotation.services.owners.owners import (
    INCIDENT_CHOICES,
    narrowed,
    newest_addition,
    reviews_of,
    unranked_count,
)
from annotation.services.rankings.word_scores import load_vocabulary, unpack_word_scores
from annotation.views.common.paging import page_of
from annotation.views.rankings.highlights import Span, highlight, highlight_passage
from modeling.reader.answers import REASON_LABELS

_REQUESTS = "search", "incident", "reason", "polarity", "all", "new", "unread"
# Only rankings from before the reader have the fourth.
_REASONS = {name: label for name, label in REASON_LABELS.items() if name != "linguistic"}


def _day_field(label: str) -> forms.DateField:
    widget = forms.DateInput({"type": "date"})
    return forms.DateField(label=label, required=False, widget=widget, input_formats=["%Y-%m-%d"])


class FilterForm(forms.Form):
    search = forms.CharField(
        required=False, max_length=MOST_SEARCH_CHARACTERS, widget=forms.SearchInput
    )
    incident = forms.ChoiceField(required=False, choices={"": "All reviews", **INCIDENT_CHOICES})
    reason = forms.ChoiceField(required=False, choices={"": "Any", **_REASONS})
    polarity = forms.ChoiceField(
        label="Tone",
        required=False,
        choices={"": "Any", "positive": "Positive", "negative": "Negative"},
    )
    since = _day_field("From")
    until = _day_field("To")
    new = forms.BooleanField(required=False)
    unread = forms.BooleanField(required=False)

    def rows(self, ranking: Ranking, venue: Venue | None) -> QuerySet[RankedReview]:
        """All that match, most unexpected first."""
        rows = ranking.rows.select_related("review__earlier", "venue")
        if venue:
            rows = rows.filter(venue=venue)
        else:
            rows = rows.order_by(*RankedReview.BY_SCORE)
            if ranking.explained and not (self.data.get("search") or self.data.get("unread")):
                rows = rows.filter(notable__isnull=False)  # all that were read, by their index
        if not self.is_valid():
            return rows.none()
        filters = dict(self.cleaned_data)
        dataset = ranking.run.dataset
        if filters.pop("unread"):
            rows = rows.filter(unread=True)
        if filters.pop("new"):
            if (addition := newest_addition(ranking, venue)) is None:
                return rows.none()
            rows = rows.filter(review__in=reviews_of(dataset, venue).filter(source=addition))
        return narrowed(rows, dataset, venue, **filters)


def marked_up(
    ranking: Ranking, rows: Iterable[RankedReview]
) -> list[tuple[RankedReview, list[Span]]]:
    """Each row with its text split at the passage or words behind its score."""
    if not any(row.word_scores for row in rows):
        return [(row, highlight_passage(row.review.text, row.passage)) for row in rows]
    run = ranking.run
    vocabulary = load_vocabulary(run)

    def spans(row: RankedReview) -> list[Span]:
        scores = unpack_word_scores(row.word_scores, vocabulary)
        return list(highlight(row.review.text, scores, aggregate=run.aggregate))

    return [(row, spans(row)) for row in rows]


def reading_list(
    request: HttpRequest, ranking: Ranking, venue: Venue | None, *, size: int
) -> dict[str, Any]:
    form = FilterForm(request.GET)
    rows = form.rows(ranking, venue)
    # Whoever asks for a kind of review gets all of that kind, so that praise is not buried.
    asked = any(request.GET.get(name) for name in _REQUESTS)
    by_date = bool(request.GET.get("since") or request.GET.get("until"))
    # With no review in range there is nothing to call usual.
    shortlisted = ranking.explained and not asked and (not by_date or rows.exists())
    if not (asked or ranking.explained):
        rows = rows.exclude(score=None)  # in no order, so never "most unexpected"
    incident_count = rows.filter(incident__gt="").count() if shortlisted else 0
    if shortlisted:
        rows = rows.filter(notable=True)
        rows = rows.alias(plain=Q(incident="")).order_by("plain", "rank") if venue else rows
    page = page_of(request, rows, size)

    dataset = ranking.run.dataset
    reviews, total = reviews_of(dataset, venue), (venue or dataset).review_count
    dated = reviews.filter(day__isnull=False)
    # The dataset's index answers at once, where a venue's reviews would all be read.
    has_dates = reviews_of(dataset).filter(day__isnull=False).exists() and dated.exists()
    addition = newest_addition(ranking, venue)
    own = ranking.rows.filter(venue=venue) if venue else ranking.rows.all()
    unread_count = own.filter(unread=True).count() if ranking.by_reader else 0
    return {
        "none_scored": not (asked or by_date or ranking.explained or page),
        "incident_count": incident_count,
        "unread_count": unread_count,
        "all_unread": unread_count and not own.filter(notable__isnull=False).exists(),
        "predates_reader": ranking.explained and not ranking.by_reader,
        "addition": addition,
        "new_count": reviews.filter(source=addition).count() if addition else 0,
        "unranked_count": unranked_count(ranking, venue),
        "ranking": ranking,
        "form": form,
        "page": page,
        "reviews": marked_up(ranking, page),
        "shortlisted": shortlisted,
        "filtered": asked or by_date,
        "by_date": by_date,
        "has_dates": has_dates,
        "undated_count": total - (dated.filter(ended_by=None).count() if has_dates else 0)
        if by_date
        else 0,
    }
