"""Short noun phrases, found as the runs of words between those that are in no item's name."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from modeling.items import lexicon
from modeling.items.names import Words, keys_of, word_key
from modeling.items.tokens import AMPERSAND, SPACE, STOP, Tokens, token_batches

_MOST_WORDS = 4
_CHOOSING = frozenset(
    keys_of("order ordered ordering had got get try tried recommend visit visited")
)
_ARTICLES = frozenset(keys_of("the their"))
_AND = ("and", "n")
_TALK = """
absolutely actually add added always amazing amount ask asked ate atmosphere ambiance ambience
available average avoid awesome awful back bad beautiful best better bill bit bite bland bomb bought
bring brought buy called came chance cheap check come comes complimentary cool cost couple customer
decent decor definitely delicious delish die different disappointing dish dont drink eat eaten
eating enjoy enjoyed enough entire especially excellent expensive experience fabulous fantastic far
fav fave favorite favourite feel feeling felt find fine first flavor flavorful flavour food found
four free friend friendly gave give go going gone good great guy happy heavenly highly horrible hour
huge idea im including incredible instead interesting ive juicy killer kind know last least left
less like liked line list location look looked looking lot love loved lovely make makes making
manager many maybe mediocre menu minute miss need never next nice night offer often oh ok okay omg
opportunity option outstanding overall overpriced owner part people perfect perfectly person
phenomenal place please pleasure plus portion pretty price probably problem quality quick really
reservation rest review right said say second see seem seemed selection serve served server service
serving several share shared size sized skip soggy solid spot staff star start started stuff superb
sure table take taste tasted tasty terrible thank thing think thought time tiny today tonight took
totally trying two type u usual usually variety version w wait waiter waitress want wanted way well
went wonderful worst worth wow yes yum yummy
"""
_NEVER_IN_A_NAME = lexicon.FUNCTION_WORDS | _CHOOSING | frozenset(keys_of(_TALK)) | {"n"}
# "Fried" tells one dish from another, but these do not.
_FILLERS = frozenset(
    keys_of("authentic big classic extra famous fresh giant half homemade large little real")
    + keys_of("medium mini regular side signature small whole")
)


class Phrase(NamedTuple):
    words: Words
    text: int
    start: int
    end: int
    chosen: bool  # it follows "ordered the", "try their" or the like
    capitalised: bool  # and not just because it starts a sentence


def phrases_in(texts: Sequence[str]) -> Iterator[Phrase]:
    for tokens in token_batches(texts):
        distinct = [word_key(spelling) for spelling in tokens.spellings]
        usable = np.array([_may_be_in_a_name(key) for key in distinct], bool)[tokens.spelling]
        keys = [distinct[spelling] for spelling in tokens.spelling.tolist()]
        continues = np.append(usable[:-1] & usable[1:] & (tokens.gap[1:] == SPACE), False)
        firsts = np.flatnonzero(usable & ~np.roll(continues, 1)).tolist()
        lasts = np.flatnonzero(usable & ~continues).tolist()
        yield from _phrases(tokens, keys, list(zip(firsts, lasts, strict=True)))


def _may_be_in_a_name(key: str) -> bool:
    return key not in _NEVER_IN_A_NAME and key.isalpha() and (len(key) > 1 or not key.isascii())


def _phrases(tokens: Tokens, keys: list[str], runs: list[tuple[int, int]]) -> Iterator[Phrase]:
    gap, text, start, end = tokens.gap.data, tokens.text.data, tokens.start.data, tokens.end.data
    spelling = tokens.spelling.data
    paired_until = -1
    for first, last in runs:
        if first <= paired_until:
            continue
        chosen = (
            first >= 2
            and gap[first] == gap[first - 1] == SPACE
            and keys[first - 1] in _ARTICLES
            and keys[first - 2] in _CHOOSING
        )
        while first < last and keys[first] in _FILLERS:
            first += 1
        words = tuple(keys[first : last + 1])
        if (partner := _partner(keys, gap, last)) is not None:
            words += (keys[partner],)
            last = paired_until = partner
        if len(words) <= _MOST_WORDS:
            capitalised = gap[last] != STOP and tokens.spellings[spelling[last]][0].isupper()
            yield Phrase(words, text[first], start[first], end[last], chosen, capitalised)


def _partner(keys: list[str], gap: memoryview, last: int) -> int | None:
    """The place of "cheese" in "mac and cheese". Most pairs of foods are two dishes."""
    if last + 1 < len(keys) and gap[last + 1] == AMPERSAND:
        place = last + 1
    elif (
        last + 2 < len(keys) and keys[last + 1] in _AND and gap[last + 2] == gap[last + 1] == SPACE
    ):
        place = last + 2
    else:
        return None
    return place if (keys[last], keys[place]) in lexicon.PAIRS else None
