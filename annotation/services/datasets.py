"""Importing and deleting datasets."""

from collections import Counter
from datetime import timedelta
from functools import reduce
from operator import or_

from django.db.models import Q
from django.utils import timezone

from annotation.models import Dataset, Import, Job, RankedReview, Review, StoredFile, Venue, Vote
from annotation.services.bulk import delete_rows, insert_rows
from annotation.services.files import delete_files, store_file
from modeling.language import language_warning
from modeling.reading.reviews import ReviewFile, read_reviews, venues_of

_ABANDONED_AFTER = timedelta(hours=6)


def import_dataset(
    *, file_name: str, content: bytes, name: str = "", invented: bool = False
) -> Dataset:
    parsed = read_reviews(content)
    name = name or file_name.removesuffix(".gz").rsplit(".", 1)[0][:200] or "Reviews"
    warning = language_warning([review.text for review in parsed.reviews])
    dataset = Dataset.objects.create(name=name, invented=invented, language_warning=warning)
    try:
        _write_import(dataset, store_file(dataset, file_name, content), parsed)
        dataset.review_count, dataset.venue_count = len(parsed.reviews), dataset.venues.count()
        dataset.published = True
        dataset.save()
    except BaseException:
        delete_dataset(dataset)
        raise
    return dataset


def _write_import(dataset: Dataset, file: StoredFile, parsed: ReviewFile) -> None:
    source = Import.objects.create(dataset=dataset, file=file, notes=parsed.notes)
    sizes = Counter(review.venue_id for review in parsed.reviews)
    named = {review.venue_id for review in parsed.reviews if review.venue_name}
    insert_rows(
        Venue,
        ["dataset_id", "key", "name", "category", "review_count", "named"],
        (
            (dataset.pk, *venue, sizes[venue.venue_id], venue.venue_id in named)
            for venue in venues_of(parsed.reviews)
        ),
    )
    venue_pks = dataset.venue_pks()
    insert_rows(
        Review,
        ["source_id", "venue_id", "key", "user_key", "text", "stars", "date", "item", "day"],
        (
            (
                source.pk,
                venue_pks[r.venue_id],
                r.review_id,
                r.user_id,
                r.text,
                r.stars,
                r.date,
                r.item,
                day,
            )
            for r, day in zip(parsed.reviews, parsed.days, strict=True)
        ),
    )


def delete_dataset(dataset: Dataset) -> None:
    """Hide the dataset at once, then remove it with its runs, studies and votes."""
    Dataset.objects.filter(pk=dataset.pk).update(published=False)
    owners = "run", "study__run", "trial__evaluation", "item_run"
    jobs = Job.objects.filter(reduce(or_, (Q(**{f"{path}__dataset": dataset}) for path in owners)))
    jobs.update(status=Job.Status.CANCELLED)
    delete_rows(Vote.objects.filter(annotator__study__run__dataset=dataset))
    delete_rows(RankedReview.objects.filter(ranking__run__dataset=dataset))
    Job.objects.filter(study__run__dataset=dataset).delete()
    jobs.delete()
    delete_rows(Review.objects.filter(source__dataset=dataset))
    delete_rows(dataset.venues.all())
    delete_files(dataset.files.all())
    dataset.delete()


def delete_abandoned_datasets() -> None:
    """Remove what an import or a deletion left hidden when its process was killed."""
    cutoff = timezone.now() - _ABANDONED_AFTER
    for dataset in Dataset.objects.filter(published=False, created_at__lt=cutoff):
        delete_dataset(dataset)
