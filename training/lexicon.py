"""Rebuilds the lexicon that themes are found with: python -m training.lexicon WORK REVIEWS...

Do it after training.build, as part of it is fitted to the reader's vectors. The files of English
reviews only say which words to take.
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np
import wordfreq

from modeling.changes.lexicon import LEXICON, SPARE_ROWS, Lexicon
from modeling.changes.reading import cached_records
from modeling.changes.records import STATEMENT, Statements
from modeling.changes.wording import stems_in
from modeling.common.arrays import unit_rows
from modeling.files.reviews import read_reviews
from modeling.reader.reading import Reader
from modeling.text.words import words_in
from training.bases import Teacher
from training.networks import ENGLISH
from training.problems import FOR_FITTING, Problem, read_problems

_FEWEST_USES, _GENERAL_WORDS = 5, 20_000  # in the reviews, and the commonest of English besides
_COMMON = 10_000  # stems, which set the directions
_WIDTH, _LENGTH = 128, 80  # of a stem's vector
_STEM_SHRINKAGE, _READER_SHRINKAGE = 1, 0.4  # of the mean variance, added in every direction
_VAGUE = (
    *("Very disappointing.", "Never again.", "It was absurd.", "That is ridiculous."),
    *("Do not waste your time or money.", "What a terrible experience!", "Such a shame."),
    *("We will not be coming back.", "I would not recommend this place to anyone."),
    *("Worst place ever, avoid it.", "Not what I expected at all.", "Something was just wrong."),
    *("Do not stay here.", "Go somewhere else.", "The hotel was a big disappointment."),
    *("This restaurant is awful.", "I could not believe it.", "Unacceptable.", "Big mistake."),
    *("We were not happy.", "Nothing special.", "I will never order from here again."),
    *("Not likely to visit again.", "Save your time.", "I have never seen anything like it."),
)


def common_words(reviews: list[Path]) -> dict[int, str]:
    """A word for each stem: the one that reviews use most, so "elevator" and not "elevated"."""
    texts = (one.text for path in reviews for one in read_reviews(path.read_bytes()).reviews)
    uses = Counter(word for text in texts for word in set(words_in(text)))
    in_reviews = [word for word, count in uses.most_common() if count >= _FEWEST_USES]
    words: dict[int, str] = {}
    for entry in (*in_reviews, *wordfreq.top_n_list("en", _GENERAL_WORDS)):
        for stem, word in stems_in(entry, 0).items():
            if word.isalpha() and word.isascii():
                words.setdefault(stem, word)
    return words


def word_vectors(words: list[str], work: Path) -> np.ndarray:
    vectors = Teacher(ENGLISH, 6, work / "words").vectors(words)
    vectors -= vectors[:_COMMON].mean(axis=0)
    directions = np.linalg.svd(vectors[:_COMMON], full_matrices=False)[2][:_WIDTH]
    return vectors @ directions.T


def telling_statements(problem: Problem) -> Statements:
    """Of each English wording, the sentence that is most about the problem."""
    records = cached_records([*problem.sentences, *problem.reviews], Reader())
    read = [np.frombuffer(record, STATEMENT) for record in records if record]
    centre = sum(rows["vector"][0].astype(float) for rows in read[: len(problem.sentences)])
    return np.array([rows[(rows["vector"] @ centre).argmax()] for rows in read])


def whitening(groups: list[np.ndarray], shrinkage: float) -> np.ndarray:
    """Within-class covariance normalisation."""
    offsets = np.vstack([group - group.mean(axis=0) for group in groups])
    variances, directions = np.linalg.eigh(offsets.T @ offsets)
    return (directions / np.sqrt(variances / variances.mean() + shrinkage)).astype(np.float32)


def build(work: Path, reviews: list[Path]) -> Lexicon:
    words = common_words(reviews)
    stems = np.array(list(words), np.uint32)
    known = word_vectors(list(words.values()), work)[stems.argsort()]
    spare = np.random.default_rng(0).normal(size=(SPARE_ROWS, _WIDTH))
    vectors = _LENGTH * unit_rows(np.vstack((known, spare)))
    problems = list(map(telling_statements, read_problems(FOR_FITTING)))
    plain = Lexicon(
        np.sort(stems),
        vectors.round().astype(np.int8),
        whitening([rows["vector"] for rows in problems], _READER_SHRINKAGE),
        np.frombuffer(b"".join(cached_records(_VAGUE, Reader())), STATEMENT)["vector"],
    )
    sums = unit_rows(plain.sums(np.concatenate(problems)))
    groups = np.split(sums, np.cumsum(list(map(len, problems)))[:-1])
    whitened = vectors @ whitening(groups, _STEM_SHRINKAGE)
    return plain._replace(vectors=whitened.round().astype(np.int8))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("reviews", type=Path, nargs="+")
    np.savez_compressed(LEXICON, **build(**vars(parser.parse_args()))._asdict())
