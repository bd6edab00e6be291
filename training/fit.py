"""Fits the shipped weights: python -m training.fit DATA_FOLDER"""

import argparse
from pathlib import Path
from zlib import crc32

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.utils.class_weight import compute_sample_weight

from modeling.arrays import Floats
from modeling.encoders import encode
from modeling.explanations import REASONS
from modeling.surprise.echo import echoes, rounded
from modeling.surprise.features import count_sentences, embedding_features, features_of
from modeling.surprise.weights import WEIGHTS_FILE, Heads, Lexicon, Weights, save_weights
from training.data import Data, Example, Text, load_data
from training.lexicon import build_lexicon, count_texts, sentences_of

_OPENING = 200
_ECHO_SCALE = 3
_SECOND_GRADER_WEIGHT = 0.45
_GRADE_PENALTY = 0.5
_REASON_PENALTY = 0.25
_SENTIMENT_PENALTY = 0.5
# One in this many five-star reviews lends its sentences as examples of routine.
_ROUTINE_SAMPLING = {"restaurant_reviews": 2, "attraction_reviews": 40}


def fit(data: Data) -> Weights:
    starred = [review for review in data.reviews if _teaches_sentiment(review)]
    unstarred = [review.text for review in data.reviews if not review.stars]
    texts = [example.review.text for example in data.examples]
    lexicon = build_lexicon(texts, [*(review.text for review in starred), *unstarred])
    sentiment = _fit_sentiment(starred, lexicon)

    features = features_of(count_texts(texts, lexicon), lexicon)
    design, praise = features.for_grades(sentiment)
    echo = _echo_column(data.examples, features.meaning)
    quick = _fit_answers(data.examples, design, echo)

    embedded = sparse.csr_array(embedding_features(encode(texts), praise))
    both = _fit_answers(data.examples, sparse.hstack([embedded, design]), echo)
    embedding, close = np.split(both, [embedded.shape[1]])
    sentence = _fit_sentences(data, lexicon, sentiment, quick)
    return Weights(lexicon, Heads(sentiment, sentence, quick, close, embedding))


def _echo_column(examples: list[Example], meaning: Floats) -> Floats:
    """The echo among the reviews that the grader read together."""
    in_context = np.array([example.in_context for example in examples])
    venue = np.unique([example.review.venue for example in examples], return_inverse=True)[1]
    echo = np.zeros(len(examples))
    echo[in_context] = echoes(rounded(meaning[in_context]), venue[in_context])
    return echo


def _fit_answers(examples: list[Example], design: sparse.csr_array, echo: Floats) -> Floats:
    """Weights for the design's columns and then the echo, which reasons ignore."""
    grades = np.array([example.grade for example in examples])
    reasons = np.array([example.reason for example in examples])
    # This column absorbs the second grader's strictness, and its weight is dropped.
    second_grader = np.array([not example.in_context for example in examples])

    def solve(echo: Floats, answers: list[np.ndarray], penalty: float) -> Floats:
        extra = sparse.csr_array(np.column_stack([echo * _ECHO_SCALE, second_grader]))
        counts_for = np.where(second_grader, _SECOND_GRADER_WEIGHT, 1)
        whole = sparse.hstack([design, extra], format="csr")
        weights = _regress(whole, answers, penalty, counts_for)[:-1]
        weights[-1] *= _ECHO_SCALE
        return weights

    return np.hstack(
        [
            solve(echo, [grades >= 1, grades == 2], _GRADE_PENALTY),
            solve(0 * echo, [reasons == name for name in REASONS], _REASON_PENALTY),
        ]
    )


def _fit_sentences(data: Data, lexicon: Lexicon, sentiment: Floats, quick: Floats) -> Floats:
    """Only reviews have grades, so a grade above 0 is credited to the likeliest sentences."""

    def design_of(sentences: list[str]) -> sparse.csr_array:
        return features_of(count_sentences(sentences, lexicon), lexicon).for_grades(sentiment)[0]

    by_example = [sentences_of(example.review.text) for example in data.examples]
    owner = np.repeat(np.arange(len(by_example)), list(map(len, by_example)))
    graded = design_of([sentence for sentences in by_example for sentence in sentences])
    odds = graded @ quick[:-1, 0]
    best = np.full(len(by_example), -np.inf)
    np.maximum.at(best, owner, odds)
    telling = np.array([example.grade > 0 for example in data.examples])[owner]
    used = np.flatnonzero(~telling | (odds == best[owner]) | (odds > 0))

    # Graded reviews are cut short, so in them plain narration ("We ordered the soup") usually
    # opens a complaint. Long, happy reviews show that it is routine in itself.
    happy = [review.text for review in data.reviews if _lends_routine(review)]
    routine = design_of([sentence for text in happy for sentence in sentences_of(text)])
    answers = np.concatenate([telling[used], np.zeros(routine.shape[0], np.bool_)])
    return _regress(sparse.vstack([graded[used], routine], format="csr"), [answers], _GRADE_PENALTY)


def _lends_routine(review: Text) -> bool:
    step = _ROUTINE_SAMPLING.get(review.corpus)
    return review.stars == 5 and step is not None and crc32(review.text.encode()) % step == 0


def _teaches_sentiment(review: Text) -> bool:
    if not review.stars or review.stars == 3:
        return False
    # Nearly all attraction reviews are praise, and a tenth of that is plenty.
    plentiful = review.corpus == "attraction_reviews" and review.stars > 3
    return not plentiful or crc32(review.text.encode()) % 10 == 0


def _fit_sentiment(starred: list[Text], lexicon: Lexicon) -> Floats:
    # Passages are short, so the ends of long reviews are examples too.
    texts, praise = [], []
    for review in starred:
        parts = dict.fromkeys([review.text, review.text[:_OPENING], review.text[-_OPENING:]])
        texts += parts
        praise += [(review.stars or 0) > 3] * len(parts)
    design = features_of(count_texts(texts, lexicon), lexicon).for_sentiment()
    balance = compute_sample_weight("balanced", praise)
    return _regress(design, [np.array(praise)], _SENTIMENT_PENALTY, balance)


def _regress(
    design: sparse.csr_array,
    answers: list[np.ndarray],
    penalty: float,
    counts_for: Floats | None = None,
) -> Floats:
    model = LogisticRegression(C=1 / penalty, fit_intercept=False, solver="newton-cg")
    return np.column_stack([model.fit(design, answer, counts_for).coef_[0] for answer in answers])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--output", type=Path, default=WEIGHTS_FILE)
    options = parser.parse_args()
    save_weights(fit(load_data(options.data)), options.output)


if __name__ == "__main__":
    main()
