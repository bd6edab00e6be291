"""`surprise` with preferences learned from votes. See docs/researchers/learning.md."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from modeling.common.arrays import row_blocks
from modeling.common.errors import SchemeUnavailableError
from modeling.schemes.base import Context, Scheme, Scores
from modeling.schemes.learned.names import LearnedName
from modeling.schemes.learned.preferences import Preferences, judge_corpus
from modeling.schemes.surprise.judging import among_the_first


def learned_scheme(name: LearnedName, load: Callable[[], Preferences | None]) -> Scheme:
    return Scheme(str(name), name.label, name.description, lambda context: _score(context, load()))


def _score(context: Context, preferences: Preferences | None) -> Scores:
    venue = context.corpus.venue
    judged = judge_corpus(context.corpus, context.reader, context.on_progress)
    explanations = judged.verdicts.explanations
    if preferences is None:
        return Scores(judged.verdicts.scores, explanations=explanations)
    worded = np.flatnonzero(judged.has_words)
    if not len(worded):
        raise SchemeUnavailableError("none of them has a word that it can read.")

    scores = np.full(len(venue), np.nan)
    for block in row_blocks(len(worded)):
        rows = worded[block]
        scores[rows] = preferences.appeal(judged.base(rows), judged.traits(rows))
    # Owners see only notable reviews, so those must be the ones that these preferences put first.
    allowed = np.bincount(venue, explanations.notable & (explanations.incident == 0)).astype(int)
    notable = among_the_first(scores, venue, allowed, explanations.incident)
    return Scores(scores, explanations=replace(explanations, notable=notable))
