"""Studies of the user's own file of outputs."""

from bisect import bisect_right
from collections.abc import Sequence
from datetime import timedelta
from itertools import combinations
from typing import Any

import numpy as np
from django.db import transaction
from django.utils import timezone

from annotation.models.fields import new_seed
from annotation.models.operations.jobs import Job
from annotation.models.studies import Study
from annotation.services.operations.queues import Task
from annotation.services.studies.pairs import NewGroup, NewPair, NewText, publish_pairs, save_pairs
from annotation.services.studies.studies import draft_study, remove_study
from modeling.common.errors import InputError
from modeling.common.phrasing import listed, plural
from modeling.files.files import Content
from modeling.files.options import AUTOMATIC, ReadOptions
from modeling.files.outputs import Outputs, Prompt, read_outputs

# The request itself stores them, in a second or two.
MOST_FILE_PAIRS = 100_000
_LABEL_LENGTH = 80
_ABANDONED_AFTER = timedelta(hours=6)


def create_file_study(
    file_name: str,
    content: Content,
    *,
    options: ReadOptions = AUTOMATIC,
    schemes: Sequence[str] = (),
    pairs_per_matchup: int | None = None,
    **fields: Any,
) -> Study:
    """`schemes` are the systems to compare, by default all. `fields` are those of Study."""
    if fields.get("sampling") == Study.Sampling.EXTREME:
        raise InputError("A file has no rankings, so its sampling cannot be 'extreme'.")
    outputs = read_outputs(content, options, schemes)
    fields = _defaults(outputs, file_name, fields.get("noun") or "answer") | fields
    rng = np.random.default_rng(fields["seed"])
    pairs, notes = _choose_pairs(outputs, pairs_per_matchup, rng)
    with transaction.atomic():
        job = Job.objects.create(
            task=Task.CHOOSE_PAIRS,
            status=Job.Status.FINISHED,
            progress=1,
            message="Finished",
            ended_at=timezone.now(),
        )
        study = draft_study(job, outputs.systems, outputs.systems, published=False, **fields)
    try:
        save_pairs(study, pairs, rng)
        publish_pairs(study, pairs, "\n".join([*outputs.notes, *notes]))
        Study.objects.filter(pk=study.pk).update(published=True)
    except BaseException:
        remove_study(study)
        raise
    return Study.visible().get(pk=study.pk)


def _defaults(outputs: Outputs, file_name: str, noun: str) -> dict[str, Any]:
    shown = "a prompt and two" if any(prompt.text for prompt in outputs.prompts) else "two"
    return {
        "file_name": file_name[-255:],
        "seed": new_seed(),
        "sampling": Study.Sampling.RANDOM,
        "noun": noun,
        "group_noun": "prompt",
        "question": f"Which {noun} is better?",
        "instructions": (
            f"You see {shown} {plural(noun)}.\n"
            "Read both before you choose.\n"
            "If you cannot tell, choose Undecided."
        ),
    }


def _choose_pairs(
    outputs: Outputs, asked: int | None, rng: np.random.Generator
) -> tuple[list[NewPair], list[str]]:
    """By prompt. Where not all are taken, each match-up gets a random sample of one size."""
    possible = {matchup: len(rows) for matchup, rows in outputs.matchups()}
    counts = np.array(list(possible.values()))
    if not counts.size:
        raise InputError("No two systems have different texts for the same prompt.")
    sizes = range(1, min(asked or MOST_FILE_PAIRS, counts.max()) + 1)
    each = bisect_right(sizes, MOST_FILE_PAIRS, key=lambda size: np.minimum(counts, size).sum())
    chosen = sorted(
        (prompt, *matchup, a, b)
        for matchup, rows in outputs.matchups()
        for prompt, a, b in rng.permutation(rows)[:each].tolist()
    )
    groups = list(map(_group_of, outputs.prompts))
    texts = [NewText("", text) for text in outputs.texts]
    pairs = [
        NewPair(groups[prompt], one, other, texts[a], texts[b], outputs.prompts[prompt].text)
        for prompt, one, other, a, b in chosen
    ]
    notes = []
    if each < sizes[-1]:
        notes.append(
            f"Of {counts.sum():,} possible pairs, each two systems got at most {each:,}, to stay "
            f"under the limit of {MOST_FILE_PAIRS:,}."
        )
    names = outputs.systems
    if unmet := [two for two in combinations(range(len(names)), 2) if two not in possible]:
        missing = listed([f"{names[a]} against {names[b]}" for a, b in unmet], 3)
        notes.append(f"The file gives no pair for {missing}.")
    return pairs, notes


def _group_of(prompt: Prompt) -> NewGroup:
    start = " ".join(prompt.text.split())
    cut = start if len(start) <= _LABEL_LENGTH else f"{start[: _LABEL_LENGTH - 1]}…"
    return NewGroup(prompt.id, cut or f"Prompt {prompt.id}")


def remove_abandoned_studies() -> None:
    """What a request left hidden when it was killed, while storing a study or deleting one."""
    hidden = Study.objects.filter(published=False).exclude(file_name="")
    for study in hidden.filter(created_at__lt=timezone.now() - _ABANDONED_AFTER):
        remove_study(study)
