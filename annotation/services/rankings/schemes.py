"""The schemes that can rank a dataset: built in, learned from votes, or uploaded for it."""

from collections.abc import Iterable, Sequence
from functools import partial

from django.db import IntegrityError, transaction

from annotation.models import Dataset, Job, LearnedScheme, Menu, OutsideScores, Review, StoredFile
from annotation.services.operations.files import delete_files, read_stored, store_file
from modeling.common.errors import InputError
from modeling.files.items import read_item_scores
from modeling.files.numbers import read_scores
from modeling.files.options import AUTOMATIC, ColumnQuestion, ReadOptions
from modeling.files.table import read_table
from modeling.items.base import ItemScheme
from modeling.items.schemes import ITEM_SCHEMES
from modeling.items.schemes.outside import item_key, outside_item_scheme
from modeling.schemes import ON_REQUEST, SCHEMES, schemes_named
from modeling.schemes.base import Scheme
from modeling.schemes.learned import learned_scheme
from modeling.schemes.learned.names import learned_name
from modeling.schemes.learned.preferences import Preferences
from modeling.schemes.outside import check_scheme_name, outside_scheme

Kind = OutsideScores.Kind


def _stored_scores(upload: OutsideScores) -> dict[str, float]:
    return read_scores(read_stored(upload.file), upload.file.read_options)


def _stored_item_scores(upload: OutsideScores) -> dict[str, dict[str, float]]:
    venues = upload.dataset.venue_pks()
    return read_item_scores(read_stored(upload.file), venues, upload.file.read_options)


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
        for upload in dataset.outside_scores.filter(kind=Kind.REVIEWS)
    }


def item_schemes_of(dataset: Dataset) -> dict[str, ItemScheme]:
    return dict(ITEM_SCHEMES) | {
        upload.name: outside_item_scheme(upload.name, partial(_stored_item_scores, upload))
        for upload in dataset.outside_scores.filter(kind=Kind.ITEMS)
    }


def chosen_schemes(dataset: Dataset, names: Iterable[str]) -> list[Scheme]:
    return schemes_named(names, schemes_of(dataset))


def add_outside_scores(
    dataset: Dataset,
    *,
    name: str,
    file_name: str,
    content: bytes,
    options: ReadOptions = AUTOMATIC,
    kind: str = "",
) -> OutsideScores:
    """Unless `kind` says, they are of items where the file has an `item` and no `review_id`."""
    check_scheme_name(name)
    kind = kind or _kind_of(content, options)
    if kind == Kind.ITEMS and name in ITEM_SCHEMES:
        raise InputError(f"The name '{name}' is taken. Choose another.")
    count = _count_items if kind == Kind.ITEMS else _count_reviews
    matched, unmatched = count(dataset, content, options)
    file = store_file(dataset, file_name, content, options)
    try:
        with transaction.atomic():
            return dataset.outside_scores.create(
                name=name, kind=kind, file=file, matched_count=matched, unmatched_count=unmatched
            )
    except IntegrityError:
        delete_files(StoredFile.objects.filter(pk=file.pk))
        raise InputError(f"The name '{name}' is taken. Choose another.") from None


def _kind_of(content: bytes, options: ReadOptions) -> Kind:
    if options.columns.keys() & {"item", "venue_id"}:
        return Kind.ITEMS
    try:
        found = read_table(
            content, required=["score"], optional=["review_id", "item"], options=options
        )
    except ColumnQuestion:
        return Kind.REVIEWS  # whose reader says what is missing
    return Kind.ITEMS if found.columns.keys() == {"score", "item"} else Kind.REVIEWS


def _count_reviews(dataset: Dataset, content: bytes, options: ReadOptions) -> tuple[int, int]:
    """Those in the file that the dataset has, and those that it lacks."""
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
    return matched, len(scores) - matched


def _count_items(dataset: Dataset, content: bytes, options: ReadOptions) -> tuple[int, int]:
    scores = read_item_scores(content, dataset.venue_pks(), options)
    of_reviews = Review.objects.filter(source__dataset=dataset).exclude(item="").order_by()
    names = {*of_reviews.values_list("venue__key", "item").distinct()}
    menus = Menu.objects.filter(venue__dataset=dataset).values_list("venue__key", "lines")
    names |= {(venue, line) for venue, lines in menus for line in lines}
    if not names:
        raise InputError("This dataset has no items yet. Give it a menu, or rank its items, first.")
    known = {(venue, item_key(name)) for venue, name in names}
    rows = [(venue, item, score) for venue, own in scores.items() for item, score in own.items()]
    given = [score for venue, item, score in rows if (venue, item_key(item)) in known]
    if len(set(given)) < 2:
        alike = ", all alike" if len(given) > 1 else ""
        raise InputError(
            f"The file scores {len(given):,} of this dataset's items{alike}, so it would rank "
            f"nothing. The dataset's look like '{min(names)[1]}', of the venue {min(names)[0]}."
        )
    return len(given), len(rows) - len(given)


def usual_schemes(names: Iterable[str], left_out: Sequence[str] = ON_REQUEST) -> list[str]:
    """The default choice. A learned scheme follows one group's votes, so it must be asked for."""
    return [name for name in names if name not in left_out and not learned_name(name)]
