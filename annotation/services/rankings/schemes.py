"""The schemes that can rank a dataset: built in, learned from votes, or uploaded for it."""

from collections.abc import Iterable, Sequence
from functools import partial

from django.db import IntegrityError, transaction

from annotation.models import Dataset, Job, LearnedScheme, OutsideScores, Review, StoredFile
from annotation.services.operations.files import delete_files, read_stored, store_file
from modeling.common.errors import InputError
from modeling.files.numbers import read_scores
from modeling.files.options import AUTOMATIC, ReadOptions
from modeling.schemes import ON_REQUEST, SCHEMES, schemes_named
from modeling.schemes.base import Scheme
from modeling.schemes.learned import learned_scheme
from modeling.schemes.learned.names import learned_name
from modeling.schemes.learned.preferences import Preferences
from modeling.schemes.outside import check_scheme_name, outside_scheme


def _stored_scores(upload: OutsideScores) -> dict[str, float]:
    return read_scores(read_stored(upload.file), upload.file.read_options)


def _stored_preferences(pk: int) -> Preferences | None:
    preferences = LearnedScheme.objects.values_list("preferences", flat=True).get(pk=pk)
    return Preferences(**preferences) if preferences else None


def shared_schemes() -> dict[str, Scheme]:
    """Those that can rank any dataset."""
    finished = LearnedScheme.visible().filter(job__status=Job.Status.FINISHED).order_by("pk")
    learned = (learned_scheme(one.naming, partial(_stored_preferences, one.pk)) for one in finished)
    return dict(SCHEMES) | {scheme.name: scheme for scheme in learned}


def schemes_of(dataset: Dataset) -> dict[str, Scheme]:
    return shared_schemes() | {
        upload.name: outside_scheme(upload.name, partial(_stored_scores, upload))
        for upload in dataset.outside_scores.all()
    }


def chosen_schemes(dataset: Dataset, names: Iterable[str]) -> list[Scheme]:
    return schemes_named(names, schemes_of(dataset))


def add_outside_scores(
    dataset: Dataset, *, name: str, file_name: str, content: bytes, options: ReadOptions = AUTOMATIC
) -> OutsideScores:
    check_scheme_name(name)
    scores = read_scores(content, options)
    keys = Review.objects.filter(source__dataset=dataset).values_list("key", flat=True)
    given = [scores[key] for key in keys.iterator() if key in scores]
    matched = len(given)
    if not matched:
        raise InputError(
            f"No review_id in the file is in this dataset, whose ids look like {keys[0]}."
        )
    if min(given) == max(given) and dataset.review_count > 1:
        alike = ", all alike" if matched > 1 else ""
        raise InputError(
            f"The file scores {matched:,} of this dataset's {dataset.review_count:,} reviews"
            f"{alike}, so it would rank nothing. The dataset's ids look like {keys[0]}."
        )
    file = store_file(dataset, file_name, content, options)
    try:
        with transaction.atomic():
            return dataset.outside_scores.create(
                name=name, file=file, matched_count=matched, unmatched_count=len(scores) - matched
            )
    except IntegrityError:
        delete_files(StoredFile.objects.filter(pk=file.pk))
        raise InputError(f"The name '{name}' is taken. Choose another.") from None


def usual_schemes(names: Iterable[str], left_out: Sequence[str] = ON_REQUEST) -> list[str]:
    """The default choice. A learned scheme follows one group's votes, so it must be asked for."""
    return [name for name in names if name not in left_out and not learned_name(name)]
