"""What the encoder's parts share."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

DIMENSIONS = 384

Vectors = NDArray[np.float32]
# Called with what is being done and the share done. It may raise to stop the work.
Progress = Callable[[str, float], None]


def ignore_progress(message: str, share: float) -> None:
    pass
