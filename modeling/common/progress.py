"""How slow work reports on itself."""

from collections.abc import Callable

# Told what is being done and the share of it that is done. It may raise to stop the work.
Progress = Callable[[str, float], None]


def ignore_progress(message: str, share: float) -> None:
    pass


def progress_within(rows: slice, total: int, on_progress: Progress) -> Progress:
    """For work on these of `total` rows: its own share becomes a share of the whole."""
    start, stop, _ = rows.indices(total)
    return lambda message, share: on_progress(message, (start + share * (stop - start)) / total)
