"""Chooses the words and word pairs, and gives each word a vector from WordLlama."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import wordllama
from scipy import sparse

from modeling.arrays import Ints, offsets_of
from modeling.surprise.features import count_sentences, word_pairs
from modeling.surprise.text import UNKNOWN, raw_tokens, sentence_spans, tokenise, word_form
from modeling.surprise.weights import Lexicon
from training.cues import FAMILIES, families_of

DIMENSIONS = 128
_LEAST_WORD_COUNT = 3
_LEAST_PAIR_COUNT = 3
_LEAST_PAIR_COUNT_UNGRADED = 25


def build_lexicon(graded: Sequence[str], others: Sequence[str]) -> Lexicon:
    words = _words([*graded, *others])
    vocabulary = {word: number for number, word in enumerate(words)}
    pairs = np.union1d(
        _pairs(graded, vocabulary, _LEAST_PAIR_COUNT),
        _pairs(others, vocabulary, _LEAST_PAIR_COUNT_UNGRADED),
    )
    families = np.array([families_of(word) for word in words])
    size = len(words) + len(pairs)
    draft = Lexicon(np.array(words), pairs, np.ones(size), np.empty(0, np.int8), families)
    used = count_texts(graded, draft)[:, :size].sign().sum(axis=0)
    rarity = np.log((len(graded) + 1) / (used + 1)) + 1
    return replace(draft, rarity=rarity, vectors=_vectors(words, used[: len(words)]))


def count_texts(texts: Sequence[str], lexicon: Lexicon) -> sparse.csr_array:
    by_text = [sentences_of(text) for text in texts]
    offsets = offsets_of(np.fromiter(map(len, by_text), np.int64))
    owners = sparse.csr_array((np.ones(offsets[-1]), np.arange(offsets[-1]), offsets))
    return owners @ count_sentences([part for parts in by_text for part in parts], lexicon)


@cache
def sentences_of(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


@cache
def _forms(text: str) -> frozenset[str]:
    return frozenset(map(_form, raw_tokens(text)))


_form = cache(word_form)


def _words(texts: Sequence[str]) -> list[str]:
    counts = Counter(word for text in texts for word in _forms(text))
    common = {word for word, count in counts.items() if count >= _LEAST_WORD_COUNT}
    # Words that these reviews seldom use keep a meaning at other kinds of venue.
    tokens = _wordllama().tokenizer.get_vocab()
    general = {token[1:] for token in tokens if re.fullmatch("▁[a-z]{5,}", token)}
    listed = {entry.rstrip("*") for entries in FAMILIES.values() for entry in entries}
    related = {word for word in counts if any(families_of(word))}
    words = common | general | related | set(map(word_form, listed))
    return ["", *sorted(word for word in words if 0 < len(word) <= 20)]


def _pairs(texts: Sequence[str], vocabulary: dict[str, int], least: int) -> Ints:
    tokens = tokenise([part for text in texts for part in sentences_of(text)], vocabulary)
    keys, counts = np.unique(word_pairs(tokens, len(vocabulary))[0], return_counts=True)
    return keys[counts >= least]


@cache
def _wordllama() -> wordllama.WordLlamaInference:
    package = Path(wordllama.__file__).parent  # the weights come in the wheel
    return wordllama.WordLlama.load(cache_dir=package, disable_download=True)


@cache
def _vector(word: str) -> np.ndarray:
    model = _wordllama()
    pieces = model.tokenizer.encode(word, add_special_tokens=False).ids
    return model.embedding[pieces, :DIMENSIONS].sum(axis=0)


def _vectors(words: list[str], used: np.ndarray) -> np.ndarray:
    vectors = np.array([_vector(word) for word in words])
    # Without the direction that all reviews share, likeness measures what sets two apart.
    common = used @ vectors
    vectors -= np.outer(vectors @ common, common) / (common @ common)
    vectors[UNKNOWN] = 0
    return np.rint(vectors / vectors.std() * 8).clip(-127, 127).astype(np.int8)
