"""Handled marks, and owners' answers to whether a review was news."""

import csv
import io
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from typing import Any

from django.db import transaction
from django.db.models import Case, QuerySet, When
from django.utils import timezone

from annotation.models import Dataset, HandledMark, Import, OwnerAnswer, Review, Venue
from annotation.models.owners.follow_up import MOST_NOTE_CHARACTERS
from annotation.services.operations.bulk import MOST_KEYS, rest_after
from modeling.changes.aspects import ASPECT_LABELS
from modeling.common.batches import batched
from modeling.common.errors import InputError
from modeling.reader.answers import INCIDENT_LABELS

SUBJECTS = {"incident": INCIDENT_LABELS, "aspect": ASPECT_LABELS}  # of the kinds that have any
_KEY = "review_key"
_SAID: tuple[Any, ...] = HandledMark, OwnerAnswer


@dataclass(frozen=True)
class Handling:
    """How far a finding has been dealt with."""

    mark: HandledMark | None  # the latest on any of its reviews
    open_count: int  # of its reviews that no mark covers

    @property
    def handled(self) -> bool:
        return bool(self.mark) and not self.open_count


class HandledMarks:
    """Those on some reviews of a dataset, read at once for a page of findings."""

    def __init__(self, dataset_id: int, review_keys: Iterable[str]) -> None:
        marks = HandledMark.objects.filter(dataset=dataset_id)
        self._marks = {
            (mark.subject, mark.review_key): mark
            for some in batched(set(review_keys), MOST_KEYS)
            for mark in marks.filter(review_key__in=some)
        }

    def of(self, kind: str, subject: str, review_keys: Collection[str]) -> Handling:
        subject = HandledMark.subject_of(kind, subject)
        marks = [mark for key in review_keys if (mark := self._marks.get((subject, key)))]
        latest = max(marks, key=lambda mark: mark.marked_at, default=None)
        return Handling(latest, len(review_keys) - sum(not mark.ended_by_id for mark in marks))


def keys_at(venue: Venue, lookup: str, values: Iterable[object]) -> set[str]:
    """Of those of the reviews that are the venue's own, in any version."""
    venues, taken_in = [], [venue.pk]
    while taken_in:
        venues += taken_in
        merged = venue.dataset.venues.filter(merged_into__in=taken_in)
        taken_in = list(merged.values_list("pk", flat=True))
    own = Review.everything.filter(venue__in=venues, source__published=True)
    return {
        key
        for some in batched(values, MOST_KEYS)
        for key in own.filter(**{f"{lookup}__in": some}).values_list("key", flat=True)
    }


def mark_handled(
    dataset: Dataset, subject: str, review_keys: Iterable[str], *, note: str = "", account: str = ""
) -> None:
    """Reviews that were marked before keep their mark, unless all were: that changes the note."""
    keys = set(review_keys)
    marks = chain.from_iterable(_marks(dataset, subject, keys))
    marked = {mark.review_key for mark in marks if not mark.ended_by_id}
    keys = keys - marked or (keys if note.strip() else set())
    save_marks(dataset, [(subject, key) for key in keys], note=note, account=account)


def save_marks(
    dataset: Dataset, marks: Iterable[tuple[str, str]], *, note: str, account: str
) -> None:
    """Each is a subject and a review's key. They make one of the dataset's `markings`."""
    note = " ".join(note.replace("\0", "").split())
    if len(note) > MOST_NOTE_CHARACTERS:
        raise InputError(f"A note can have up to {MOST_NOTE_CHARACTERS} characters.")
    given = {"note": note, "account": account, "marked_at": timezone.now(), "ended_by": None}
    for some in batched(marks, MOST_KEYS):
        rows = [
            HandledMark(dataset=dataset, subject=subject, review_key=key, **given)
            for subject, key in some
        ]
        with rest_after():
            HandledMark.objects.bulk_create(
                rows,
                update_conflicts=True,
                unique_fields=["dataset", _KEY, "subject"],
                update_fields=list(given),
            )


@transaction.atomic
def reopen(dataset: Dataset, subject: str, review_keys: Iterable[str]) -> None:
    for marks in _marks(dataset, subject, review_keys):
        marks.delete()


def _marks(dataset: Dataset, subject: str, keys: Iterable[str]) -> Iterator[QuerySet[HandledMark]]:
    marks = HandledMark.objects.filter(dataset=dataset, subject=subject)
    return (marks.filter(review_key__in=some) for some in batched(keys, MOST_KEYS))


def markings(dataset: Dataset) -> list[datetime]:
    """When each finding was marked, newest first. That tells apart the marks of one from others."""
    marks = HandledMark.standing().filter(dataset=dataset).order_by("-marked_at")
    return list(marks.values_list("marked_at", flat=True).distinct())


def marked_reviews(
    dataset: Dataset, moments: Collection[datetime]
) -> list[tuple[HandledMark, Review, int]]:
    """For each of these `markings`: its first mark, that one's review, and how many it covers."""
    marks = HandledMark.standing().filter(dataset=dataset, marked_at__in=moments)
    reviews = Review.objects.filter(source__dataset=dataset, key__in=marks.values(_KEY))
    current = dict(reviews.values_list("key", "pk")) if moments else {}
    covered = defaultdict(list)
    for pk, key, moment in marks.order_by("-marked_at", "pk").values_list("pk", _KEY, "marked_at"):
        if key in current:
            covered[moment].append((pk, current[key]))
    first = dict(own[0] for own in covered.values())
    by_pk = Review.everything.select_related("venue").in_bulk(first.values())
    return [
        (mark, by_pk[first[mark.pk]], len(covered[mark.marked_at]))
        for mark in marks.filter(pk__in=first).order_by("-marked_at")
    ]


def undo_marking(dataset: Dataset, moment: datetime) -> None:
    HandledMark.objects.filter(dataset=dataset, marked_at=moment).delete()


def answers_to(dataset_id: int, review_keys: Iterable[str]) -> dict[str, str]:
    answers = OwnerAnswer.objects.filter(dataset=dataset_id)
    return {
        key: answer
        for some in batched(set(review_keys), MOST_KEYS)
        for key, answer in answers.filter(review_key__in=some).values_list(_KEY, "answer")
    }


def set_answer(venue: Venue, review_key: str, answer: str) -> OwnerAnswer | None:
    """A blank answer takes the earlier one back."""
    which: dict[str, Any] = {"dataset_id": venue.dataset_id, _KEY: review_key}
    if not answer:
        OwnerAnswer.objects.filter(**which).delete()
        return None
    given = {"venue": venue, "answer": answer, "answered_at": timezone.now()}
    return OwnerAnswer.objects.update_or_create(**which, defaults=given)[0]


def graded_answers() -> QuerySet[OwnerAnswer]:
    """Each with its `grade`: 1 for news, and 0 for what the owner knew."""
    grade = Case(When(answer=OwnerAnswer.Answer.NEWS, then=1), default=0)
    return OwnerAnswer.objects.filter(dataset__published=True).annotate(grade=grade)


def answers_as_grades(dataset: Dataset) -> tuple[str, bytes]:
    """A grades file's name and content."""
    rows = list(graded_answers().filter(dataset=dataset).values_list(_KEY, "grade"))
    if not any(grade for _, grade in rows):
        raise InputError("No owner has answered “News to me” yet, so there is nothing to find.")
    content = io.StringIO()
    csv.writer(content).writerows([("review_id", "grade"), *rows])  # with the ids unescaped
    name = "answers-on-invented-reviews.csv" if dataset.invented else "owners-answers.csv"
    return name, content.getvalue().encode()


def carry_over(dataset: Dataset, kept_for: Mapping[int, int]) -> None:
    """A merge keeps one of two like reviews. It gets what was said of the other."""
    if not any(model.objects.filter(dataset=dataset).exists() for model in _SAID):
        return
    for some in batched(kept_for, MOST_KEYS // 2):
        both = Review.everything.filter(pk__in=[*some, *map(kept_for.__getitem__, some)])
        key_of = dict(both.values_list("pk", "key"))
        keys = {key_of[dropped]: key_of[kept_for[dropped]] for dropped in some}
        for model in _SAID:
            copies = list(model.objects.filter(dataset=dataset, review_key__in=keys))
            for copy in copies:
                copy.pk, copy.review_key = None, keys[copy.review_key]
            model.objects.bulk_create(copies, ignore_conflicts=True)


def said_of_new_reviews(source: Import) -> list[QuerySet[Any]]:
    """What goes if the import is undone, since a later file may use the same keys for others."""
    brought = Review.everything.filter(source=source if source.file_id else 0, earlier=None)
    said = (model.objects.filter(dataset=source.dataset_id) for model in _SAID)
    return [rows.filter(review_key__in=brought.values("key")) for rows in said if rows.exists()]
