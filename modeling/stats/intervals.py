"""Intervals that allow for votes that share a pair or an annotator.

The variance is clustered both ways (Cameron, Gelbach and Miller, 2011). Few clusters are met by
a leverage correction and by Student's t with Satterthwaite's degrees of freedom.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import isnan
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import brentq
from scipy.special import stdtrit

from modeling.common.arrays import Floats, Ints, rows_of
from modeling.common.settings import ALPHA
from modeling.stats.votes import Design, Mask, Votes

# Where the votes decide when a match-up ends, a 95% interval must hold at any such moment. Robbins'
# normal mixture does that with at most 3.3 standard errors, over a sixtyfold range of sizes.
_ADAPTIVE_ALLOWANCE = 3.3 - 1.96
_NO_VARIANCE = 1e-18
_ROUNDING = 1e-11  # of the terms of a sum, below which it is zero
_MOST_GROWTH = 1e6

Interval = tuple[float, float]


class Spread(NamedTuple):
    """Variances of an estimate, with one entry for each group of votes."""

    variance: Floats  # allowing for shared pairs and shared annotators
    by_pair: Floats
    independent: Floats
    freedom: Floats  # degrees of freedom of `variance`
    pairs: Floats  # how many pairs of equal weight the votes are worth
    annotators: Floats  # likewise


def allowance_for(design: Design) -> float:
    """The standard errors that a table's 95% interval adds on each side."""
    return _ADAPTIVE_ALLOWANCE if design.adaptive else 0


def _sums_by(group: Ints, groups: int, values: Floats | Mask | None = None) -> Floats:
    """Without values, this counts."""
    if groups == 1:  # many times faster
        return np.array([len(group) if values is None else values.sum()], float)
    return np.bincount(group, values, groups).astype(float)


def spread_of(influence: Floats, votes: Votes, group: Ints, groups: int) -> Spread:
    """`influence` is each vote's part in the error of its group's estimate."""
    sizes = _sums_by(group, groups)
    by_pair, pairs = _clustered(influence, group, votes.pair, sizes)
    by_annotator, annotators = _clustered(influence, group, votes.annotator, sizes)
    independent = _sums_by(group, groups, influence**2) * sizes / np.maximum(sizes - 1, 1)
    return _joint(by_pair, pairs, by_annotator, annotators, independent)


def overall_spread(terms: sparse.csr_array, weights: Floats, votes: Votes) -> Spread:
    """Of many estimates from all the votes, whose influences are the columns of `terms @ weights`.

    That product is never made, so a hundred estimates take about as long as one.
    """
    count, vote = len(votes.pair), rows_of(terms.indptr)

    def variance(products: Floats) -> Floats:
        found = (products @ weights * weights).sum(axis=0)
        size = (abs(products) @ abs(weights) * abs(weights)).sum(axis=0)
        return np.where(found > _ROUNDING * size, found, 0)

    def clustered(cluster: Ints) -> tuple[Floats, Floats]:
        weight = np.bincount(cluster) / count
        scale = np.divide(1, 1 - weight, out=np.zeros(len(weight)), where=weight < 1)
        shape = len(weight), terms.shape[1]
        cells = sparse.coo_array((terms.data, (cluster[vote], terms.indices)), shape)
        if _fits_a_table(shape, count):
            sums = cells.toarray()
            products = sums.T * scale @ sums
        else:
            sums = cells.tocsr()
            products = (sums.T @ (sparse.diags_array(scale) @ sums)).toarray()
        return variance(products), np.full(weights.shape[1], 1 / (weight**2).sum())

    independent = variance((terms.T @ terms).toarray() * (count / max(count - 1, 1)))
    return _joint(*clustered(votes.pair), *clustered(votes.annotator), independent)


def _fits_a_table(shape: tuple[int, int], votes: int) -> bool:
    """Whether summing into every cell is quicker than finding the cells that have votes."""
    return shape[0] * shape[1] <= 4 * votes


def _joint(
    by_pair: Floats, pairs: Floats, by_annotator: Floats, annotators: Floats, independent: Floats
) -> Spread:
    """From the variance clustered each way, and the effective number of those clusters."""
    # Sharing never adds information, so a part that comes out negative is noise.
    of_pairs = np.maximum(by_pair, independent)
    of_annotators = np.maximum(by_annotator - independent, 0)
    variance = of_pairs + of_annotators
    noise = of_pairs**2 / np.maximum(pairs - 1, 1)
    noise += (of_annotators > _NO_VARIANCE) * by_annotator**2 / np.maximum(annotators - 1, 1)
    freedom = np.divide(variance**2, noise, out=pairs - 1, where=variance > _NO_VARIANCE)
    freedom = np.maximum(np.minimum(freedom, pairs - 1), 1)
    return Spread(variance, by_pair, independent, freedom, pairs, annotators)


def _clustered(
    influence: Floats, group: Ints, cluster: Ints, sizes: Floats
) -> tuple[Floats, Floats]:
    """Each group's variance clustered one way, and its effective number of clusters."""
    owner, sums, votes = _cells(influence, group, cluster, len(sizes))
    weight = votes / np.maximum(sizes, 1)[owner]
    squares = np.divide(sums**2, 1 - weight, out=np.zeros(len(owner)), where=weight < 1)
    concentration = _sums_by(owner, len(sizes), weight**2)
    return _sums_by(owner, len(sizes), squares), 1 / np.where(sizes > 0, concentration, 1)


def _cells(
    influence: Floats, group: Ints, cluster: Ints, groups: int
) -> tuple[Ints, Floats, Floats]:
    """The group, the summed influence and the votes of each cluster's part in each group."""
    owner = np.zeros(cluster.max(initial=0) + 1, np.int64)
    if groups > 1:
        owner[cluster] = group
    if groups == 1 or (owner[cluster] == group).all():
        return owner, _sums_by(cluster, len(owner), influence), _sums_by(cluster, len(owner))
    # One pass sums both, as the real and the imaginary part.
    cells = sparse.coo_array((influence + 1j, (group, cluster)), shape=(groups, len(owner)))
    if _fits_a_table(cells.shape, len(group)):
        sums = cells.toarray().ravel()
        return np.arange(groups).repeat(len(owner)), sums.real, sums.imag
    cells = cells.tocsr()
    return rows_of(cells.indptr), cells.data.real, cells.data.imag


def quantile(freedom: Floats, tail: float) -> Floats:
    """Student's t. Freedom is rounded, so that thousands of groups share a few slow look-ups."""
    distinct, place = np.unique(np.round(np.log(freedom), 2), return_inverse=True)
    values: Floats = -stdtrit(np.exp(distinct), tail)[place]
    return values


def growth_to_zero(excess: Callable[[float], float]) -> float:
    """The least factor, from 1 on, at which a rising `excess` is no longer negative."""
    if excess(1) >= 0:
        return 1
    if excess(_MOST_GROWTH) <= 0:
        return np.inf
    return float(np.exp(brentq(lambda x: excess(np.exp(x)), 0, np.log(_MOST_GROWTH), xtol=1e-4)))


@dataclass(frozen=True)
class Rates:
    """How often something happened, in each group of votes. NaN where a group has none."""

    hits: Ints | Floats
    counts: Ints
    share: Floats
    spread: Spread

    def opposite(self) -> "Rates":
        misses = self.counts - self.hits
        return Rates(misses, self.counts, _share(misses, self.counts), self.spread)

    @property
    def effective_votes(self) -> Floats:
        """How many independent votes would give this variance."""
        # Unanimous votes show no variance. Assume the worst: each pair is worth a single vote.
        return np.divide(
            self.share * (1 - self.share),
            self.spread.variance,
            out=self.spread.pairs.copy(),
            where=(self.spread.variance > _NO_VARIANCE) & (self.spread.pairs > 1),
        )

    def growth_needed(self, tail: float) -> float:
        """How many times as many such votes would put the first group's interval above one half."""
        lead, size, freedom = self.share[0] - 0.5, self.effective_votes[0], self.spread.freedom[0]

        def excess(growth: float) -> float:
            t = -stdtrit(max(freedom * growth, 1), tail)
            seen = _share_seen(self.spread.pairs * growth, tail)[0]
            return float(min(2 * lead * np.sqrt(size * growth) - t, self.share[0] * seen - 0.5))

        return growth_to_zero(excess)

    def intervals(self, tail: float = ALPHA / 2, allowance: float = 0) -> list[Interval | None]:
        """Wilson's interval at the effective number of votes, missing by `tail` on each side."""
        t = quantile(np.maximum(self.spread.freedom, 1), tail) + allowance
        worth = self.effective_votes / t**2
        centre = (self.share * worth + 0.5) / (worth + 1)
        reach = np.sqrt(self.share * (1 - self.share) * worth + 0.25) / (worth + 1)
        seen = _share_seen(self.spread.pairs, tail)
        low = np.clip(centre - reach, 0, self.share * seen).tolist()
        high = np.clip(centre + reach, 1 - (1 - self.share) * seen, 1).tolist()
        ends = zip(low, high, strict=True)
        return [end if n else None for end, n in zip(ends, self.counts.tolist(), strict=True)]


def _share_seen(pairs: Floats, tail: float) -> Floats:
    """The least share of all pairs that are like those seen. The rest could go either way.

    This is Wilson's bound for unanimous pairs. Without it, many votes on a few pairs that happen
    to be alike would pass for many independent votes.
    """
    return pairs / (pairs + quantile(np.maximum(pairs - 1, 1), tail) ** 2)


def defined(value: float) -> float | None:
    return None if isnan(value) else float(value)


def _share(hits: Ints | Floats, counts: Ints) -> Floats:
    return np.divide(hits, counts, out=np.full(len(hits), np.nan), where=counts > 0)


def rates(hit: Mask | Floats, votes: Votes, group: Ints | None = None, groups: int = 1) -> Rates:
    """A hit may be partial."""
    group = np.zeros(len(hit), np.int64) if group is None else group
    counts, hits = _sums_by(group, groups).astype(np.int64), _sums_by(group, groups, hit)
    share = _share(hits, counts)
    influence = (hit - share[group]) / counts[group]
    return Rates(hits, counts, share, spread_of(influence, votes, group, groups))


def pooled_rates(votes: Votes) -> Rates:
    """How often each scheme was chosen, in votes that are all decided."""
    count, schemes = len(votes.pair), len(votes.schemes)
    hits, counts = np.bincount(votes.choice, minlength=schemes), np.full(schemes, count)
    share = _share(hits, counts)
    if not count:
        return Rates(hits, counts, share, Spread(*np.ones((len(Spread._fields), schemes))))
    chosen = sparse.csr_array(
        (np.ones(count), votes.choice, np.arange(count + 1)), (count, schemes)
    )
    return Rates(
        hits, counts, share, overall_spread(chosen, (np.eye(schemes) - share) / count, votes)
    )
