"""Where a venue's reviews speak of its items."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from modeling.arrays import Ints
from modeling.items import lexicon
from modeling.items.aliases import CLEAR, LONGEST_ALIAS, VAGUE, WEAK, WHOLE, Alias, Aliases
from modeling.items.names import Words, word_key
from modeling.items.spelling import Speller, without_doubles
from modeling.items.tokens import AMPERSAND, COMMA, SPACE, STOP, Tokens, token_batches

_MENU_WORD, _FIRST_HALF, _SECOND_HALF, _POINTER = 1, 2, 4, 8
_ALTERNATIVES = {word: kind for kind in lexicon.ALTERNATIVES for word in kind}
_THIS = word_key("this")
_ARTICLES = (_THIS, "the", "my")
_KINDS = lexicon.FORMS | lexicon.STAPLES
_GARNISHES = lexicon.FOODS - lexicon.DISHES - lexicon.FORMS
_CONJUNCTIONS = ("and", "or")
_LONGEST_LIST = 10
_SHORTEST_MISSPELT_ALONE = 7
_LONGEST_ABBREVIATION = 2  # "St." ends no sentence
_MOST_ADJECTIVES = 3


@dataclass(slots=True)
class _Match:
    first: int  # tokens
    last: int
    words: Words
    alias: Alias


def find_mentions(texts: Sequence[str], subject: Sequence[int], aliases: Aliases) -> Ints:
    """Rows of text, item, start and end. `subject` has the item that each text is of, or -1."""
    roles = _Roles(aliases.speller)
    rows = chain.from_iterable(
        _Passage(tokens, roles, aliases).mentions(subject) for tokens in token_batches(texts)
    )
    return np.fromiter(chain.from_iterable(rows), np.int64).reshape(-1, 4)


class _Roles(dict[str, int]):
    """The part that each key can play in a mention, as flags."""

    def __init__(self, speller: Speller) -> None:
        self._speller = speller
        self.menu_words: dict[str, Words] = {}

    def __missing__(self, key: str) -> int:
        speller = self._speller
        role = _POINTER if key == _THIS else 0
        if words := speller.menu_words(key):
            self.menu_words[key] = words
            role |= _MENU_WORD
        if key in speller.halves:
            role |= _FIRST_HALF
        if key in speller.second_halves:
            role |= _SECOND_HALF
        self[key] = role
        return role


class _Passage:
    """A batch of texts. Places in it are token numbers."""

    def __init__(self, tokens: Tokens, roles: _Roles, aliases: Aliases) -> None:
        self._tokens, self._aliases, self._menu_words = tokens, aliases, roles.menu_words
        # A blank token at the end gives the first and last real ones their neighbours.
        keys = [*map(word_key, tokens.spellings), ""]
        spelling = np.append(tokens.spelling, len(tokens.spellings))
        self._key = np.array(keys, object)[spelling]
        self._gap = np.append(tokens.gap, STOP).astype(np.uint8).tobytes()
        self._text, self._start, self._end = tokens.text.data, tokens.start.data, tokens.end.data

        role = np.fromiter(map(roles.__getitem__, keys), np.uint8)[spelling]
        split = (role[:-1] & _FIRST_HALF > 0) & (role[1:] & _SECOND_HALF > 0)
        self._openings: list[int] = np.flatnonzero((role[:-1] & _MENU_WORD > 0) | split).tolist()
        self._pointers: list[int] = np.flatnonzero(role & _POINTER).tolist()

    def mentions(self, subjects: Sequence[int]) -> Iterator[tuple[int, int, int, int]]:
        text, start, end = self._text, self._start, self._end
        review = -1
        named: set[int] = set()
        taken: set[int] = set()
        for match in self._longest_matches():
            if text[match.first] != review:
                review, named = text[match.first], set()
            item = self._item_meant(match, subjects[review], named)
            if item is not None:
                named.add(item)
                taken.update(range(match.first, match.last + 1))
                yield review, item, start[match.first], end[match.last]
        for first in self._pointers:
            if (subject := subjects[text[first]]) >= 0:
                last = self._stand_in_after(first)
                if last is not None and taken.isdisjoint(range(first, last + 1)):
                    yield text[first], subject, start[first], end[last]

    def _stand_in_after(self, this: int) -> int | None:
        """The end of "this place" or "this lovely spot"."""
        for place in range(this + 1, this + _MOST_ADJECTIVES + 1):
            if self._gap[place] != SPACE or self._key[place] in lexicon.FUNCTION_WORDS:
                break
            if self._key[place] in lexicon.STAND_INS:
                return place
        return None

    def _longest_matches(self) -> Iterator[_Match]:
        overlapping: list[_Match] = []
        reach = -1
        for first in self._openings:
            if first > reach and overlapping:
                yield from _longest(overlapping)
                overlapping = []
            for match in self._matches_from(first):
                overlapping.append(match)
                reach = max(reach, match.last)
        yield from _longest(overlapping)

    def _matches_from(self, first: int) -> Iterator[_Match]:
        keys, gap, halves = self._key, self._gap, self._aliases.speller.halves
        words: Words = ()
        joined_at = 0  # how many words came before the last "and" or comma
        listed = False
        place = first
        while place < first + 2 * LONGEST_ALIAS:
            key = keys[place]
            more = self._menu_words.get(key)
            if key in halves and gap[place + 1] == SPACE and keys[place + 1] in halves[key]:
                place += 1
                more = (halves[key][keys[place]],)
            if more:
                words += more
                alias = self._aliases.find(words)
                if alias and self._holds_together(alias, words, joined_at, listed):
                    yield _Match(first, place, words, alias)
            elif words and key in lexicon.JOINERS:
                joined_at = len(words)
            else:
                return
            place += 1
            if gap[place] == STOP and not self._follows_abbreviation(place):
                return
            if gap[place] in (AMPERSAND, COMMA):
                joined_at, listed = len(words), listed or gap[place] == COMMA

    def _follows_abbreviation(self, place: int) -> bool:
        text, before = self._text, self._key[place - 1]
        return (
            0 < len(before) <= _LONGEST_ABBREVIATION
            and before.isascii()
            and place < len(text)
            and text[place] == text[place - 1]
        )

    def _holds_together(self, alias: Alias, words: Words, joined_at: int, listed: bool) -> bool:
        """The words "chicken and rice" are two things, unless the menu joins them too."""
        if not joined_at:
            return True
        if listed and len(words) < 3 and alias.strength < WHOLE:
            return False
        if alias.item is not None and self._aliases.names[alias.item].joined:
            return True
        return not listed and len(words) - joined_at > 1

    def _item_meant(self, match: _Match, subject: int, named: set[int]) -> int | None:
        alias = match.alias
        if alias.strength == VAGUE and not named and subject not in alias.candidates:
            return None
        if self._is_doubtful_misspelling(match) or self._is_part_of_another_name(match, subject):
            return None
        if subject in alias.candidates:
            is_noun = self._aliases.names[subject].noun in match.words
            sure = is_noun or alias.strength >= CLEAR or self._stands_alone(match)
            return subject if sure else None
        if alias.item is not None and alias.strength >= CLEAR:
            return None if self._is_garnish(match) else alias.item
        if not self._stands_alone(match):
            return None
        if match.words[-1] in _KINDS and self._spelling(match.last).endswith(("s", "S")):
            return None  # "the salads" are all of them
        if alias.item is not None and alias.strength == WEAK:
            # In a review of something else, "the shoes" are rarely the Shoes on the Danube.
            return alias.item if subject < 0 or self._spelling(match.first)[0].isupper() else None
        if self._key[match.first - 1] not in _ARTICLES:
            return None
        earlier = [
            item
            for item in named & alias.candidates
            if self._aliases.names[item].noun in match.words
        ]
        return earlier[0] if len(earlier) == 1 else None

    def _is_doubtful_misspelling(self, match: _Match) -> bool:
        """With no second word to bear it out, "batter" is not "butter"."""
        if match.first != match.last or len(match.words) > 1:
            return False
        key, word = self._key[match.first], match.words[0]
        if key == word or not self._aliases.speller.is_misspelt(key):
            return False
        if word in lexicon.KNOWN and word not in lexicon.FOODS:
            return True
        key, word = without_doubles(key), without_doubles(word)
        # An unusual whole name is more often misspelt than mistaken.
        allowance = match.alias.strength == WHOLE and word not in lexicon.FOODS
        return key != word and max(len(key), len(word)) + allowance < _SHORTEST_MISSPELT_ALONE

    def _is_part_of_another_name(self, match: _Match, subject: int) -> bool:
        """Menus are incomplete: "lobster ravioli" and "pretzel bun" may be on none."""
        words, whole = match.words, match.alias.strength == WHOLE
        before = self._key[match.first - 1] if self._gap[match.first] == SPACE else ""
        after = self._key[match.last + 1] if self._gap[match.last + 1] == SPACE else ""
        own = words if match.alias.item is None else self._aliases.names[match.alias.item].words
        if not whole and before in _ALTERNATIVES and not _ALTERNATIVES[before].isdisjoint(own):
            return True
        if whole and after == "pizza" and after not in self._aliases.speller.words:
            return not lexicon.FORMS.isdisjoint(own)  # a pizzeria lists its pizzas by topping
        if after in lexicon.FORMS:
            # Menus leave out what a heading says: "Spicy Tuna", under Salads.
            return not lexicon.FORMS.isdisjoint(own) or (
                len(words) == 1 and words[0] in lexicon.FOODS
            )
        if whole and len(words) > 1:
            return False
        if after in lexicon.FOODS or (subject < 0 and after in lexicon.PREMISES):
            return True
        if whole and words[0] not in lexicon.STAPLES:
            return False
        return before in lexicon.FOODS and len(words) < 3

    def _is_garnish(self, match: _Match) -> bool:
        """In "pasta with peas and scallops", the scallops are not the Seared Scallops."""
        if len(match.words) > 1 or match.words[0] not in _GARNISHES:
            return False
        in_a_list = False
        for place in range(match.first, match.first - _LONGEST_LIST, -1):
            before = self._key[place - 1]
            if self._gap[place] == STOP:
                break
            if before in lexicon.BEFORE_A_GARNISH:
                return in_a_list or match.alias.strength < WHOLE
            if before in _GARNISHES:
                in_a_list = True
            elif before not in _CONJUNCTIONS and before not in lexicon.DESCRIPTIONS:
                return in_a_list and before == "of"
        return False

    def _stands_alone(self, match: _Match) -> bool:
        """Whether it is a whole noun phrase, as in "the Boston was" but not "the Boston branch"."""
        after = match.last + 1
        if self._gap[after] == SPACE and self._key[after] not in lexicon.AFTER_A_NAME:
            return False
        for place in range(match.first, match.first - _MOST_ADJECTIVES, -1):
            if self._gap[place] != SPACE:
                return self._gap[place] == STOP
            if self._key[place - 1] in lexicon.BEFORE_A_NAME:
                return True
            if self._key[place - 1] not in lexicon.DESCRIPTIONS:
                break
        return False

    def _spelling(self, place: int) -> str:
        return self._tokens.spellings[self._tokens.spelling[place]]


def _longest(matches: list[_Match]) -> list[_Match]:
    """Of matches that overlap, the one with more words is kept, then the surer, then the last."""
    if len(matches) < 2:
        return matches
    matches.sort(key=lambda match: (len(match.words), match.alias.strength, match.first))
    taken: set[int] = set()
    kept = []
    for match in reversed(matches):
        places = range(match.first, match.last + 1)
        if taken.isdisjoint(places):
            taken.update(places)
            kept.append(match)
    return sorted(kept, key=lambda match: match.first)
