"""The shipped networks: passages in, a record for each out.

A record is float16: the answers of each sentence and then, from an encoder, those of each token.
"""

import gzip
import json
import os
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property
from hashlib import sha256
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from modeling.common.arrays import offsets_of
from modeling.common.batches import batched
from modeling.common.errors import SchemeUnavailableError
from modeling.reader import answers as column
from modeling.reader.vocabulary import Passage, Tokens, Vocabulary


def open_session(network: bytes) -> Any:
    # Its official builds send telemetry unless this is set before the import.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    # That fused operator takes ten times as long as the two that it replaces.
    return onnxruntime.InferenceSession(
        network, options, ["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
    )


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


WEIGHTS = Path(__file__).with_name("weights")
CHECKSUMS = "checksums.json"
SKIMMER, ENGLISH_ENCODER, MULTILINGUAL_ENCODER = "skimmer", "english", "multilingual"

# INSIDE, OPENS, NAMED and POLARITY, then the number of the likeliest aspect.
TOKEN_WIDTH = 7
_TOKENS_A_CALL = 768
# Part of every cache key. Change it with anything that changes a record.
_RECIPE = "1"


class Network:
    """Its files load when first needed, so a text that was read before costs neither."""

    def __init__(self, name: str, folder: Path) -> None:
        self._folder, self._network_file = folder, f"{name}.onnx"
        self._vocabulary_file = f"{ENGLISH_ENCODER if name == SKIMMER else name}.json.gz"
        try:
            self._checksums = json.loads((folder / CHECKSUMS).read_bytes())
            made_of = [
                self._checksums[file] for file in (self._network_file, self._vocabulary_file)
            ]
        except (OSError, ValueError, KeyError):
            raise _damaged(CHECKSUMS) from None
        self.fingerprint = sha256(" ".join([_RECIPE, *made_of]).encode()).digest()

    def _content(self, name: str) -> bytes:
        """Most damage would still load, and silently change every answer."""
        path = self._folder / name
        if (
            not path.is_file()
            or sha256(content := path.read_bytes()).hexdigest() != self._checksums[name]
        ):
            raise _damaged(name)
        return content

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(json.loads(gzip.decompress(self._content(self._vocabulary_file))))

    @cached_property
    def _session(self) -> Any:
        return open_session(self._content(self._network_file))

    def records(self, passages: Sequence[Passage]) -> list[bytes]:
        """Only passages of one length share a call, so none is padded or depends on another."""
        session, tokens = self._session, self.vocabulary.tokenise(passages)
        by_length = defaultdict(list)
        for place, own in enumerate(tokens):
            by_length[sum(map(len, own))].append(place)
        calls = [
            places
            for length, alike in sorted(by_length.items(), reverse=True)
            for places in batched(alike, _TOKENS_A_CALL // length + 1)
        ]
        with ThreadPoolExecutor(usable_cores()) as threads:
            found = threads.map(
                lambda places: self._call(session, [tokens[p] for p in places]), calls
            )
            by_place = dict(zip(chain(*calls), chain.from_iterable(found), strict=True))
        return [by_place[place] for place in range(len(passages))]

    def _call(self, session: Any, tokens: list[Tokens]) -> list[bytes]:
        opening, closing = self.vocabulary.opening, self.vocabulary.closing
        marked = np.array([[opening, *chain(*own), closing] for own in tokens], np.int64)
        outputs = session.run(None, {"tokens": marked})[0][:, 1:-1]
        sentences = _pooled(outputs.reshape(-1, outputs.shape[2]), tokens).astype("<f2")
        edges = offsets_of(np.array(list(map(len, tokens)))).tolist()
        records = [sentences[first:last].tobytes() for first, last in pairwise(edges)]
        if outputs.shape[2] < column.WIDTH:
            return records
        tags = outputs[..., column.INSIDE : column.INSIDE + TOKEN_WIDTH].astype("<f2")
        tags[..., -1] = outputs[..., column.ASPECT].argmax(axis=2)
        return [record + own.tobytes() for record, own in zip(records, tags, strict=True)]


def _pooled(outputs: NDArray[np.float32], tokens: list[Tokens]) -> NDArray[np.float32]:
    starts = offsets_of(np.array([len(sentence) for own in tokens for sentence in own]))[:-1]
    weight = np.exp(outputs[:, column.WEIGHT, None].clip(-20, 20))
    sums = np.add.reduceat(outputs[:, : column.SENTENCE_WIDTH] * weight, starts)
    sums /= np.add.reduceat(weight, starts)
    return sums


def _damaged(name: str) -> SchemeUnavailableError:
    return SchemeUnavailableError(
        f"the reader's file {name} is damaged. Install SAMR Platform again."
    )


@cache
def network(name: str, folder: Path = WEIGHTS) -> Network:
    return Network(name, folder)
