"""Taking over the pairs that a source hands a study."""

from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple, TypeVar

import numpy as np
from django.db import transaction
from django.db.models import QuerySet

from annotation.models.studies import Pair, PairGroup, Study, Text
from annotation.services.operations.bulk import Batch, delete_rows, insert_rows

MOST_PAIRS = 500_000


class NewGroup(NamedTuple):
    key: str
    label: str
    heading: str = ""
    category: str = ""


class NewText(NamedTuple):
    key: str
    text: str


class NewPair(NamedTuple):
    group: NewGroup
    scheme_a: int  # the lower of two indexes into the study's schemes
    scheme_b: int
    text_a: NewText
    text_b: NewText
    context: str = ""
    spearman: float | None = None
    rank_gap: float | None = None


_Row = TypeVar("_Row", bound=NewGroup | NewText)


def save_pairs(
    study: Study,
    pairs: Sequence[NewPair],
    rng: np.random.Generator,
    batch: Batch = transaction.atomic,
) -> None:
    """They stay hidden until `publish_pairs`."""
    delete_pairs(study)  # left by an attempt that was killed
    contexts = (NewText("", pair.context) for pair in pairs if pair.context)
    sides = (text for pair in pairs for text in (pair.text_a, pair.text_b))
    texts = _stored_once(study, Text, [*sides, *contexts], batch)
    groups = _stored_once(study, PairGroup, [pair.group for pair in pairs], batch)
    turns, firsts = _turns(pairs, rng), (rng.permutation(len(pairs)) % 2 == 0).tolist()
    columns = (
        *("study_id", "number", "turn", "a_first", "taken", "filled", "group_id", "context_id"),
        *("scheme_a", "scheme_b", "text_a_id", "text_b_id", "length_a", "length_b"),
        *("spearman", "rank_gap"),
    )
    rows = (
        (
            *(study.pk, place + 1, turns[place], firsts[place], 0, False, groups[pair.group]),
            texts[NewText("", pair.context)] if pair.context else None,
            *(pair.scheme_a, pair.scheme_b, texts[pair.text_a], texts[pair.text_b]),
            *(len(pair.text_a.text), len(pair.text_b.text), pair.spearman, pair.rank_gap),
        )
        for place, pair in enumerate(pairs)
    )
    insert_rows(Pair, columns, rows, batch=batch)


def publish_pairs(study: Study, pairs: Sequence[NewPair], shortfall: str) -> None:
    lengths = (len(pair.context) + len(pair.text_a.text) + len(pair.text_b.text) for pair in pairs)
    Study.objects.filter(pk=study.pk).update(
        pair_count=len(pairs), mean_length=fmean(lengths), shortfall=shortfall
    )


def _stored_once(
    study: Study, model: type[Text | PairGroup], rows: Iterable[_Row], batch: Batch
) -> dict[_Row, int]:
    """The id of each distinct row."""
    distinct = list(dict.fromkeys(rows))
    columns = "study_id", *distinct[0]._fields
    insert_rows(model, columns, ((study.pk, *row) for row in distinct), batch=batch)
    with batch():  # which fails if another attempt has taken over and added rows of its own
        ids = list(model.objects.filter(study=study).order_by("pk").values_list("pk", flat=True))
    return dict(zip(distinct, ids, strict=True))


def _turns(pairs: Sequence[NewPair], rng: np.random.Generator) -> list[int]:
    """A random order, in which every match-up has a turn before any has another."""
    order = np.argsort(rng.permutation(len(pairs)))
    seen: Counter[tuple[int, int]] = Counter()
    rounds = []
    for place in order.tolist():
        matchup = pairs[place].scheme_a, pairs[place].scheme_b
        rounds.append(seen[matchup])
        seen[matchup] += 1
    return list(np.argsort(order[np.argsort(rounds, kind="stable")]).tolist())


def delete_pairs(study: Study) -> None:
    for rows in (study.pairs.all(), study.texts.all(), study.groups.all()):
        delete_rows(rows)


def published_pairs(study: Study) -> QuerySet[Pair]:
    pairs = study.pairs.select_related("group", "context", "text_a", "text_b")
    return pairs if study.pair_count else pairs.none()
