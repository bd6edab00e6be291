"""Small pieces of English for messages."""

NO_FIGURE = "–"


def counted(number: int, noun: str) -> str:
    """'1 pair', '1,200 pairs'."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def percent(share: float | None) -> str:
    return NO_FIGURE if share is None else f"{share:.1%}"


def decimal(value: float | None, places: int = 3) -> str:
    return NO_FIGURE if value is None else f"{value:.{places}f}"


def p_value(p: float | None) -> str:
    """A dash stands for no test, as of a scheme against itself."""
    return NO_FIGURE if p is None else "<0.001" if p < 0.001 else decimal(p)


def listed(names: list[str], most: int) -> str:
    """'a, b and 7 more'."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if names[most:] else "")
