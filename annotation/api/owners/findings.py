"""A dataset's findings, as `samr changes` gives them, and the work that makes them."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import msgspec
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from annotation.api.common.pagination import Pages, public_link
from annotation.api.common.streaming import Export
from annotation.api.owners.links import venue_of
from annotation.models import Dataset, Job, StoredFinding, VenueReport
from annotation.roles import is_admin
from annotation.services.owners.findings import Timeline
from annotation.services.owners.follow_up import HandledMarks
from annotation.services.owners.group import (
    Change,
    OpenFinding,
    changes_between,
    open_findings,
    open_rows,
    stored_change,
)
from annotation.services.owners.overviews import overview_of, read_timeline, want_findings
from annotation.services.owners.review_lists import ReviewList
from modeling.changes.results import SharedTheme
from modeling.common.batches import batched
from modeling.common.errors import InputError
from modeling.files.writing import Row

_ROWS_A_LOOK_UP = 200  # of their handled marks
_REVIEWS_FOR_A_ROW = 30  # a page of chosen dates ends after this much work, even with few rows


class FindingSerializer(serializers.Serializer[Any]):
    venue_id = serializers.CharField()
    venue_name = serializers.CharField()
    kind = serializers.CharField(help_text="incident, theme, aspect or stars.")
    label = serializers.CharField()  # type: ignore[assignment]
    review_ids = serializers.CharField(help_text="Separated by spaces.")
    subject = serializers.CharField(allow_blank=True)
    direction = serializers.CharField(help_text="worse or better.")
    summary = serializers.CharField()
    before = serializers.FloatField(allow_null=True)
    now = serializers.FloatField(allow_null=True)
    p_value = serializers.FloatField(allow_null=True)
    quotes = serializers.CharField(allow_blank=True, help_text="One a line.")
    invented = serializers.BooleanField()
    handled = serializers.BooleanField(help_text="Whether every one of its reviews is marked so.")
    note = serializers.CharField(allow_blank=True, help_text="Of its latest mark.")


class FindingQuery(serializers.Serializer[Any]):
    since = serializers.DateField(
        required=False, help_text="Without it, each venue has the period that its page opens on."
    )
    until = serializers.DateField(required=False)
    open = serializers.BooleanField(
        default=False, help_text="All that nobody has marked handled, of any period."
    )
    venue_id = serializers.CharField(required=False)
    kind = serializers.ChoiceField(["incident", "theme", "aspect", "stars"], required=False)
    after = serializers.IntegerField(
        default=0, min_value=0, max_value=2**62, help_text="See `next`."
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if "until" in attrs and not ("since" in attrs and attrs["since"] <= attrs["until"]):
            raise serializers.ValidationError({"until": ["It needs a `since` on or before it."]})
        if attrs["open"] and "since" in attrs:
            raise serializers.ValidationError({"open": ["It cannot be used with `since`."]})
        return attrs


class _FindingPages(Pages):
    def get_paginated_response_schema(self, schema: Any) -> Any:
        described = super().get_paginated_response_schema(schema)
        described["properties"]["count"]["nullable"] = True
        return described


class _Findings(generics.GenericAPIView[StoredFinding]):
    serializer_class = FindingSerializer
    filter_backends = []

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        query = FindingQuery(data=request.query_params)
        query.is_valid(raise_exception=True)
        self.asked = query.validated_data
        self.dataset = generics.get_object_or_404(Dataset.visible(), pk=self.kwargs["id"])
        if is_admin(request) and not overview_of(self.dataset):
            want_findings(self.dataset)  # so that a script need only ask until it has them
        self.timeline = read_timeline(self.dataset)
        # A mistyped or merged venue is refused, as no rows would read as an all-clear.
        key = self.asked.get("venue_id")
        self.venue = venue_of(self.dataset, key).pk if key else None
        if "since" in self.asked and not ReviewList(self.dataset).has_dates():
            raise InputError("These reviews have no dates. Leave out `since`, or use `open=true`.")

    def reports(self) -> QuerySet[VenueReport]:
        reports = self.timeline.reports()
        return reports.filter(venue=self.venue) if self.venue else reports

    def stored(self) -> QuerySet[StoredFinding]:
        rows = StoredFinding.objects.filter(report__in=self.reports())
        rows = rows.filter(kind=self.asked["kind"]) if "kind" in self.asked else rows
        return rows.select_related("venue").order_by("venue_id", "pk")

    def still_open(self) -> list[OpenFinding]:
        return open_findings(self.timeline, self.venue, self.asked.get("kind", ""))

    def whole_rows(self, rows: Iterable[Change]) -> Iterator[Row]:
        for some in batched(rows, _ROWS_A_LOOK_UP):
            marks = HandledMarks(self.dataset.pk, chain(*(one.review_keys for one in some)))
            for row, own in some:
                state = marks.of(row.kind, row.subject, own)
                yield (
                    *row,
                    self.dataset.invented,
                    state.handled,
                    state.mark.note if state.mark else "",
                )

    def by_venue(self) -> Iterator[tuple[int, int, list[Change]]]:
        reports, asked = self.reports().filter(venue__gt=self.asked["after"]), self.asked
        return (
            (venue, size, [one for one in rows if asked.get("kind") in (None, one.row.kind)])
            for venue, size, rows in changes_between(
                self.timeline, reports, asked["since"], asked.get("until")
            )
        )


class FindingList(_Findings):
    """One row for each finding, by venue.

    With `since` they are worked out as you follow `next`. A page may then be short or empty, and
    `count` is null unless the first page is the only one.
    """

    pagination_class = _FindingPages

    @extend_schema(parameters=[FindingQuery], responses=FindingSerializer(many=True))
    def get(self, request: Request, **_: Any) -> Response:
        if self.asked["open"]:
            some: Any = self.paginate_queryset(self.still_open())
            return self.get_paginated_response(self._shown(open_rows(some)))
        if "since" not in self.asked:
            page = self.paginate_queryset(self.stored()) or []
            return self.get_paginated_response(self._shown(map(stored_change, page)))
        room = Pages().get_page_size(request) or 1
        results, work, following = list[dict[str, Any]](), 0, None
        for venue, size, rows in self.by_venue():
            results += self._shown(rows)
            work += size
            if len(results) >= room or work >= room * _REVIEWS_FOR_A_ROW:
                if self.reports().filter(venue__gt=venue).exists():
                    following = replace_query_param(request.build_absolute_uri(), "after", venue)
                break
        count = None if following or self.asked["after"] else len(results)
        return Response(
            {"count": count, "next": public_link(following), "previous": None, "results": results}
        )

    def _shown(self, rows: Iterable[Change]) -> list[dict[str, Any]]:
        names = list(FindingSerializer().fields)
        return [dict(zip(names, row, strict=True)) for row in self.whole_rows(rows)]


@extend_schema(parameters=[FindingQuery])
class FindingExport(_Findings, Export):
    """All of a dataset's findings, streamed."""

    file_name = "dataset-{id}-findings"

    def rows(self, fields: list[Any]) -> Iterator[Row]:
        found: Iterator[Change]
        if self.asked["open"]:
            found = open_rows(self.still_open())
        elif "since" in self.asked:
            found = chain.from_iterable(rows for _, _, rows in self.by_venue())
        else:
            found = map(stored_change, self.stored().iterator())
        return self.whole_rows(found)


class SharedThemeSerializer(serializers.Serializer[Any]):
    label = serializers.CharField()  # type: ignore[assignment]
    venue_ids = serializers.ListField(child=serializers.CharField())
    quotes = serializers.ListField(child=serializers.CharField())


class OverviewSerializer(serializers.Serializer[Any]):
    status = serializers.CharField(help_text=f"unread, {', '.join(Job.Status.values)}")
    progress = serializers.FloatField()
    message = serializers.CharField(allow_blank=True)
    shared_themes = SharedThemeSerializer(many=True)
    unreadable_count = serializers.IntegerField(help_text="Reviews in a language that is not read.")


class OverviewView(generics.GenericAPIView[Any]):
    """The reading of a dataset for its findings, and the themes that cross its venues."""

    serializer_class = OverviewSerializer
    filter_backends = []

    def get(self, request: Request, **_: Any) -> Response:
        dataset = generics.get_object_or_404(Dataset.visible(), pk=self.kwargs["id"])
        overview = overview_of(dataset)
        job = overview and (overview.job or Job())  # an older dataset waits for its turn
        themes = msgspec.convert(overview.shared_themes if overview else [], list[SharedTheme])
        keys = dict(dataset.venues.values_list("pk", "key")) if themes else {}
        return Response(
            {
                "status": job.status if job else "unread",
                "progress": job.progress if job else 0,
                "message": job.message if job else "",
                "shared_themes": [
                    {
                        "label": theme.label,
                        "venue_ids": [keys[int(venue)] for venue in theme.venues],
                        "quotes": [quote.text for _, quote in theme.quotes],
                    }
                    for theme in themes
                ],
                "unreadable_count": Timeline.of(dataset).judged().filter(unread=True).count(),
            }
        )

    @extend_schema(request=None)
    def post(self, request: Request, **_: Any) -> Response:
        """Have it read, if it is not. From then on its findings follow every change."""
        want_findings(generics.get_object_or_404(Dataset.visible(), pk=self.kwargs["id"]))
        return self.get(request)
