"""Rebuilds the reader's weights: python -m training.build DATA WORK

Each stage saves its result in the folder WORK, and is not done again while that is there.
"""

import argparse
import gzip
import json
import logging
import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from modeling.common.batches import batched
from modeling.reader.answers import SENTENCE_WIDTH
from modeling.reader.fitted import save_fitted
from modeling.reader.networks import (
    CHECKSUMS,
    ENGLISH_ENCODER,
    MULTILINGUAL_ENCODER,
    SKIMMER,
    WEIGHTS,
    Network,
)
from modeling.reader.vocabulary import Vocabulary
from modeling.text.sentences import passages, sentence_spans
from training.bases import Meanings, prune, smaller_vocabulary
from training.data import GRADED_CORPORA, Data, Example, is_for_tuning
from training.export import export_encoder, export_skimmer
from training.fitting import Encoded, batches, encode, fit, passage_of
from training.networks import ENGLISH, MULTILINGUAL, Encoder, Skimmer
from training.stars import refit_stars

logger = logging.getLogger("training.build")

_TAUGHT_PASSAGES = dict.fromkeys(GRADED_CORPORA, 20_000) | {
    "restaurant_reviews": 22_000,
    "hotel_reviews": 16_000,
    "attraction_reviews": 6000,
}
_ITEM_CORPORA = "attraction_reviews", "restaurant_reviews"
_STARRED_PASSAGES = {"attraction_reviews": 80_000, "hotel_reviews": 30_000}


def drawn(members: Sequence[Encoded], passes: float) -> list[Encoded]:
    """Shuffled passes over them. Real incidents count double, and MAMS's odd sentences less."""

    def weight(example: Example) -> float:
        real_incident = example.incident and example.source != "invented"
        return 2 if real_incident else 0.35 if example.corpus == "mams" else 1

    order: list[Encoded] = []
    while passes > 0:
        share, passes = min(passes, 1), passes - 1
        one = [m for m in members for _ in range(int(share * weight(m.example) + random.random()))]
        order += random.sample(one, len(one))
    return order


def mixed(*parts: list[Encoded]) -> list[Encoded]:
    """Spreads each part evenly over the whole, in its own order."""
    placed = [((n + random.random()) / len(part), m) for part in parts for n, m in enumerate(part)]
    return [member for _, member in sorted(placed, key=lambda pair: pair[0])]


class Build:
    def __init__(self, data: Data, work: Path) -> None:
        self.data, self.work = data, work
        self.examples = [example for example in data.examples() if not is_for_tuning(example)]
        texts = [r.text for r in data.reviews.values() if r.corpus != "attraction_reviews"]
        self._meanings = Meanings(texts, work)
        self.english_vocabulary = Vocabulary(ENGLISH.tokenizer())

    def _stage(self, name: str, make: Callable[[], Any]) -> Any:
        if not (path := self.work / f"{name}.pt").exists():
            logger.info("Stage %s", name)
            random.seed(name)
            torch.manual_seed(random.getrandbits(32))
            torch.save(make(), path)
        return torch.load(path, weights_only=False)

    def _encoded(self, examples: Sequence[Example], vocabulary: Vocabulary) -> list[Encoded]:
        members = encode(examples, vocabulary)
        self._meanings.teach(members)
        return members

    @cached_property
    def _english(self) -> list[Encoded]:
        return self._encoded(
            [e for e in self.examples if e.language == "en"], self.english_vocabulary
        )

    def _from(self, *corpora: str) -> list[Encoded]:
        return [member for member in self._english if member.example.corpus in corpora]

    @cached_property
    def _ungraded(self) -> list[Encoded]:
        return [member for member in self._english if member.example.corpus not in GRADED_CORPORA]

    def general(self) -> Encoder:
        """Has seen nothing of the three corpora that are graded by venue."""

        def make() -> Encoder:
            encoder = Encoder(ENGLISH.weights(), layers=5)
            prune(encoder, random.sample(self._ungraded, 800), self.english_vocabulary, width=512)
            fit(
                encoder,
                drawn(self._ungraded, 2),
                self.english_vocabulary,
                rate=2e-4,
                last_rate=6e-5,
            )
            return encoder

        return self._stage("general", make)

    def without(self, corpus: str) -> Encoder:
        """Has seen nothing of this corpus, and so is what measures a new source."""
        encoder = self.general()

        def make() -> Encoder:
            others = self._from(*(name for name in GRADED_CORPORA if name != corpus))
            order = mixed(
                drawn(others, 1), drawn(self._ungraded, 0.12), drawn(self._from("invented"), 0.5)
            )
            fit(encoder, order, self.english_vocabulary, rate=1.5e-4, word_rate=6e-4)
            return encoder

        return self._stage(f"without-{corpus}", make)

    def english(self) -> Encoder:
        """Starts from the mean of those three (Wortsman and others, Model Soups, 2022)."""

        def make() -> Encoder:
            encoder, *others = map(self.without, GRADED_CORPORA)
            opinions = [member for member in self._english if member.example.targets]
            states = [one.state_dict() for one in (encoder, *others)]
            encoder.load_state_dict({k: sum(s[k] for s in states) / len(states) for k in states[0]})
            order = mixed(
                drawn(self._english, 1), drawn(self._from("invented"), 1.5), drawn(opinions, 0.4)
            )
            fit(encoder, order, self.english_vocabulary, rate=1.3e-4, word_rate=6e-4)
            return encoder

        return self._stage("english", make)

    def multilingual_tokens(self) -> tuple[dict[str, Any], list[int]]:
        return self._stage("tokens", lambda: smaller_vocabulary([e.text for e in self.examples]))

    def multilingual(self) -> Encoder:
        def make() -> Encoder:
            settings, kept = self.multilingual_tokens()
            vocabulary = Vocabulary(settings)
            members = self._encoded(self.examples, vocabulary)
            foreign = [member for member in members if member.example.language != "en"]
            english = [member for member in members if member.example.language == "en"]
            # Incidents and opinions carry over from English best, and need the most examples.
            rich = [
                m
                for m in english
                if m.example.source == "invented" or m.example.incident or m.example.targets
            ]
            encoder = Encoder(MULTILINGUAL.weights(), layers=6)
            encoder.words = encoder.words[kept]
            prune(
                encoder, random.sample(foreign, 900) + random.sample(english, 200), vocabulary, 768
            )
            invented = [member for member in members if member.example.source == "invented"]
            order = mixed(
                drawn(foreign, 2.6), drawn(invented, 1), drawn(rich, 1), drawn(english, 0.2)
            )
            fit(encoder, order, vocabulary, rate=1.7e-4, word_rate=2e-4)
            return encoder

        return self._stage("multilingual", make)

    def _unlabelled(self, corpora: dict[str, int]) -> list[Encoded]:
        """So many passages of each corpus, with their reviews' stars."""
        found = defaultdict(list)
        for review in self.data.fitting_reviews().values():
            if review.corpus in corpora:
                found[review.corpus] += [
                    Example(review.text[run[0][0] : run[-1][1]], review.corpus, stars=review.stars)
                    for run in passages(sentence_spans(review.text))
                ]
        drawn = (random.sample(own, min(corpora[name], len(own))) for name, own in found.items())
        examples = [example for own in drawn for example in own if not is_for_tuning(example)]
        return encode(examples, self.english_vocabulary)

    def _skimmed(self, order: list[Encoded]) -> Skimmer:
        skimmer = Skimmer(ENGLISH.weights()["embeddings.word_embeddings.weight"])
        fit(skimmer, order, self.english_vocabulary, rate=3e-3, tokens_a_step=8000)
        return skimmer

    def skimmer(self) -> Skimmer:
        """Learns from the labels, from stars, and from the English encoder's answers."""

        def make() -> Skimmer:
            self.export(self.work / "teacher", english=self.english())
            teacher = Network(ENGLISH_ENCODER, self.work / "teacher")
            taught = self._unlabelled(_TAUGHT_PASSAGES)
            for some in batched(taught, 20_000):
                records = teacher.records([passage_of(member.example.text) for member in some])
                for member, record in zip(some, records, strict=True):
                    answers = np.frombuffer(record, "<f2", len(member.tokens) * SENTENCE_WIDTH)
                    member.taught = answers.reshape(-1, SENTENCE_WIDTH).copy()
            starred = self._unlabelled(_STARRED_PASSAGES)
            labelled = drawn(self._english, 2) + drawn(self._from("invented"), 2)
            random.shuffle(labelled)
            return self._skimmed(mixed(drawn(taught, 3), drawn(starred, 1), labelled))

        skimmer = self._stage("skimmer", make)
        starred = [r for r in self.data.fitting_reviews().values() if r.corpus in _ITEM_CORPORA]
        refit_stars(skimmer, starred, self.english_vocabulary)
        return skimmer

    def export_held_out(self, corpus: str) -> None:
        """For training.evaluate. Its skimmer has no teacher, and is the weaker for it."""
        others = [member for member in self._english if member.example.corpus != corpus]
        skimmer = self._stage(f"skimmer-without-{corpus}", lambda: self._skimmed(drawn(others, 3)))
        networks = {"english": self.without(corpus), "multilingual": self.multilingual()}
        self.export(self.work / f"without-{corpus}", skimmer=skimmer, **networks)

    def export(self, folder: Path, **networks: nn.Module) -> None:
        """Writes the networks under their names, with their vocabularies and checksums."""
        folder.mkdir(exist_ok=True)
        for name, network in networks.items():
            foreign = name == MULTILINGUAL_ENCODER
            settings = self.multilingual_tokens()[0] if foreign else ENGLISH.tokenizer()
            content = json.dumps(settings, ensure_ascii=False).encode()
            file = f"{name if foreign else ENGLISH_ENCODER}.json.gz"
            (folder / file).write_bytes(gzip.compress(content, mtime=0))
            vocabulary = Vocabulary(settings)
            own = [example for example in self.examples if foreign != (example.language == "en")]
            sample = batches(
                encode(random.Random(0).sample(own, 400), vocabulary), vocabulary, 1000
            )
            write = export_skimmer if name == SKIMMER else export_encoder
            write(network, sample, folder / f"{name}.onnx")
        files = sorted([*folder.glob("*.onnx"), *folder.glob("*.json.gz")])
        checksums = {file.name: sha256(file.read_bytes()).hexdigest() for file in files}
        (folder / CHECKSUMS).write_text(json.dumps(checksums, indent=2) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--only", choices=("english", "multilingual"), help="Fit one, and stop.")
    arguments = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("training").setLevel(logging.INFO)
    arguments.work.mkdir(exist_ok=True)
    build = Build(Data(arguments.data), arguments.work)
    if arguments.only:
        getattr(build, arguments.only)()
        return
    build.export(
        WEIGHTS, english=build.english(), multilingual=build.multilingual(), skimmer=build.skimmer()
    )
    save_fitted(example.text for example in build.examples if example.source != "invented")
    for corpus in GRADED_CORPORA:
        build.export_held_out(corpus)


if __name__ == "__main__":
    main()
