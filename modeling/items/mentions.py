"""Where a venue's reviews speak of its items."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from modeling.items import lexicon
from modeling.items.aliases import LONGEST_ALIAS, Alias, Aliases, Strength
from modeling.items.names import Words, word_key
from modeling.items.spelling import without_doubles
from modeling.items.tokens import AMPERSAND, COMMA, SPACE, STOP, Tokens, token_batches

_THIS = word_key("this")
_SHORTEST_MISSPELT_ALONE = 7
_LONGEST_ABBREVIATION = 2  # "St." ends no sentence
_MOST_ADJECTIVES = 3


class Mention(NamedTuple):
    review: int
    item: int
    start: int
    end: int


class _Match(NamedTuple):
    first: int  # tokens
    last: int
    words: Words
    alias: Alias


def find_mentions(texts: Sequence[str], subject: Sequence[int], aliases: Aliases) -> list[Mention]:
    """`subject` has, for each text, the item that it is a review of, or -1."""
    readings = _Readings(aliases)
    return [
        mention
        for tokens in token_batches(texts)
        for mention in _Passage(tokens, readings, aliases).mentions(subject)
    ]


class _Readings(dict[str, tuple[str, Words, bool]]):
    """For each spelling: its key, the menu words that it is, and whether a name can start there."""

    def __init__(self, aliases: Aliases) -> None:
        self._speller = aliases.speller

    def __missing__(self, spelling: str) -> tuple[str, Words, bool]:
        key = word_key(spelling)
        words = self._speller.menu_words(key)
        opens = bool(words) or key in self._speller.halves or key == _THIS
        self[spelling] = key, words, opens
        return self[spelling]


class _Passage:
    """A batch of texts. Places in it are token numbers."""

    def __init__(self, tokens: Tokens, readings: _Readings, aliases: Aliases) -> None:
        self._tokens, self._aliases = tokens, aliases
        read = [readings[spelling] for spelling in tokens.spellings]
        opens = np.array([opens for _, _, opens in read], bool)
        self._openings: list[int] = np.flatnonzero(opens[tokens.spelling]).tolist()
        keys = np.fromiter((key for key, _, _ in read), object, len(read))
        words = np.fromiter((words for _, words, _ in read), object, len(read))
        # One more of each, so that the first and last tokens have neighbours.
        self._key: list[str] = [*keys[tokens.spelling].tolist(), ""]
        self._words: list[Words] = [*words[tokens.spelling].tolist(), ()]
        self._gap: list[int] = [*tokens.gap.tolist(), STOP]

    def mentions(self, subjects: Sequence[int]) -> Iterator[Mention]:
        tokens = self._tokens
        named: set[int] = set()
        review = -1
        taken: set[int] = set()
        for match in self._longest_matches():
            taken.update((match.first, match.last))
            if tokens.text[match.first] != review:
                review, named = int(tokens.text[match.first]), set()
            item = self._item_meant(match, subjects[review], named)
            if item is not None:
                named.add(item)
                yield self._mention(item, match.first, match.last)
        for place in self._openings:
            if self._key[place] == _THIS and (subject := subjects[tokens.text[place]]) >= 0:
                last = self._stand_in_after(place)
                if last is not None and taken.isdisjoint(range(place, last + 1)):
                    yield self._mention(subject, place, last)

    def _mention(self, item: int, first: int, last: int) -> Mention:
        tokens = self._tokens
        return Mention(
            int(tokens.text[first]), item, int(tokens.start[first]), int(tokens.end[last])
        )

    def _stand_in_after(self, this: int) -> int | None:
        """The end of "this place" or "this lovely spot"."""
        for place in range(this + 1, this + _MOST_ADJECTIVES + 1):
            if self._gap[place] != SPACE or self._key[place] in lexicon.FUNCTION_WORDS:
                break
            if self._key[place] in lexicon.STAND_INS:
                return place
        return None

    def _longest_matches(self) -> list[_Match]:
        """Of matches that overlap, the one with more words is kept, then the surer, then the last."""
        matches = [match for first in self._openings for match in self._matches_from(first)]
        matches.sort(key=lambda match: (len(match.words), match.alias.strength, match.first))
        taken: set[int] = set()
        kept = []
        for match in reversed(matches):
            places = range(match.first, match.last + 1)
            if taken.isdisjoint(places):
                taken.update(places)
                kept.append(match)
        return sorted(kept, key=lambda match: match.first)

    def _matches_from(self, first: int) -> Iterator[_Match]:
        key, gap, halves = self._key, self._gap, self._aliases.speller.halves
        words: Words = ()
        joined_at = 0  # how many words came before the last "and" or comma
        listed = False
        place = first
        while place < first + 2 * LONGEST_ALIAS:
            more = self._words[place]
            if key[place] in halves and gap[place + 1] == SPACE:
                if whole := halves[key[place]].get(key[place + 1]):
                    more, place = (whole,), place + 1
            if more:
                words += more
                alias = self._aliases.find(words)
                if alias and self._holds_together(alias, words, joined_at, listed):
                    yield _Match(first, place, words, alias)
            elif words and key[place] in lexicon.JOINERS:
                joined_at = len(words)
            else:
                return
            place += 1
            if gap[place] == STOP and not self._follows_abbreviation(place):
                return
            if gap[place] in (AMPERSAND, COMMA):
                joined_at, listed = len(words), listed or gap[place] == COMMA

    def _follows_abbreviation(self, place: int) -> bool:
        tokens, before = self._tokens, self._key[place - 1]
        return (
            0 < len(before) <= _LONGEST_ABBREVIATION
            and before.isascii()
            and place < len(tokens.text)
            and tokens.text[place] == tokens.text[place - 1]
        )

    def _holds_together(self, alias: Alias, words: Words, joined_at: int, listed: bool) -> bool:
        """ "Chicken and rice" is two things, unless the menu joins them too."""
        if not joined_at:
            return True
        if listed and len(words) < 3 and alias.strength < Strength.WHOLE:
            return False
        if alias.item is not None and self._aliases.names[alias.item].joined:
            return True
        return not listed and len(words) - joined_at > 1

    def _item_meant(self, match: _Match, subject: int, named: set[int]) -> int | None:
        alias = match.alias
        if self._is_doubtful_misspelling(match) or self._is_part_of_another_name(match, subject):
            return None
        if subject in alias.candidates:
            is_noun = self._aliases.names[subject].noun in match.words
            sure = is_noun or alias.strength >= Strength.CLEAR or self._stands_alone(match)
            return subject if sure else None
        if alias.item is not None and alias.strength >= Strength.CLEAR:
            return alias.item
        if not self._stands_alone(match):
            return None
        if match.words[-1] in lexicon.FORMS and self._spelling(match.last).endswith(("s", "S")):
            return None  # "the salads" are all of them
        if alias.item is not None and alias.strength == Strength.WEAK:
            # In a review of something else, "the shoes" are rarely the Shoes on the Danube.
            return alias.item if subject < 0 or self._spelling(match.first)[0].isupper() else None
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
        if key == word:
            return False
        if word in lexicon.KNOWN and word not in lexicon.FOODS:
            return True
        key, word = without_doubles(key), without_doubles(word)
        return key != word and max(len(key), len(word)) < _SHORTEST_MISSPELT_ALONE

    def _is_part_of_another_name(self, match: _Match, subject: int) -> bool:
        """Menus are incomplete: "lobster ravioli" and "pretzel bun" may be on none."""
        words, whole = match.words, match.alias.strength == Strength.WHOLE
        before = self._key[match.first - 1] if self._gap[match.first] == SPACE else ""
        after = self._key[match.last + 1] if self._gap[match.last + 1] == SPACE else ""
        own = words if match.alias.item is None else self._aliases.names[match.alias.item].words
        if any(before in kind and not kind.isdisjoint(own) for kind in lexicon.ALTERNATIVES):
            return not whole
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

    def _stands_alone(self, match: _Match) -> bool:
        """Whether it is a whole noun phrase, as in "the Boston was" but not "the Boston branch"."""
        after = match.last + 1
        if self._gap[after] == SPACE and self._key[after] not in lexicon.AFTER_A_NAME:
            return False
        for place in range(match.first, match.first - _MOST_ADJECTIVES, -1):
            if self._gap[place] != SPACE:
                break
            if self._key[place - 1] in lexicon.BEFORE_A_NAME:
                return True
            if self._key[place - 1] not in lexicon.DESCRIPTIONS:
                break
        return False

    def _spelling(self, place: int) -> str:
        return self._tokens.spellings[self._tokens.spelling[place]]
