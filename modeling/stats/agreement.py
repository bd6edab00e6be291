"""Bangdiwala's B between annotators (the paper's eq. 17 and Table 8)."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from modeling.arrays import Floats, Ints
from modeling.stats.votes import UNDECIDED, Vote


def agreement_tables(
    votes: Sequence[Vote], annotators: Sequence[str], schemes: Sequence[str]
) -> Ints:
    """tables[a, b, i, j]: on how many pairs annotator a chose scheme i and annotator b scheme j."""
    people = {name: number for number, name in enumerate(annotators)}
    options = {name: number for number, name in enumerate(schemes)}
    decided = [vote for vote in votes if vote.choice != UNDECIDED and vote.annotator in people]
    pairs: dict[str, int] = {}
    rows = [people[vote.annotator] * len(options) + options[vote.choice] for vote in decided]
    columns = [pairs.setdefault(vote.pair, len(pairs)) for vote in decided]
    chose = sparse.csr_array(
        (np.ones(len(rows), np.int64), (rows, columns)),
        shape=(len(people) * len(options), len(pairs)),
    )
    both: Ints = (chose @ chose.T).toarray()
    return both.reshape(len(people), len(options), len(people), len(options)).swapaxes(1, 2)


def bangdiwala_b(tables: Ints) -> Floats:
    """B of the square tables in the last two axes: Σ diagonal² / Σ row total · column total.

    NaN where no choice was made by both annotators, which leaves the denominator at zero.
    """
    agreed = (np.diagonal(tables, axis1=-2, axis2=-1) ** 2).sum(axis=-1)
    possible = (tables.sum(axis=-1) * tables.sum(axis=-2)).sum(axis=-1)
    return np.divide(agreed, possible, out=np.full(np.shape(agreed), np.nan), where=possible > 0)
