"""The peer for `samr rank`: a script that only reads a file and fits tomotopy's LDA."""

import csv
import gzip
import os
import re
import sys
from collections.abc import Iterable
from typing import Any

import tomotopy

from modeling.common.phrasing import ENGLISH_STOP_WORDS

TOPICS, SWEEPS = 20, 200


def lda_of(documents: Iterable[list[str]], min_count: int = 0) -> Any:
    model = tomotopy.LDAModel(k=TOPICS, min_cf=min_count, seed=0)
    for words in documents:
        if words:
            model.add_doc(words)
    return model


def train(model: Any) -> None:
    model.train(SWEEPS, workers=os.cpu_count())


def main(path: str) -> None:
    opener = gzip.open if path.endswith(".gz") else open
    words_in = re.compile(r"[a-z][a-z']+").findall
    with opener(path, "rt", encoding="utf-8", newline="") as file:
        documents = (
            [word for word in words_in(row["text"].lower()) if word not in ENGLISH_STOP_WORDS]
            for row in csv.DictReader(file)
        )
        model = lda_of(documents, min_count=5)
    train(model)


if __name__ == "__main__":
    main(sys.argv[1])
