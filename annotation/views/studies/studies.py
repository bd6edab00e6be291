"""Setting a study up and running it. Its results are in dashboard.py."""

from collections import defaultdict
from collections.abc import Sequence
from operator import attrgetter
from typing import Any

from django.contrib import messages
from django.db.models import Case, Q, QuerySet, Sum, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation.models.studies import Annotator, Pair, Study, Vote
from annotation.services.errors import ConflictError
from annotation.services.studies.pairs import published_pairs
from annotation.services.studies.studies import discard_study, set_study_status
from annotation.views.common.filters import COLOURS
from annotation.views.common.paging import page_of

Voters = dict[tuple[int, int], list[Annotator]]  # by pair and side
# For text a, for text b, or undecided.
_SIDE = Case(
    When(answer=Vote.Answer.UNDECIDED, then=2),
    When(Q(a_first=True) ^ Q(answer=Vote.Answer.FIRST), then=1),
    default=0,
)


def with_vote_counts(studies: QuerySet[Study]) -> QuerySet[Any]:
    return studies.annotate(vote_count=Sum("annotators__vote_count", default=0)).order_by("-pk")


def study_list(request: HttpRequest) -> HttpResponse:
    context = {
        "page": page_of(request, with_vote_counts(Study.visible()), 50),
    }
    return render(request, "studies/list.html", context)


def study_detail(request: HttpRequest, pk: int) -> HttpResponse:
    """Leads to the page that matters most at this stage."""
    study = get_object_or_404(Study.visible(), pk=pk)
    return redirect("pairs" if study.status == Study.Status.DRAFT else "results", pk)


def pair_list(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study.visible(), pk=pk)
    pairs = published_pairs(study)
    # Numbers have no gaps, so a late page of many pairs is as quick as the first.
    numbers: Sequence[int] = range(1, study.pair_count + 1)
    if only_voted := "voted" in request.GET:
        voted = pairs.filter(pk__in=study.votes.values("pair"))
        numbers = list(voted.values_list("number", flat=True))
    page = page_of(request, numbers, 30)
    shown = list(pairs.filter(number__in=list(page)))
    counted = Vote.objects.filter(pair__in=shown).exclude(pk__in=Vote.surplus([study])).order_by()
    people = study.annotators.filter(excluded=False, pk__in=counted.values("annotator"))
    named = {person.pk: person for person in people.only("study", "number", "name")}
    # A crowd gives a page tens of thousands of votes, too many to make an object of each.
    voters: Voters = defaultdict(list)
    for pair, person, side in counted.values_list("pair", "annotator", _SIDE):
        if person in named:
            voters[pair, side].append(named[person])
    remarks = defaultdict(list)
    remarked = counted.filter(annotator__excluded=False).exclude(reason="", comment="")
    for vote in remarked.select_related("annotator").order_by("annotator"):
        remarks[vote.pair_id].append(vote)
    links = study.origin.links_to([pair.group.key for pair in shown]) if study.origin else {}
    context = {
        "study": study,
        "page": page,
        "only_voted": only_voted,
        "rows": [
            _pair_row(study, pair, voters)
            | {"remarks": remarks[pair.pk], "link": links.get(pair.group.key)}
            for pair in shown
        ],
        "group_count": study.groups.count(),
    }
    return render(request, "studies/pairs.html", context)


def _pair_row(study: Study, pair: Pair, voters: Voters) -> dict[str, Any]:
    for_a, for_b, undecided = (
        sorted(voters[pair.pk, side], key=attrgetter("number")) for side in range(3)
    )
    decided, sides = len(for_a) + len(for_b), []
    for scheme, text, own in (
        (pair.scheme_a, pair.text_a, for_a),
        (pair.scheme_b, pair.text_b, for_b),
    ):
        share = len(own) / decided if decided else None
        label, colour = study.label_of(study.schemes[scheme]), COLOURS[scheme % len(COLOURS)]
        sides.append((study.schemes[scheme], label, colour, text, own, share))
    return {"pair": pair, "sides": sides, "undecided": undecided}


@require_POST
def study_status(request: HttpRequest, pk: int, status: Study.Status) -> HttpResponse:
    return change_status(request, get_object_or_404(Study.visible(), pk=pk), status)


def change_status(request: HttpRequest, study: Study, status: Study.Status) -> HttpResponse:
    try:
        set_study_status(study, status, by=request.user.get_username())
    except ConflictError as error:
        messages.error(request, str(error))
    return redirect("invite", study.pk) if study.status == Study.Status.OPEN else redirect(study)


@require_POST
def study_discard(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study.visible(), pk=pk)
    back = study.origin.get_absolute_url() if study.origin else "studies"
    try:
        discard_study(study)
    except ConflictError as error:
        messages.error(request, str(error))
        return redirect(study)
    messages.success(request, f"Deleted “{study}”.")
    return redirect(back)
