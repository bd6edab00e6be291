"""A study's practice pairs and attention checks. They fix each order, so only a draft's change."""

from collections.abc import Iterator
from contextlib import contextmanager

from annotation.models import Check, Study
from annotation.services.errors import ConflictError
from annotation.services.studies.voting.sql import study_locked
from modeling.common.errors import InputError

MOST_CHECKS = 100


@contextmanager
def _changing_checks(study: Study) -> Iterator[None]:
    with study_locked(study.pk, revising=False):
        draft = Study.objects.filter(pk=study.pk, status=Study.Status.DRAFT)
        if not draft.exists():
            raise ConflictError("Practice pairs and checks cannot change once a study has opened.")
        yield
        counts = {kind: study.checks.filter(kind=kind).count() for kind in Check.Kind}
        draft.update(**{f"{kind}_count": count for kind, count in counts.items()})


def add_check(study: Study, **details: str) -> Check:
    if details["expected"] == details["other"]:
        raise InputError("The two reviews are the same, so there is no right answer.")
    with _changing_checks(study):
        if study.checks.count() >= MOST_CHECKS:
            raise InputError(f"A study has at most {MOST_CHECKS} practice pairs and checks.")
        return study.checks.create(**details)


def remove_check(check: Check) -> None:
    with _changing_checks(check.study):
        check.delete()
