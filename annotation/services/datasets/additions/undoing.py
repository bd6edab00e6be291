"""Taking back a dataset's latest addition or merge."""

from django.db import transaction
from django.db.models import Q, QuerySet

from annotation.models import Dataset, Import, Job, Menu, OwnerLink, Ranking, Study, Venue
from annotation.services.datasets.additions.reranking import ranking_again
from annotation.services.datasets.datasets import abandon_draft
from annotation.services.datasets.drafts import count_changes, jobs_on, recount, refuse_if_busy
from annotation.services.datasets.venues import forget_aliases, refresh_labels
from annotation.services.errors import ConflictError
from annotation.services.operations.bulk import MOST_KEYS
from annotation.services.owners.follow_up import said_of_new_reviews
from modeling.common.batches import batched


def obstacle_to_undoing(source: Import) -> str:
    """Why it cannot be undone, or ""."""
    imports = list(source.dataset.imports.values_list("pk", flat=True))
    if source.pk not in imports:
        return "It has been undone already."
    if source.pk != imports[-1]:
        return "Only the latest addition or merge can be undone. Undo those after it first."
    if len(imports) == 1:
        return "This is the dataset's only file. Delete the dataset instead."
    ranked_from = Q(source__run__last_import=source) | Q(source__item_run__last_import=source)
    if study := Study.objects.filter(ranked_from).first():
        return f"The study '{study}' rests on it, so it cannot be undone."
    return ""


def lost_links(source: Import) -> QuerySet[OwnerLink]:
    """Those of the venues that it made."""
    return OwnerLink.objects.filter(venue__added_by=source)


def undo_import(source: Import) -> None:
    """The runs, item runs and evaluations that saw it go with it."""
    dataset, changes = source.dataset, count_changes(source)
    with transaction.atomic():
        if obstacle := obstacle_to_undoing(source):
            raise ConflictError(obstacle)
        refuse_if_busy(dataset)
        with ranking_again(dataset):
            if not Import.objects.filter(pk=source.pk).update(published=False, undone=True):
                raise ConflictError("It has been undone already.")
            _hide(source, changes)
    refresh_labels(dataset)
    abandon_draft(source)


def _hide(source: Import, changes: dict[int, int]) -> None:
    jobs_on(source).update(status=Job.Status.CANCELLED, message="Its reviews were taken back")
    Job.objects.filter(upload__result=source).delete()
    Ranking.objects.filter(run__last_import=source).update(published=False)
    for lost in (lost_links(source), *said_of_new_reviews(source)):
        lost.delete()
    for merge in source.merges:
        OwnerLink.objects.filter(pk__in=merge["links"]).update(venue=merge["venue"])
    Venue.everything.filter(merged_by=source).update(merged_by=None, merged_into=None)
    forget_aliases(source)
    _forget_menus(source)
    recount({venue: -change for venue, change in changes.items()})
    before = source.dataset.imports.values("review_count", "venue_count", "language_warning")
    Dataset.objects.filter(pk=source.dataset_id).update(**before.latest("pk"))
    source.dataset.refresh_from_db()


def _forget_menus(source: Import) -> None:
    """Those that it copied or that were proposed from its reviews, unless someone changed them."""
    for merge in source.merges:
        lines = Menu.objects.filter(venue=merge["venue"]).values_list("lines", flat=True).first()
        Menu.objects.filter(pk=merge.get("menu") or 0, lines=lines).delete()
    runs, venues = source.dataset.item_runs, set[int]()
    venues.update(*runs.filter(last_import=source).values_list("proposed_venues", flat=True))
    venues.difference_update(
        *runs.exclude(last_import=source).values_list("proposed_venues", flat=True)
    )
    for some in batched(venues, MOST_KEYS):
        Menu.objects.filter(venue__in=some, proposed=True).delete()
