"""What the regressions see of a text.

Every product here is sparse, so a text's row does not depend on its neighbours or on threads.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit

from modeling.arrays import Floats, Ints, rows_of
from modeling.encoders.base import Vectors
from modeling.surprise.text import CAPITALISED, SHOUTED, UNKNOWN, Tokens, tokenise
from modeling.surprise.weights import Lexicon

# One penalty covers all features, so a block's scale sets how far the fit may lean on it.
_FAMILY_SCALE = 0.3
_MEANING_SCALE = 0.6
_SUMMARY_SCALE = 0.2
_EMBEDDING_SCALE = 0.55
_BLAME_SCALE = 0.8


@dataclass(frozen=True)
class Features:
    terms: sparse.csr_array  # TF-IDF of words and word pairs
    meaning: Floats  # the direction of the sum of the word vectors
    families: Floats
    style: Floats  # length, names and shouting

    def for_sentiment(self) -> sparse.csr_array:
        return self._beside_terms(self.meaning * _MEANING_SCALE)

    def for_grades(self, sentiment_head: Floats) -> tuple[sparse.csr_array, Floats]:
        """The features, with sentiment among them, and the log-odds that each text is praise."""
        sentiment = (self.for_sentiment() @ sentiment_head)[:, 0]
        leaning = np.clip(sentiment / 2, -3, 3)
        pull = self.terms.multiply(sentiment_head[: self.terms.shape[1], 0]).tocsr()
        summary = np.column_stack(
            [
                self.style,
                leaning,
                np.abs(leaning),
                leaning * self.style[:, 0],
                pull.maximum(0).sum(axis=1),
                pull.minimum(0).sum(axis=1),
            ]
        )
        return self._beside_terms(summary * _SUMMARY_SCALE), sentiment

    def _beside_terms(self, block: Floats) -> sparse.csr_array:
        dense = np.hstack([block, self.families * _FAMILY_SCALE, np.ones((len(block), 1))])
        return sparse.hstack([self.terms, sparse.csr_array(dense)], format="csr")


def embedding_features(embeddings: Vectors, sentiment: Floats) -> Floats:
    """The embedding twice: a subject such as billing matters more when it comes with blame."""
    blame = expit(-sentiment)[:, None]
    return np.hstack([embeddings * _EMBEDDING_SCALE, embeddings * blame * _BLAME_SCALE])


def count_sentences(sentences: Sequence[str], lexicon: Lexicon) -> sparse.csr_array:
    """Each sentence's count of each term, then of names and shouted words. Rows can be added."""
    tokens = tokenise(sentences, lexicon.vocabulary)
    sentence = rows_of(tokens.offsets)
    pairs, pair_sentence = word_pairs(tokens, len(lexicon.words))
    place = np.searchsorted(lexicon.pairs, pairs).clip(max=len(lexicon.pairs) - 1)
    known = lexicon.pairs[place] == pairs
    shaped = np.isin(tokens.shape, (CAPITALISED, SHOUTED))
    terms = len(lexicon.rarity)
    rows = np.concatenate([sentence, pair_sentence[known], sentence[shaped]])
    columns = np.concatenate(
        [tokens.word, len(lexicon.words) + place[known], terms + (tokens.shape[shaped] == SHOUTED)]
    )
    return sparse.csr_array((np.ones(len(rows)), (rows, columns)), (len(sentences), terms + 2))


def word_pairs(tokens: Tokens, word_count: int) -> tuple[Ints, Ints]:
    """The key of each pair of neighbouring words, and the sentence that it is in."""
    sentence = rows_of(tokens.offsets)
    together = sentence[:-1] == sentence[1:]
    return (tokens.word[:-1] * word_count + tokens.word[1:])[together], sentence[1:][together]


def features_of(counts: sparse.csr_array, lexicon: Lexicon) -> Features:
    # A term counts once, so saying it again adds nothing.
    present = counts[:, :-2].sign().sorted_indices()
    words = present[:, : len(lexicon.words)]
    terms = present.multiply(lexicon.rarity).tocsr()
    terms.data /= np.sqrt(terms.power(2).sum(axis=1)).clip(1e-9)[rows_of(terms.indptr)]

    meaning = (words.astype(np.float32) @ lexicon.vectors).astype(np.float64)
    meaning /= np.sqrt(np.square(meaning).sum(axis=1, keepdims=True)).clip(1e-9)

    length = words.sum(axis=1)
    unknown = counts[:, [UNKNOWN]].toarray()[:, 0] / counts[:, : words.shape[1]].sum(axis=1).clip(1)
    shapes = np.sqrt(counts[:, -2:].toarray().clip(max=4))
    style = np.column_stack([(np.log1p(length) - 2.7) / 0.7, shapes, 3 * unknown])
    return Features(terms, meaning, np.sqrt(words @ lexicon.families), style)
