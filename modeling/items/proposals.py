"""Likely item names from a venue's own reviews, for an admin to edit."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from string import capwords

from modeling.files.reviews import Review
from modeling.items import lexicon
from modeling.items.linking import reviews_by_venue, venue_words
from modeling.items.names import Words
from modeling.items.phrases import Phrase, phrases_in
from modeling.items.spelling import Speller
from modeling.progress import Progress, ignore_progress

MOST_PROPOSALS = 30
_MOST_REVIEWS = 2000  # the order is by checksum, so the first ones are a fair sample
_LEAST_SHARE_OF_BEST = 0.02
_DISHES = lexicon.DISHES | lexicon.FORMS
_NOT_FOOD = lexicon.PREMISES | lexicon.PLACES | lexicon.CONDIMENTS
_SIGHTS = lexicon.PLACES - lexicon.PREMISES
_VAGUE = lexicon.DESCRIPTIONS | lexicon.SERVINGS | lexicon.CUISINES | lexicon.PLACES


@dataclass
class _Evidence:
    reviews: set[int] = field(default_factory=set)
    chosen_in: set[int] = field(default_factory=set)  # as in "we ordered the ..."
    capitalised_in: set[int] = field(default_factory=set)
    wordings: Counter[str] = field(default_factory=Counter)

    def add(self, phrase: Phrase, wording: str) -> None:
        self.reviews.add(phrase.text)
        if phrase.chosen:
            self.chosen_in.add(phrase.text)
        if phrase.capitalised:
            self.capitalised_in.add(phrase.text)
        self.wordings[" ".join(wording.lower().split())] += 1


def propose_menus(
    reviews: Sequence[Review], on_progress: Progress = ignore_progress
) -> dict[str, list[str]]:
    """For each venue, the likeliest names first. The list is empty if no phrase is likely."""
    venues = reviews_by_venue(reviews)
    menus = {}
    for done, (venue_id, own) in enumerate(venues.items()):
        on_progress("Proposing names", done / len(venues))
        menus[venue_id] = _propose(own[:_MOST_REVIEWS])
    return menus


def _propose(reviews: list[Review]) -> list[str]:
    texts = [review.text for review in reviews]
    found: dict[Words, _Evidence] = defaultdict(_Evidence)
    for phrase in phrases_in(texts):
        found[phrase.words].add(phrase, texts[phrase.text][phrase.start : phrase.end])
    own_name = venue_words(reviews)
    score_of = _score_as_sight if _is_about_sights(found) else _score_as_dish
    scores = {words: score_of(words, evidence, own_name) for words, evidence in found.items()}
    floor = _LEAST_SHARE_OF_BEST * max(scores.values(), default=0)
    ranked = sorted(
        (words for words, score in scores.items() if score > floor),
        key=lambda words: (-scores[words], words),
    )
    candidates = _without_misspellings(ranked[: 2 * MOST_PROPOSALS])
    chosen = list(_without_repeats(candidates, found))[:MOST_PROPOSALS]
    return [capwords(found[words].wordings.most_common(1)[0][0]) for words in chosen]


def _is_about_sights(found: dict[Words, _Evidence]) -> bool:
    def uses(nouns: frozenset[str]) -> int:
        return sum(len(evidence.reviews) for words, evidence in found.items() if words[-1] in nouns)

    return uses(_SIGHTS) > 2 * uses(lexicon.FOODS)


def _score_as_sight(words: Words, evidence: _Evidence, own_name: frozenset[str]) -> float:
    """Reviews that write the phrase as a proper name."""
    proper = len(evidence.capitalised_in)
    if proper < max(2, 0.4 * len(evidence.reviews)) or own_name.issuperset(words):
        return 0
    if len(words) == 1:
        return 0 if words[0] in lexicon.KNOWN else 0.3 * proper + len(evidence.chosen_in)
    return (1 if words[-1] in _SIGHTS else 0.5) * proper + len(evidence.chosen_in)


def _score_as_dish(words: Words, evidence: _Evidence, own_name: frozenset[str]) -> float:
    """Reviews that use the phrase, weighted by how much it looks like the name of a dish."""
    count, chosen = len(evidence.reviews), len(evidence.chosen_in)
    telling = [word for word in words if word not in _VAGUE]
    if lexicon.FOODS.isdisjoint(words):
        # Nothing but the way that people use it says that this is an item.
        if own_name.issuperset(telling) or count < 2:
            return 0
        is_proper = len(evidence.capitalised_in) >= 0.7 * count
        return 2 * chosen if chosen >= 2 and (chosen >= 0.15 * count or is_proper) else 0
    if words[-1] in _NOT_FOOD:
        return 0
    if len(words) > 1 and own_name.issuperset(words[:-1]) and words[-1] in lexicon.STAPLES:
        return 0.05 * count  # "Gino's pizza" is all of their pizzas
    if len(words) == 1:
        if count < 2 and not chosen and words[0] not in lexicon.DISHES:
            return 0
        if words[0] in lexicon.STAPLES:
            return 0.05 * count
        return (0.5 if words[0] in _DISHES else 0.15) * count + chosen
    if count < 2:
        # One review can be all that a small venue has, but it must be a plain case.
        known = all(word in lexicon.KNOWN for word in words)
        return 0.4 * (words[-1] in lexicon.FOODS and (known or chosen > 0))
    return (1 if words[-1] in _DISHES else 0.7) * count + chosen


def _without_misspellings(ranked: list[Words]) -> list[Words]:
    """Drops a phrase that the matcher would read as a likelier one."""
    spellers: list[tuple[Words, Speller]] = []
    for words in ranked:
        if not any(
            tuple(word for key in words for word in speller.menu_words(key) or ("",)) == name
            for name, speller in spellers
        ):
            spellers.append((words, Speller([words])))
    return [name for name, _ in spellers]


def _without_repeats(ranked: list[Words], found: dict[Words, _Evidence]) -> Iterator[Words]:
    """Drops a phrase that is short for another, or is a kind of which others are examples."""
    seen: set[frozenset[str]] = set()
    for words in ranked:
        part = frozenset(words)
        longer = [other for other in ranked if part < set(other)]
        examples = sum(len(found[other].reviews) for other in longer)
        needed = 0.25 if len(words) == 1 else 0.6
        if part not in seen and examples < needed * len(found[words].reviews):
            seen.add(part)
            yield words
