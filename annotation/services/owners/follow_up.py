"""Handled marks, and owners' answers to whether a review was news."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from annotation.models import HandledMark
from annotation.services.operations.bulk import MOST_KEYS
from modeling.common.batches import batched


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

    def of(self, kind: str, label: str, review_keys: Collection[str]) -> Handling:
        subject = HandledMark.subject_of(kind, label)
        marks = [mark for key in review_keys if (mark := self._marks.get((subject, key)))]
        latest = max(marks, key=lambda mark: mark.marked_at, default=None)
        return Handling(latest, len(review_keys) - len(marks))
