"""Exact tests of whether the period could be a random draw from a venue's reviews."""

import numpy as np

from modeling.common.arrays import Floats, Ints


def tail_chances(population: int, drawn: int, marked: Ints) -> Floats:
    """Hypergeometric: [i, k] is the chance of drawing k or more of `marked[i]` reviews."""
    log_factorial = np.concatenate(([0], np.log(np.arange(1, population + 1)).cumsum()))

    def log_ways(n: Ints | int, k: Ints | int) -> Floats:
        possible = (np.asarray(k) >= 0) & (k <= n)
        ways = log_factorial[n] - log_factorial[k * possible] - log_factorial[(n - k) * possible]
        return np.where(possible, ways, -np.inf)

    hits, marked = np.arange(marked.max(initial=0) + 1), marked[:, None]
    chances = np.exp(
        log_ways(marked, hits)
        + log_ways(population - marked, drawn - hits)
        - log_ways(population, drawn)
    )
    return chances[:, ::-1].cumsum(axis=1)[:, ::-1].clip(max=1)


def fisher(hits: int, reviews: int, earlier_hits: int, earlier_reviews: int) -> float:
    """The chance of this many hits or more among the period's reviews."""
    marked = np.array([hits + earlier_hits])
    return float(tail_chances(reviews + earlier_reviews, reviews, marked)[0, hits])
