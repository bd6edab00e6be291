"""Every address that answers a GET, found from the URL patterns, with each of its filters."""

import re
from itertools import product

from django.apps import apps
from django.urls import URLResolver, get_resolver, reverse
from django.utils.http import urlencode
from django_filters.rest_framework import DjangoFilterBackend

from annotation.models import Invitation, Study, Venue

# By the first part of a path, the model of its `pk` where the name does not say.
_MODELS = {"learning": "learnedscheme", "studies": "study", "outsidescores": "outsidescores"}
_LISTS = (
    "all=1 search=rude search=the reason=problem polarity=negative incident=any unread=1 new=1 "
    "since=2015-01-01 all=1&since=2015-01-01 search=the&polarity=negative&since=2015-01-01"
)
_BY_A_SCHEME = " ".join(f"scheme=samr-vt&{query}" for query in _LISTS.split())
# Those that no filter set declares, and those that go together.
_QUERIES = {
    "read-first": f"{_LISTS} scheme=samr-vt {_BY_A_SCHEME}",
    "read-venue": f"{_LISTS} period=all scheme=samr-vt",
    "owner": f"{_LISTS} period=all",
    "dataset": "show=incidents show=changes sort=food sort=venue sort=-reviews sort=stars",
    "venues": "q=bar scheme=samr-vt",
    **dict.fromkeys(["item-run", "dataset-venues", "venue-edit", "owners"], "q=bar"),
    "disagreement": "q=bar min_reviews=2",
    "api:findings": "kind=incident since=2015-01-01",
    "api:rankings": "search=the max_rank=3&since=2015-01-01 search=the&polarity=negative",
    "api:review-list": "search=the dataset=1&search=the",
}
_REPORT_PARTS = {"dataset": [1], "number": [1], "table": ["summary"], "measure": ["map", "ndcg5"]}
_FILTER_VALUES = {
    **dict.fromkeys(["dataset", "run", "study", "annotator", "pair", "topic", "number"], 1),
    **dict.fromkeys(["notable", "simulated", "proposed", "finished"], True),
    **dict.fromkeys(["invented", "excluded", "personal", "revoked"], False),
    **dict.fromkeys(["since", "until"], "2015-01-01"),
    **{"max_rank": 3, "search": "rude", "choice": "chi2", "scheme": "samr-vt"},
}


def _patterns(resolver, namespace=""):
    for entry in resolver.url_patterns:
        if isinstance(entry, URLResolver):
            inner = f"{entry.namespace}:" if entry.namespace else namespace
            yield from _patterns(entry, inner)
        else:
            yield namespace + entry.name, entry


def _keys(pattern, venue):
    """The oldest object of the route's kind, but the largest venue, and three studies."""
    kind = re.search(r"[a-z-]+", str(pattern)).group().replace("-", "")
    name = _MODELS.get(kind, kind.removesuffix("s"))
    if name == "venue":
        return [venue.pk]
    model = apps.all_models["annotation"].get(name)
    keys = model.objects.order_by("pk").values_list("pk", flat=True) if model else []
    return list(keys[: 3 if model is Study else 1])


def _choices(argument, pattern, venue):
    if argument in ("pk", "id"):
        return _keys(pattern, venue)
    if argument == "token":
        rows = venue.owner_links if "owner" in str(pattern) else Invitation.objects
        return list(rows.order_by("pk").values_list("token", flat=True)[:1])
    if argument in _REPORT_PARTS and re.match(r"\^?(evaluations|item-runs)/", str(pattern)):
        return _REPORT_PARTS[argument]
    return {"venue_pk": [venue.pk], "extension": ["csv", "jsonl"]}.get(argument, [])


def _filters(entry, venue):
    view = getattr(entry.callback, "cls", None)
    if getattr(view, "queryset", None) is None:
        return []
    filterset = DjangoFilterBackend().get_filterset_class(view, view.queryset)
    if not filterset or getattr(entry.callback, "actions", {"get": "list"}).get("get") != "list":
        return []
    values = _FILTER_VALUES | {"venue_id": venue.key, "category": venue.category}

    def value(key, field):
        offered = [choice for choice, _ in field.extra.get("choices", ())]
        return offered[0] if offered else values.get(key, "1")

    return [urlencode({key: value(key, field)}) for key, field in filterset.base_filters.items()]


def addresses():
    """Some take no GET, and answer 405. Routes of a kind that has no object are left out."""
    venue = Venue.objects.order_by("-review_count", "pk").first()
    for name, entry in _patterns(get_resolver()):
        arguments = list(entry.pattern.regex.groupindex)
        for values in product(*(_choices(one, entry.pattern, venue) for one in arguments)):
            path = reverse(name, kwargs=dict(zip(arguments, values, strict=True)))
            yield path
            if "jsonl" not in values:
                queries = [*_filters(entry, venue), *_QUERIES.get(name, "").split()]
                yield from (f"{path}?{query}" for query in queries)
