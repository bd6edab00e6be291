"""Runs the quantised MiniLM network."""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from hashlib import sha256

import numpy as np

from modeling.common.errors import SchemeUnavailableError
from modeling.reader.runtime import open_session, usable_cores
from modeling.reader.vocabulary import compiled_tokenizer
from modeling.schemes.outlier.encoders.base import Vectors
from modeling.schemes.outlier.encoders.files import NETWORK_DIGEST, TOKENIZER_DIGEST, ModelFiles

_MOST_TOKENS = 128
_MOST_CHARACTERS = 4000  # far more than those tokens span
# Part of every cache key. Change it with anything here that changes a vector.
_RECIPE = b"mean of 128 tokens, one text a call"


class MiniLM:
    def __init__(self, files: ModelFiles) -> None:
        vocabulary, network = files.tokenizer.read_bytes(), files.network.read_bytes()
        self.fingerprint = sha256(_RECIPE + vocabulary + network).digest()

        # Most damage would still load, and silently change every ranking.
        settings = json.loads(vocabulary)
        if sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest() != TOKENIZER_DIGEST:
            raise ValueError(f"{files.tokenizer.name} is damaged, or another model's")
        if sha256(network).hexdigest() != NETWORK_DIGEST:
            raise ValueError(f"{files.network.name} is damaged, or another model's")

        self._tokenizer, self._session = compiled_tokenizer(settings), open_session(network)

    def encode(self, texts: Sequence[str]) -> Vectors:
        # The network picks one quantisation scale for a whole batch, so batch mates and padding
        # would move a text's vector (to a cosine of 0.975). Each text runs alone, on one thread.
        with ThreadPoolExecutor(usable_cores()) as threads:
            return np.stack(list(threads.map(self._encode_one, texts)))

    def _encode_one(self, text: str) -> Vectors:
        readable = text[:_MOST_CHARACTERS].encode(errors="replace").decode()
        *body, closing = self._tokenizer.encode(readable).ids
        ids = np.array([[*body[: _MOST_TOKENS - 1], closing]], np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        total = self._session.run(None, inputs)[0][0].sum(axis=0)
        return total / np.sqrt(np.square(total).sum())


@lru_cache(maxsize=1)
def load_minilm(files: ModelFiles) -> MiniLM:
    try:
        return MiniLM(files)
    except Exception as error:  # onnxruntime's errors derive straight from Exception
        raise SchemeUnavailableError(
            f"its language model cannot be loaded ({error}). Delete {files.network.resolve()} and "
            f"{files.tokenizer.resolve()}, and fetch them again."
        ) from error
