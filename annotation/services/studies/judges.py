"""Model judges: programs' verdicts on a study's pairs, kept apart from people's votes."""

from collections.abc import Iterator
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from annotation.models.studies import Judge, Study
from annotation.services.errors import ConflictError
from annotation.services.studies.voting.sql import study_locked
from modeling.common.errors import InputError
from modeling.common.settings import UNDECIDED
from modeling.files.options import AUTOMATIC, ReadOptions
from modeling.stats.judge_files import LONGEST_NAME, MOST_JUDGES, read_verdicts
from modeling.stats.vote_files import KnownPair
from modeling.stats.votes import NONE


class Upload(NamedTuple):
    judges: list[Judge]
    notes: list[str]  # on rows that were left out


def add_verdicts(
    study: Study,
    *,
    file_name: str,
    content: bytes,
    name: str = "",
    options: ReadOptions = AUTOMATIC,
) -> Upload:
    """A judge of the same name keeps its verdicts on the pairs that the file leaves out."""
    if not study.pair_count:
        raise ConflictError("The study has no pairs yet.")
    pairs = _known_pairs(study)
    file = read_verdicts(
        content,
        options,
        pairs=pairs,
        schemes=study.schemes,
        judge=name or PurePath(file_name).stem[:LONGEST_NAME] or "Judge",
        questions=len(study.questions),
        sides_known=True,
    )
    scheme_a, names = np.array([pair.a for pair in pairs]), [one.judge for one in file.questions[0]]
    with study_locked(study.pk, revising=True):
        known = {judge.name.casefold(): judge for judge in study.judges.all()}
        judges = [known.setdefault(one.casefold(), Judge(study=study, name=one)) for one in names]
        if len(known) > MOST_JUDGES:
            raise InputError(f"A study has at most {MOST_JUDGES} judges. Remove one first.")
        for judge, spelling in zip(judges, names, strict=True):
            letters = [judge.letters(n) for n in range(len(file.questions))]
            for marks, found in zip(letters, file.questions, strict=True):
                for one in (one for one in found if one.judge == spelling):
                    kinds = [one.choice == NONE, one.choice == scheme_a[one.pair]]
                    marks[one.pair] = np.select(kinds, [Judge.UNDECIDED, Judge.FOR_A], Judge.FOR_B)
            judge.verdicts = [marks.tobytes().decode() for marks in letters]
            judge.pair_count = int((letters[0] != Judge.NO_VERDICT).sum())
            judge.save()
    return Upload(list(dict.fromkeys(judges)), file.notes)


def remove_judge(judge: Judge) -> None:
    with study_locked(judge.study_id, revising=True):
        judge.delete()


def verdict_rows(judge: Judge) -> Iterator[tuple[object, ...]]:
    """Judge, pair, choice, the two schemes, group, a mark of being simulated, further choices."""
    study = judge.study
    answers = (judge.letters(question).tolist() for question in range(len(study.questions)))
    for pair, *letters in zip(_known_pairs(study), *answers, strict=True):
        a, b = study.schemes[pair.a], study.schemes[pair.b]
        words = {Judge.FOR_A: a, Judge.FOR_B: b, Judge.UNDECIDED: UNDECIDED}
        first, *more = (words.get(letter, "") for letter in letters)
        if first or any(more):
            yield judge.name, pair.number + 1, first, a, b, pair.groups[0], True, *more


def _known_pairs(study: Study) -> list[KnownPair]:
    """In the order of their numbers. A group goes by its key, or by the text of its prompt."""
    keys = dict(study.groups.values_list("pk", "key"))
    texts = {pk: text.strip() for pk, text in study.texts.values_list("pk", "text")}
    columns = "number", "group", "context", "scheme_a", "scheme_b", "text_a", "text_b"
    return [
        KnownPair(n - 1, str(n), (keys[group], texts.get(context, "")), a, b, (texts[x], texts[y]))
        for n, group, context, a, b, x, y in study.pairs.values_list(*columns)
    ]
