"""The filters and the list of reviews, which analysts and owners both see."""

from dataclasses import replace
from typing import Any

from django import forms
from django.db.models import Q, QuerySet
from django.http import HttpRequest

from annotation.services.datasets.search import MOST_SEARCH_CHARACTERS, sentence_with
from annotation.services.owners.findings import Span
from annotation.services.owners.review_lists import INCIDENT_CHOICES, ReviewList, narrowed
from annotation.services.rankings.ranked_lists import Filters, ListByScore
from annotation.views.common.paging import page_of
from annotation.views.owners.cards import ReviewCard, marked_up, review_card
from modeling.reader.answers import REASON_LABELS

_KINDS = "search", "incident", "reason", "polarity", "all", "unread"
# Only rankings from before the reader have the fourth.
_REASONS = {name: label for name, label in REASON_LABELS.items() if name != "linguistic"}


def _day_field(label: str) -> forms.DateField:
    widget = forms.DateInput({"type": "date"})
    return forms.DateField(label=label, required=False, widget=widget, input_formats=["%Y-%m-%d"])


class FilterForm(forms.Form):
    """A period, and which of its reviews to list."""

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
    notable = forms.BooleanField(required=False)

    def clean(self) -> None:
        since, until = (self.cleaned_data.get(end) for end in ("since", "until"))
        if since and until and until < since:
            raise forms.ValidationError("The period ends before it starts.")

    @property
    def asks_for_a_kind(self) -> bool:
        """Whoever does gets all of that kind, so that praise is not buried."""
        return any(self.data.get(name) for name in _KINDS)

    @property
    def asks_for_a_list(self) -> bool:
        return self.asks_for_a_kind or bool(self.data.get("notable"))

    def span(self) -> Span | None:
        """None where no period was chosen."""
        if (span := Span(self.cleaned_data["since"], self.cleaned_data["until"])).by_date:
            return span
        if self.cleaned_data["new"]:
            return Span(new=True)
        return span if self.data.get("period") == "all" else None

    def rows(self, listed: ReviewList) -> QuerySet[Any]:
        """All that match, most unexpected first."""
        rows = listed.rows.select_related("review__earlier", "venue")
        if not self.is_valid():
            return rows.none()
        filters = dict(self.cleaned_data)
        if filters.pop("notable"):
            rows = rows.filter(notable=True)
        if filters.pop("new"):
            rows = listed.new(rows)
        return narrowed(rows, listed.dataset, listed.venue, **filters)

    def filters(self, listed: ReviewList) -> Filters | None:
        """The same, for a list that has an order. None where nothing can match."""
        if not self.is_valid() or (self.cleaned_data["new"] and not listed.addition):
            return None
        given = {name: value for name, value in self.cleaned_data.items() if value}
        if given.pop("new", False):
            given["added_by"] = listed.addition_id
        if listed.ranking and listed.ranking.by_reader and "search" not in given:
            given.setdefault("unread", False)
        return Filters(**given)


def cards_of(listed: ReviewList, rows: list[Any], search: str = "") -> list[ReviewCard]:
    """The sentence that a search found is marked, in place of the one that stands out."""
    found = (sentence_with(search, row.review.text) if search else "" for row in rows)
    cards = [
        review_card(row, listed.addition_id, sentence or None)
        for row, sentence in zip(rows, found, strict=True)
    ]
    if not listed.ranking or listed.explained:
        return cards
    marked = zip(cards, marked_up(listed.ranking, rows), strict=True)
    return [replace(card, spans=spans) for card, (_, spans) in marked]


def _matching(form: FilterForm, listed: ReviewList, *, only_notable: bool = False) -> Any:
    # Rows with no score are in no order, so never "most unexpected".
    scored_only = not (form.asks_for_a_kind or listed.explained)
    if listed.order:
        if not (filters := form.filters(listed)):
            return []
        filters = replace(filters, notable=True) if only_notable else filters
        return ListByScore(listed.dataset, listed.order, filters, scored_only=scored_only)
    rows = form.rows(listed).filter(notable=True) if only_notable else form.rows(listed)
    if scored_only:
        return rows.exclude(score=None)
    if listed.venue and not form.asks_for_a_kind:
        order = rows.query.order_by or ["rank"]
        return rows.alias(plain=Q(incident="")).order_by("plain", *order)
    return rows


def list_context(request: HttpRequest, listed: ReviewList, *, size: int) -> dict[str, Any]:
    form, ranking = FilterForm(request.GET), listed.ranking
    asked = form.asks_for_a_kind
    by_date = bool(request.GET.get("since") or request.GET.get("until"))
    rows = _matching(form, listed)
    # A ranking may date from when only ten reviews of a venue were notable, so it gives no
    # all-clear. Nor is there anything to call usual where no review is in the period.
    if shortlisted := not (ranking or asked) and bool(rows[:1]):
        rows = _matching(form, listed, only_notable=True)
    page = page_of(request, rows, size)

    unread = listed.rows.filter(unread=True)
    unread_count = unread.count() if not ranking or ranking.by_reader else 0
    return {
        "ranking": ranking,
        "explained": listed.explained,
        "form": form,
        "page": page,
        "reviews": cards_of(listed, list(page), request.GET.get("search", "")),
        "shortlisted": shortlisted,
        "filtered": form.asks_for_a_list or by_date or request.GET.get("new"),
        "none_scored": not (asked or by_date or listed.explained or page),
        "predates_reader": ranking and ranking.explained and not ranking.by_reader,
        "unread_count": unread_count,
        "all_unread": unread_count >= (listed.venue or listed.dataset).review_count,
        "addition": listed.addition,
        "waiting_count": listed.waiting_count(),
        "by_date": by_date,
        "has_dates": listed.has_dates(),
        "undated_count": listed.undated_count() if by_date else 0,
    }
