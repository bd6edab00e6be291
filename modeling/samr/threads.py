"""Runs a kernel over ranges of rows on several threads.

The kernels release the GIL and every row writes only its own output, so the split cannot change
a result. Plain threads, unlike numba's parallel layers, survive forks and concurrent fits.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
from numba.core.config import NUMBA_NUM_THREADS  # type: ignore[attr-defined]

from modeling.common.arrays import Ints


class Threads(ThreadPoolExecutor):
    def __init__(self, count: int | None = None) -> None:
        self.count: int = count or NUMBA_NUM_THREADS
        super().__init__(max_workers=self.count)

    def start(self, work: Callable[[], float]) -> Callable[[], float]:
        """On another thread, if there may be one. What it returns waits for the result."""
        return self.submit(work).result if self.count > 1 else work

    def run(self, kernel: Callable[..., None], rows: int | Ints, *arguments: object) -> None:
        """Call kernel(first, last, *arguments). Offsets for `rows` even out unequal rows."""
        if isinstance(rows, int):
            edges = [rows * part // self.count for part in range(self.count + 1)]
        else:
            shares = np.arange(self.count) * int(rows[-1]) // self.count
            edges = [*np.searchsorted(rows, shares).tolist(), len(rows) - 1]
        own, *others = pairwise(edges)
        pending = [self.submit(kernel, first, last, *arguments) for first, last in others]
        kernel(*own, *arguments)
        for future in pending:
            future.result()
