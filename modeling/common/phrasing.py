"""Small pieces of English for messages."""

NO_FIGURE = "–"


def plural(noun: str) -> str:
    """Of a regular noun: 'pairs', 'dishes', 'summaries'."""
    if noun.endswith(("s", "x", "ch", "sh")):
        return f"{noun}es"
    return f"{noun[:-1]}ies" if noun.endswith("y") and noun[-2:-1] not in "aeiou" else f"{noun}s"


def counted(number: int, noun: str) -> str:
    """'1 pair', '1,200 pairs'."""
    return f"{number:,} {noun if number == 1 else plural(noun)}"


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
