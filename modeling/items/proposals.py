"""Likely item names from a venue's own reviews, for an admin to edit."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from string import capwords

from modeling.common.batches import text_batches
from modeling.common.progress import Progress, ignore_progress
from modeling.files.reviews import Review
from modeling.items.linking import reviews_by_venue, venue_words
from modeling.items.names import Words, name_words
from modeling.items.spelling import Speller
from modeling.reader.opinions import Opinions
from modeling.reader.reading import Reader

MOST_PROPOSALS = 30
# Of each venue. Its reviews are in order of checksum, so the first ones are a fair sample.
_CHARACTERS_READ = 150_000
_NAMED = 0.5  # the reader's chance that a target is a particular dish, drink or product
_ENOUGH_WEIGHT = 0.8  # such chances, summed over reviews
_LEAST_SHARE_OF_BEST = 0.05
_LONGEST_NAME = 50


def propose_menus(
    reviews: Sequence[Review], reader: Reader, on_progress: Progress = ignore_progress
) -> dict[str, list[str]]:
    """For each venue, the likeliest names first. The list is empty if nothing is named."""
    samples = {}
    for venue_id, own in reviews_by_venue(reviews).items():
        samples[venue_id] = own[: len(next(text_batches([r.text for r in own], _CHARACTERS_READ)))]
    read = reader.opinions(
        [review.text for own in samples.values() for review in own],
        lambda _, share: on_progress("Proposing names", share),
    )
    return {venue_id: _propose(own, islice(read, len(own))) for venue_id, own in samples.items()}


def _propose(reviews: list[Review], read: Iterable[Opinions | None]) -> list[str]:
    weights: defaultdict[Words, float] = defaultdict(float)
    wordings: defaultdict[Words, Counter[str]] = defaultdict(Counter)
    for review, opinions in zip(reviews, read, strict=True):
        chances: dict[Words, float] = {}
        for target in opinions or ():
            if target.named >= _NAMED and target.end - target.start <= _LONGEST_NAME:
                wording = " ".join(review.text[target.start : target.end].lower().split())
                words = name_words(wording)
                chances[words] = max(chances.get(words, 0), target.named * target.sure)
                wordings[words][wording] += 1
        for words, chance in chances.items():
            weights[words] += chance

    own_name = venue_words(reviews)
    floor = max(_ENOUGH_WEIGHT, _LEAST_SHARE_OF_BEST * max(weights.values(), default=0))
    ranked = sorted(weights, key=lambda words: (-weights[words], words))
    likely = [w for w in ranked if weights[w] >= floor and not (len(w) > 1 and own_name >= set(w))]
    chosen = _without_kinds(list(_without_respellings(likely[: 4 * MOST_PROPOSALS])), weights)
    return [
        capwords(wordings[words].most_common(1)[0][0]) for words in islice(chosen, MOST_PROPOSALS)
    ]


def _without_respellings(ranked: list[Words]) -> Iterator[Words]:
    """Drops a name that the matcher would read as a likelier one."""
    speller, seen = Speller(), set[object]()
    for words in ranked:
        spelt = [speller.known.get(key) or (*speller.words_like(key), key)[0] for key in words]
        if seen.isdisjoint(forms := {frozenset(spelt), "".join(spelt)}):
            seen |= forms
            for key in spelt:
                speller.learn(key)
            yield words


def _without_kinds(ranked: list[Words], weights: dict[Words, float]) -> Iterator[Words]:
    """Drops a name that is short for another, or is a kind of which others are examples."""
    for words in ranked:
        examples = sum(weights[other] for other in ranked if set(words) < set(other))
        if examples < (0.5 if len(words) == 1 else 1) * weights[words]:
            yield words
