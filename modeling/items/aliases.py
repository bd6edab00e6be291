"""Every wording that may stand for one of a venue's items, so that matching is a look-up."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import regex

from modeling.items import lexicon
from modeling.items.names import Words, display_name, keys_of
from modeling.items.spelling import Speller

LONGEST_ALIAS = 16
_MOST_WORDS_TO_COMBINE = 7
_MOST_WORDS_FOR_ONE = 4  # one ordinary word does not stand for a name that is longer
_SHORTEST_ALONE = 3
_DESCRIPTION_STARTS = regex.compile(r"[(\[:]| [-–—|] ")
_LISTS = regex.compile(r"[&+,(/]")
_OPTIONAL = lexicon.DESCRIPTIONS | lexicon.SERVINGS
_INESSENTIAL = _OPTIONAL | lexicon.FUNCTION_WORDS
_UNSPECIFIC = _INESSENTIAL | lexicon.CUISINES
_DISH_WORDS = lexicon.DISHES | lexicon.FORMS
_GENERIC = lexicon.STAPLES | lexicon.PLACES


# How surely a wording means an item. Plain numbers, since the inner loop is slow with an enum.
VAGUE = 0  # "chicken": counts only if the review has already said which
WEAK = 1  # "Boston" for Boston Pizza: counts only as in "the Boston was good"
CLEAR = 2  # "tikka masala"
WHOLE = 3


class Alias(NamedTuple):
    candidates: frozenset[int]  # the items that it could be
    item: int | None  # the one that it is, unless it is ambiguous
    strength: int  # VAGUE to WHOLE


class Name(NamedTuple):
    words: Words
    head: Words  # before any "with ..." or bracket
    noun: str  # what it is: "cake" in "crab cake with slaw"
    essential: frozenset[str]  # without the words that diners leave out
    gloss: frozenset[str]  # "lentils" in "Dal (lentils)"
    joined: bool  # it has "and", "with", a comma or the like


def name_words(line: str) -> Words:
    """Lines with the same words are the same item."""
    name = display_name(line)
    keys = keys_of(name)
    return tuple(key for key in keys if key not in lexicon.JOINERS) or tuple(keys) or (name,)


class Aliases:
    def __init__(self, items: Sequence[str], venue_words: frozenset[str]) -> None:
        self.names = [_parse(item, venue_words) for item in items]
        self.speller = Speller([name.words for name in self.names])
        self._venue_words = venue_words
        self._holders: dict[frozenset[str], set[int]] = defaultdict(set)
        self._found: dict[Words, Alias | None] = {}
        for item, name in enumerate(self.names):
            self._found[name.words] = Alias(frozenset([item]), item, WHOLE)
            for part in _parts(name.words):
                self._holders[frozenset(part)].add(item)

    def find(self, words: Words) -> Alias | None:
        if words not in self._found:
            part = frozenset(words)
            if part not in self._holders or len(part) < len(words):
                return None
            if words[0] in lexicon.FUNCTION_WORDS or words[-1] in lexicon.FUNCTION_WORDS:
                return None
            self._found[words] = self._resolve(part)
        return self._found[words]

    def _resolve(self, part: frozenset[str]) -> Alias | None:
        names = {
            item: name
            for item in self._holders[part]
            if not part.isdisjoint((name := self.names[item]).head) or part == name.gloss
        }
        telling = {word for word in part - _UNSPECIFIC if not _is_label(word)}
        if not names or not (telling or any(name.essential <= part for name in names.values())):
            return None
        rivals = _without_versions(part, names)
        item = _likeliest(part, rivals)
        if item is None:
            return Alias(frozenset(names), None, VAGUE)
        strength = _strength(part, telling - self._venue_words, names[item])
        if len(part) == 1 and len(rivals) > 1 and not part <= _DISH_WORDS:
            strength = min(strength, VAGUE if part <= _GENERIC else WEAK)
        if strength == VAGUE and part <= self._venue_words:
            return None
        return Alias(frozenset(names), item, strength)


def _without_versions(part: frozenset[str], names: dict[int, Name]) -> dict[int, Name]:
    """A dish is not made ambiguous by its own gluten-free, child's or set-meal version."""
    versions = defaultdict(list)
    for item, name in names.items():
        versions[frozenset(name.words) - lexicon.VERSIONS].append(item)
    plain: dict[int, Name] = {}
    for items in versions.values():
        shortest = min((frozenset(names[item].words) for item in items), key=len)
        plain |= {item: names[item] for item in items if not shortest < set(names[item].words)}
    for_adults = {
        item: name for item, name in plain.items() if lexicon.FOR_CHILDREN.isdisjoint(name.words)
    }
    return for_adults or plain


def _likeliest(part: frozenset[str], names: dict[int, Name]) -> int | None:
    """The one item that these words fit better than any other."""
    if len(names) == 1:
        return next(iter(names))
    complete = [item for item, name in names.items() if name.essential <= part]
    same_noun = [item for item, name in names.items() if name.noun in part]
    best = complete or same_noun
    # "Burger" is all that matters of "Giant Burger", but the other burgers are burgers too.
    if len(best) != 1 or (len(part) == 1 and complete != same_noun):
        return None
    # "Doner" is no more the doner platter than the doner sandwich.
    if (set(names[best[0]].words) - part) & lexicon.SERVINGS and any(
        set() < name.essential - part <= lexicon.FORMS for name in names.values()
    ):
        return None
    return best[0]


def _strength(part: frozenset[str], telling: set[str], name: Name) -> int:
    """`telling` is the part without its adjectives and the words of the venue's own name."""
    complete = name.essential <= part or part == name.gloss
    generic = telling <= _GENERIC
    if len(part) > 1:
        if complete and (telling or name.essential <= part):
            return CLEAR
        if len(telling) <= 1 and generic:
            return WEAK if telling and name.noun in part else VAGUE
        is_proper = part.isdisjoint(lexicon.KNOWN) and telling == part
        sure = name.noun in part or len(telling) > 2 or is_proper
        return CLEAR if sure else WEAK

    (word,) = part
    if word in lexicon.FORMS and set(name.words) - lexicon.SERVINGS == part:
        return CLEAR  # "pizza" for Pizza Slice
    if generic or len(word) < _SHORTEST_ALONE:
        is_all = telling and set(name.words) - lexicon.DESCRIPTIONS == part
        return WEAK if is_all else VAGUE
    if complete or (word == name.noun and word in lexicon.DISHES):
        return CLEAR
    if word in lexicon.FOODS:
        sure = word == name.head[-1] and len(name.essential) <= 2
        return CLEAR if sure else WEAK
    return WEAK if len(name.head) <= _MOST_WORDS_FOR_ONE else VAGUE


def _parse(line: str, venue_words: frozenset[str]) -> Name:
    name, words = display_name(line), name_words(line)[:LONGEST_ALIAS]
    title, *rest = _DESCRIPTION_STARTS.split(name, maxsplit=1)
    head: list[str] = []
    for key in keys_of(title):
        if key in lexicon.PREPOSITIONS and set(head) - _OPTIONAL:
            break
        if key not in lexicon.JOINERS:
            head.append(key)
    essential = [
        word
        for word in keys_of(title)
        if word in words and word not in _INESSENTIAL and not _is_label(word)
    ]
    if len(essential) > 1 and essential[-1] in lexicon.CUTS:
        essential.pop()
    nouns = [word for word in head if word in essential] or list(words)
    proper = [word for word in nouns if word not in venue_words]
    return Name(
        words=words,
        head=tuple(head) or words,
        noun=([word for word in nouns if word in lexicon.FOODS] or proper or nouns)[-1],
        essential=frozenset(essential or words),
        gloss=frozenset(keys_of("".join(rest))) - lexicon.JOINERS,
        joined=len(keys_of(name)) > len(words) or bool(_LISTS.search(name)),
    )


def _is_label(word: str) -> bool:
    """A number or a lone letter, which may be part of a name or may be clutter."""
    return word.isdigit() or (len(word) == 1 and word.isascii())


def _parts(words: Words) -> Iterator[Words]:
    """Any of a name's first words, and any run of its words."""
    leading = words[:_MOST_WORDS_TO_COMBINE]
    for size in range(1, len(words) + 1):
        yield from combinations(leading, size)
        yield from (words[start : start + size] for start in range(len(words) - size + 1))
