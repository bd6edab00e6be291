"""Keeps what owners read up to date with their dataset."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from annotation.models import Dataset, ItemRun, Job, OwnerLink, Run
from annotation.services.owners.overviews import follow_change
from annotation.services.owners.review_lists import latest_rankings
from annotation.services.rankings.runs import start_run
from annotation.services.rankings.schemes import schemes_of
from modeling.schemes import DEFAULT_SCHEME


def _shown_runs(dataset: Dataset) -> dict[str, Run]:
    """For each scheme that owners see, its newest run that is finished or on its way."""
    links = OwnerLink.objects.filter(venue__dataset=dataset)
    shown = {DEFAULT_SCHEME, *links.values_list("scheme", flat=True)} & schemes_of(dataset).keys()
    runs = {scheme: one.run for scheme, one in latest_rankings(dataset).items() if scheme in shown}
    for run in dataset.runs.filter(job__status__in=Job.ACTIVE).order_by("pk"):
        runs |= dict.fromkeys(shown.intersection(run.schemes), run)
    return runs


def _item_run(dataset: Dataset) -> ItemRun | None:
    usable = *Job.ACTIVE, Job.Status.FINISHED
    return ItemRun.objects.filter(dataset=dataset, job__status__in=usable).first()


@contextmanager
def ranking_again(dataset: Dataset) -> Iterator[None]:
    """Around a change: updates the findings, and repeats the runs that the change outdates."""
    runs, items = _shown_runs(dataset), _item_run(dataset)
    yield
    follow_change(dataset)
    changed = [source.pk for source in dataset.imports.all() if source.changes_reviews][-1]
    now = _shown_runs(dataset)
    outdated: defaultdict[Run, list[str]] = defaultdict(list)
    for scheme, run in sorted(runs.items()):
        if scheme not in now or now[scheme].last_import_id < changed:
            outdated[run].append(scheme)
    for run, schemes in outdated.items():
        start_run(dataset, settings=run.settings, schemes=schemes)

    if items and OwnerLink.objects.filter(venue__dataset=dataset).exists():
        left = _item_run(dataset)
        if not left or left.last_import_id < changed:
            # Only here, as SciPy would add 45 MB to every import.
            from annotation.services.rankings.item_runs import start_item_run

            start_item_run(dataset, settings=items.settings)
