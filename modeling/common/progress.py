"""How slow work reports on itself."""

from collections.abc import Callable

# Told what is being done and the share of it that is done. It may raise to stop the work.
Progress = Callable[[str, float], None]


def ignore_progress(message: str, share: float) -> None:
    pass
