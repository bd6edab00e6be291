"""The page behind an owner's link. It shows one venue, and never who wrote a review."""

from django.contrib.auth.decorators import login_not_required
from django.db.models import Q
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.utils.text import slugify
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from annotation.downloads import table_download
from annotation.models import OwnerLink, Ranking, Venue
from annotation.services.owners.owners import latest_rankings, newest_addition
from annotation.services.rankings.item_runs import latest_items
from annotation.views.owners.reading_list import FilterForm, reading_list
from annotation.views.rankings.item_chart import item_chart

_FEW = 5
_COLUMNS = {
    "rank": "rank",
    "read_first": "notable",
    "date": "review__date",
    "stars": "review__stars",
    "reasons": "reasons",
    "polarity": "polarity",
    "passage": "passage",
    "text": "review__text",
    "scheme": "ranking__scheme",
    "invented": "venue__dataset__invented",
    "new": "new",
    "incident": "incident",
    "unread": "unread",
}


def _shown_by(token: str) -> tuple[Venue, Ranking | None]:
    """There is no ranking for a while after the addition behind the only one is undone."""
    link = get_object_or_404(OwnerLink.visible(), token=token)
    return link.venue, latest_rankings(link.venue.dataset).get(link.scheme)


@login_not_required
@never_cache
@require_safe
def owner_page(request: HttpRequest, token: str) -> HttpResponse:
    venue, ranking = _shown_by(token)
    if ranking is None:
        return render(request, "owners/not_ranked.html", status=503)
    context = {"venue": venue, "token": token, "items": item_chart(latest_items(venue))}
    context |= reading_list(request, ranking, venue, size=_FEW)
    return render(request, "owners/owner.html", context)


@login_not_required
@never_cache
@require_safe
def owner_download(request: HttpRequest, token: str) -> HttpResponseBase:
    venue, ranking = _shown_by(token)
    if ranking is None:
        return render(request, "owners/not_ranked.html", status=503)
    form = FilterForm(request.GET)
    if not form.is_valid():
        return HttpResponseBadRequest(form.errors.as_text(), "text/plain")
    addition = newest_addition(ranking, venue)
    marked = form.rows(ranking, venue).annotate(
        new=Q(review__source=addition.pk if addition else 0)
    )
    rows = marked.values_list(*_COLUMNS.values()).iterator()
    name = f"{slugify(venue.name)[:60] or 'venue'}-reviews"
    return table_download(name, "csv", list(_COLUMNS), rows, excel=True)
