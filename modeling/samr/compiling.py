"""The decorator of the solver's kernels: numba's, with a cache that loads quickly."""

from collections.abc import Callable
from typing import Any

from numba import njit
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

_compiled = njit(nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "nsz"})


class _QuickCache(FunctionCache):
    """numba's own first sets up its whole compiler and SciPy's BLAS, which takes half as long as
    a fit of the paper's size. Code that is compiled already needs only numba's runtime.
    """

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        return self._load_overload(signature, context)


def kernel(function: Callable[..., Any]) -> Any:
    compiled: Any = _compiled(function)
    compiled._cache = _QuickCache(function)
    return compiled
