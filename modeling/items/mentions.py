"""Where a venue's reviews speak of its items."""

from collections.abc import Iterator, Sequence

import numpy as np

from modeling.items import lexicon
from modeling.items.aliases import LONGEST_ALIAS, Aliases
from modeling.items.names import word_key
from modeling.items.tokens import COMMA, Tokens


def mentions_in(
    tokens: Tokens, aliases: Aliases, subject: Sequence[int]
) -> Iterator[tuple[int, int, int, int]]:
    keys = [word_key(spelling) for spelling in tokens.spellings]
    wanted = np.array([key in aliases.words or key in lexicon.STAND_INS for key in keys], bool)
    spelling, gap = tokens.spelling.tolist(), tokens.gap.tolist()
    free = 0
    for first in np.flatnonzero(wanted[tokens.spelling]).tolist():
        if first < free:
            continue
        words: tuple[str, ...] = ()
        best = None
        for last in range(first, min(first + LONGEST_ALIAS, len(spelling))):
            key = keys[spelling[last]]
            if last > first and gap[last] >= COMMA:
                break
            if key in aliases.words:
                words += (key,)
                if alias := aliases.find(words):
                    best = alias, last
            elif key not in lexicon.JOINERS or not words:
                break
        review = int(tokens.text[first])
        if best:
            alias, last = best
            free = last + 1
            item = subject[review] if subject[review] in alias.candidates else alias.item
            if item is not None:
                yield review, item, tokens.start[first], tokens.end[last]
        elif (
            subject[review] >= 0
            and keys[spelling[first]] in lexicon.STAND_INS
            and gap[first] < COMMA
            and keys[spelling[first - 1]] == word_key("this")
        ):
            yield review, subject[review], tokens.start[first - 1], tokens.end[first]
