"""A taste: how much of `surprise` to keep, and what to add for each trait."""

from dataclasses import dataclass

import numpy as np

from modeling.common.arrays import Floats


@dataclass(frozen=True)
class Taste:
    """Plain numbers, so that it is stored as JSON."""

    slope: float  # of the logarithm of the `surprise` score; always above 0
    weights: list[float]  # of each trait

    def appeal(self, base: Floats, traits: Floats) -> Floats:
        """The difference of two reviews' appeals is the log-odds of a vote for the first."""
        # Unlike BLAS, einsum sums every row in the same order.
        return self.slope * base + np.einsum("nd,d->n", traits, np.array(self.weights))
