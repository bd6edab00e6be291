"""Fits the shipped weights: python -m training.fit DATA_FOLDER"""

import argparse
from pathlib import Path
from zlib import crc32

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from modeling.arrays import Floats
from modeling.explanations import REASONS
from modeling.surprise.echo import echoes, rounded
from modeling.surprise.features import features_of
from modeling.surprise.weights import WEIGHTS_FILE, Heads, Lexicon, Weights, save_weights
from training.data import Data, Text, load_data
from training.lexicon import build_lexicon, count_texts

_OPENING = 200
_ECHO_SCALE = 3


def fit(data: Data) -> Weights:
    starred = [review for review in data.reviews if _teaches_sentiment(review)]
    unstarred = [review.text for review in data.reviews if not review.stars]
    texts = [example.review.text for example in data.examples]
    lexicon = build_lexicon(texts, [*(review.text for review in starred), *unstarred])
    sentiment = _fit_sentiment(starred, lexicon)

    features = features_of(count_texts(texts, lexicon), lexicon)
    design, _ = features.for_grades(sentiment)
    in_context = np.array([example.in_context for example in data.examples])
    venue = np.unique([example.review.venue for example in data.examples], return_inverse=True)[1]
    echo = np.zeros(len(texts))
    echo[in_context] = echoes(rounded(features.meaning[in_context]), venue[in_context])

    # The last column absorbs the second grader's strictness, and its weight is dropped.
    extra = sparse.csr_array(np.column_stack([echo * _ECHO_SCALE, ~in_context]))
    design = sparse.hstack([design, extra], format="csr")
    grades = np.array([example.grade for example in data.examples])
    grade = _regress(design, [grades >= 1, grades == 2], penalty=0.5)[:-1]
    grade[-1] *= _ECHO_SCALE

    reasons = np.array([example.reason for example in data.examples])
    without_echo = sparse.hstack([design[:, :-2], design[:, -1:]], format="csr")
    reason = _regress(without_echo, [reasons == name for name in REASONS], penalty=0.25)[:-1]
    return Weights(lexicon, Heads(sentiment, grade, reason))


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
    return _regress(design, [np.array(praise)], penalty=0.5, balanced=True)


def _regress(
    design: sparse.csr_array, answers: list[np.ndarray], penalty: float, balanced: bool = False
) -> Floats:
    model = LogisticRegression(
        C=1 / penalty,
        fit_intercept=False,
        class_weight="balanced" if balanced else None,
        solver="newton-cg",
    )
    return np.column_stack([model.fit(design, answer).coef_[0] for answer in answers])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--output", type=Path, default=WEIGHTS_FILE)
    options = parser.parse_args()
    save_weights(fit(load_data(options.data)), options.output)


if __name__ == "__main__":
    main()
