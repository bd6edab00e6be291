"""What does not belong at this venue, judged by meaning. See docs/researchers/outlier.md."""

import numpy as np

from modeling.common.arrays import offsets_of, whole_rows
from modeling.common.errors import SchemeUnavailableError
from modeling.files.reviews import NO_VENUE, ONLY_VENUE, Review, venues_of
from modeling.schemes.base import Context, Scheme, Scores
from modeling.schemes.outlier.plda import fit_space, misfits
from modeling.schemes.outlier.vectors import subject_vectors
from modeling.text.words import WORD, normalise

_HINT_WEIGHT = 2.0  # a venue's name counts as this many of its reviews, and so does its category
_DECIMALS = 6  # BLAS sums in an order that depends on its threads


def score(context: Context) -> Scores:
    corpus = context.corpus
    judged = np.flatnonzero([_has_word(review.text) for review in corpus.reviews])
    if len(judged) < 2:
        raise SchemeUnavailableError("it needs at least two reviews with words.")
    reviews = [corpus.reviews[place] for place in judged]
    _, venue, sizes = np.unique(corpus.venue[judged], return_inverse=True, return_counts=True)
    offsets = offsets_of(sizes)
    hints, hinted_venues = _hints(reviews)
    hinted = np.array(hinted_venues, np.int64)

    texts = [review.text for review in reviews] + hints
    vectors = subject_vectors(texts, context.reader, context.on_progress)
    context.on_progress("Comparing reviews with their venues", 0.0)
    space = fit_space(vectors[: len(reviews)], offsets)
    hint_points = space.place(vectors[len(reviews) :], hinted)
    hint_sum, hint_weight = np.zeros_like(space.elsewhere), np.zeros(len(sizes))
    np.add.at(hint_sum, hinted, _HINT_WEIGHT * hint_points)
    np.add.at(hint_weight, hinted, _HINT_WEIGHT)

    scores = np.full(len(corpus.reviews), np.nan)
    for venues in whole_rows(offsets):
        rows = slice(offsets[venues.start], offsets[venues.stop])
        scores[judged[rows]] = misfits(
            space.place(vectors[rows], venue[rows]),
            offsets_of(sizes[venues]),
            space.venue_variance,
            hint_sum[venues],
            hint_weight[venues],
        )
    return Scores(scores.round(_DECIMALS))


def _has_word(text: str) -> bool:
    """Rare words and stop words count, since the reader reads them too."""
    return any(normalise(match[0]) for match in WORD.finditer(text))


def _hints(reviews: list[Review]) -> tuple[list[str], list[int]]:
    """The names and categories that the file gave, and the number of each one's venue."""
    # Other venues are only shown under their id or a placeholder, which says nothing about them.
    named = {review.venue_id for review in reviews if review.venue_name} - {ONLY_VENUE, NO_VENUE}
    found = [
        (text, number)
        for number, venue in enumerate(venues_of(reviews))
        for text in (venue.name if venue.venue_id in named else "", venue.category)
        if _has_word(text)
    ]
    return [text for text, _ in found], [number for _, number in found]


SCHEME = Scheme("outlier", "Outlier", "Reviews that sound like another kind of venue.", score)
