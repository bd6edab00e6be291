"""Menus, item runs, and one venue's ranked items."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Count, Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation.models import Dataset, ItemRun, Job, Menu, RankedItem, StoredFile, Venue
from annotation.services.datasets.menus import import_menus, set_menu
from annotation.services.rankings.item_runs import check_truth, repeat_item_run, start_item_run
from annotation.services.rankings.reports import results_of, table_of
from annotation.services.rankings.schemes import item_schemes_of
from annotation.views.common.forms import SettingsForm
from annotation.views.common.paging import page_of
from annotation.views.common.side_files import SideFilesForm
from annotation.views.rankings.earlier_work import offer_again, side_file, start_from
from annotation.views.rankings.item_chart import item_chart
from annotation.views.rankings.reports import report_context
from annotation.views.rankings.runs import cancelled
from annotation.views.rankings.venues import seen_venues
from modeling.common.errors import InputError
from modeling.common.phrasing import counted
from modeling.common.settings import ItemSettings
from modeling.files.files import read_limited
from modeling.items.pooling import best_and_worst
from modeling.items.positive_words import POSITIVE_WORDS
from modeling.items.schemes import DEFAULT_ITEM_SCHEME, item_scheme_named
from modeling.text.words import word_list


class ItemRunForm(SideFilesForm, SettingsForm):
    side_files = {"menu": ("venue_id", "item"), "truth": ("venue_id", "item", "mean_stars")}

    menu = forms.FileField(
        label="Menu file (optional)",
        required=False,
        help_text="A file with venue_id and item. It replaces the menus of those venues.",
    )
    schemes = forms.MultipleChoiceField(
        initial=[DEFAULT_ITEM_SCHEME],
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one scheme."},
    )
    positive_words = forms.CharField(
        initial=" ".join(sorted(POSITIVE_WORDS)), widget=forms.Textarea({"rows": 4})
    )
    truth = forms.FileField(
        label="Truth file (optional)",
        required=False,
        help_text="A file with venue_id, item and mean_stars, to measure the schemes against.",
    )

    class Meta:
        model = ItemRun
        fields = ["dimensions", "negatives", "edge_samples", "window", "min_count", "seed"]

    def __init__(self, *args: Any, dataset: Dataset) -> None:
        super().__init__(*args)
        labels = {name: scheme.label for name, scheme in item_schemes_of(dataset).items()}
        self.fields["schemes"].choices = labels  # type: ignore[attr-defined]

    def number_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.Meta.fields]

    def clean_positive_words(self) -> frozenset[str]:
        return word_list([self.cleaned_data["positive_words"]])


class MenuForm(forms.Form):
    lines = forms.CharField(
        label="Items, one a line", required=False, widget=forms.Textarea({"rows": 14})
    )


def item_home(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset.visible(), pk=pk)
    form = ItemRunForm(request.POST or None, request.FILES or None, dataset=dataset)
    item_runs = ItemRun.visible().filter(dataset=dataset)
    earlier = start_from(request, form, item_runs)
    kept = earlier.truth_file if earlier else None
    offer_again(form, "truth", kept)
    if form.is_valid():
        try:
            return redirect(_start(request, dataset, form, kept))
        except InputError as error:
            form.add_error(None, str(error))
    context = {
        "dataset": dataset,
        "form": form,
        "item_runs": item_runs,
        "earlier": earlier,
        "menus": Menu.objects.filter(venue__dataset=dataset).aggregate(
            count=Count("pk"), proposed=Count("pk", Q(proposed=True))
        ),
    }
    return render(request, "rankings/items/home.html", context, status=400 if form.errors else 200)


def _start(
    request: HttpRequest, dataset: Dataset, form: ItemRunForm, kept: StoredFile | None
) -> ItemRun:
    given = form.cleaned_data
    truth, truth_options = side_file(form, "truth", kept)
    if truth:
        check_truth(dataset, truth[1], truth_options)  # before any menu is replaced
    if given["menu"]:
        count, notes = import_menus(dataset, read_limited(given["menu"]), form.read_options("menu"))
        messages.success(request, " ".join([f"Saved {counted(count, 'menu')}.", *notes]))
    return start_item_run(
        dataset,
        settings=ItemSettings(**{name: given[name] for name in ItemRun.SETTINGS}),
        schemes=given["schemes"],
        truth=truth,
        options=truth_options,
    )


def _scheme_context(request: HttpRequest, run: ItemRun) -> dict[str, Any]:
    scheme = request.GET.get("scheme") or run.ranked_schemes[0]
    if scheme not in run.ranked_schemes:
        raise Http404
    return {"run": run, "scheme": item_scheme_named(scheme)}


def item_run_detail(request: HttpRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(ItemRun.visible(), pk=pk)
    if not run.job.finished:
        return render(request, "rankings/items/run.html", {"run": run})
    context = _scheme_context(request, run)
    if run.report:
        context |= report_context(request, results_of(run))
    if run.statistics:
        context["statistics"] = table_of(run, "statistics")
    venues, context["search"] = seen_venues(request, run)
    context["page"] = page = page_of(request, venues, 30)
    ranked: dict[int, list[RankedItem]] = {venue.pk: [] for venue in page}
    rows = run.rows.filter(venue__in=ranked, scheme=context["scheme"].name, rank__isnull=False)
    for row in rows.order_by("venue_id", "pk"):  # as their index has them
        ranked[row.venue_id].append(row)
    context["venues"] = [(v, ranked[v.pk], *best_and_worst(ranked[v.pk])) for v in page]
    return render(request, "rankings/items/run.html", context)


@require_POST
def item_run_cancel(request: HttpRequest, pk: int) -> HttpResponse:
    return cancelled(request, get_object_or_404(ItemRun.visible(), pk=pk))


def venue_items(request: HttpRequest, pk: int, venue_pk: int) -> HttpResponse:
    """Saving the venue's names ranks again, so that the admin sees their effect."""
    run = get_object_or_404(ItemRun.visible(), pk=pk, job__status=Job.Status.FINISHED)
    venue = get_object_or_404(Venue, dataset=run.dataset, pk=venue_pk)
    menu = Menu.objects.filter(venue=venue).first()
    form = MenuForm(request.POST or None, initial={"lines": "\n".join(menu.lines if menu else [])})
    if form.is_valid():
        try:
            set_menu(venue, form.cleaned_data["lines"].splitlines())
        except InputError as error:
            form.add_error("lines", str(error))
        else:
            if "again" in request.POST:
                return redirect(repeat_item_run(run))
            messages.success(request, "Saved. The next item run will use these names.")
            return redirect(request.get_full_path())
    context = _scheme_context(request, run)
    rows = run.rows.filter(venue=venue, scheme=context["scheme"].name)
    context |= {"venue": venue, "menu": menu, "form": form, "items": item_chart(rows, whole=True)}
    return render(request, "rankings/items/venue.html", context, status=400 if form.errors else 200)
