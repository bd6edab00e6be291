"""Small pieces of English for messages, and its commonest words."""

NO_FIGURE = "–"

_ENGLISH = """
a about above after again against all almost along already also although am among an and another
any anyone anything are aren't around as at be because been before being below between both but by
can can't cannot could couldn't did didn't do does doesn't doing don't down during each either else
etc even ever every few for from further had hadn't has hasn't have haven't having he he'd he'll her
here hers herself him himself his how however i i'd i'll i'm i've if in into is isn't it it'll its
itself just let may me might more most much must my myself neither no nor not now of off on once one
only onto or other others our ours ourselves out over own per quite rather same shall she she'd
she'll should shouldn't since so some someone something still such than that the their theirs them
themselves then there these they they'd they'll they're they've this those though through to too
under unless until up upon us very via was wasn't we we'd we'll we're we've were weren't what
whatever when where whether which while who whom whose why will with within without won't would
wouldn't yet you you'd you'll you're you've your yours yourself yourselves
"""
ENGLISH_STOP_WORDS = frozenset(_ENGLISH.split())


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
