"""χ² of each word's use at a venue against all other venues, the paper's eq. 15."""

import numpy as np

from modeling.common.arrays import row_blocks
from modeling.schemes.base import Context, Scheme, Scores


def score(context: Context, continuity_correction: float = 0.0) -> Scores:
    context.require_venues()
    context.require_words()
    used, total = context.corpus.venue_words, float(len(context.corpus.tokens))
    word_totals, venue_totals = (np.bincount(key, used.count) for key in (used.word, used.venue))
    statistic = np.zeros(len(used.count))
    for rows in row_blocks(len(statistic)):
        of_word, of_venue = word_totals[used.word[rows]], venue_totals[used.venue[rows]]
        # For the paper's Table 3, ad - bc equals a·total - (a + b)(a + c).
        gap = np.abs(used.count[rows] * total - of_word * of_venue)
        gap = np.maximum(gap - continuity_correction * total, 0)
        margins = of_word * (total - of_word) * of_venue * (total - of_venue)
        np.divide(total * gap**2, margins, out=statistic[rows], where=margins > 0)
    return context.from_words(statistic[used.entry_of_token])


SCHEME = Scheme(
    "chi2", "χ²", "Words whose frequency here differs most from that at other venues.", score
)
