"""What is taken from the pretrained models: vocabularies, pruned encoders and sentence vectors."""

import random
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
import regex
import torch
import wordfreq

from modeling.reader.answers import SENTENCE_WIDTH, VECTOR
from modeling.reader.vocabulary import Vocabulary, compiled_tokenizer
from training.data import Example
from training.fitting import Encoded, batches, encode, passage_of
from training.networks import MULTILINGUAL, Base, Encoder, padded

LANGUAGES = ("en", "es", "fr", "de", "it", "pt", "nl", "ru", "zh", "ja")
_KEPT_TOKENS = 76_000
_WORDS_A_LANGUAGE = 80_000
_SCRIPTS = r"\p{Latin}\p{Cyrillic}\p{Hiragana}\p{Katakana}\p{Common}"


def smaller_vocabulary(texts: Sequence[str]) -> tuple[dict[str, Any], list[int]]:
    """The multilingual tokenizer with the tokens that LANGUAGES use most, and their old numbers."""
    settings = MULTILINGUAL.tokenizer()
    pieces, tokenizer = settings["model"]["vocab"], compiled_tokenizer(settings)
    use: Counter[int] = Counter()
    for language in LANGUAGES:
        frequencies = wordfreq.get_frequency_dict(language)
        words = wordfreq.top_n_list(language, _WORDS_A_LANGUAGE)
        # The lists are in lower case and simplified Chinese, and have a space before each word.
        unspaced = language in ("zh", "ja")
        for spell, share in ((str, 1), ("、{}".format, 1) if unspaced else (str.title, 0.15)):
            for word, found in zip(
                words, tokenizer.encode_batch(list(map(spell, words))), strict=True
            ):
                use.update(dict.fromkeys(found.ids, share * frequencies[word]))
    for found in tokenizer.encode_batch(list(texts)):
        use.update(dict.fromkeys(found.ids, 1e-6))
    for number, (piece, score) in enumerate(pieces):
        if number < 4 or regex.fullmatch(rf"[{_SCRIPTS}\p{{Han}}]", piece):
            use[number] += 1
        elif regex.fullmatch(r"[\p{Han}\p{Hiragana}\p{Katakana}ー]+", piece):
            use[number] += float(np.exp(score))
    kept = sorted(number for number, _ in use.most_common(_KEPT_TOKENS))
    settings["model"]["vocab"] = [[pieces[n][0], round(pieces[n][1], 2)] for n in kept]
    settings["added_tokens"] = []
    return settings, kept


@torch.no_grad()
def prune(encoder: Encoder, sample: Sequence[Encoded], vocabulary: Vocabulary, width: int) -> None:
    """Narrows each layer's feed-forward part, which is two thirds of its work."""
    encoder.eval()
    seen: dict[torch.nn.Module, list[torch.Tensor]] = {layer.narrow: [] for layer in encoder.layers}
    hooks = [
        part.register_forward_pre_hook(lambda part, inputs: seen[part].append(inputs[0]))
        for part in seen
    ]
    for batch in batches(sample, vocabulary, 1000):
        encoder(batch.tokens, batch.present)
    for hook, layer in zip(hooks, encoder.layers, strict=True):
        hook.remove()
        layer.prune(torch.cat(seen[layer.narrow]), width)


class Teacher:
    """A whole base's vectors for texts. It is slow, so they are kept in a folder."""

    def __init__(self, base: Base, layers: int, folder: Path) -> None:
        self._base, self._layers, self._folder = base, layers, folder

    @torch.no_grad()
    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        known = {}
        for file in self._folder.glob("meanings-*.npz"):
            with np.load(file) as saved:
                known |= zip(saved["sentences"].tolist(), saved["vectors"], strict=True)
        if missing := sorted(set(texts) - known.keys(), key=len):
            network, vocabulary = self._loaded
            vectors = []
            for batch in batches(
                encode([Example(s, "") for s in missing], vocabulary), vocabulary, 1000
            ):
                total = padded(network.states(batch.tokens, batch.present), batch.present).sum(1)
                vectors += list(torch.nn.functional.normalize(total).half().numpy())
            name = f"meanings-{crc32(''.join(missing).encode())}.npz"
            self._folder.mkdir(parents=True, exist_ok=True)
            np.savez_compressed(self._folder / name, sentences=missing, vectors=vectors)
            known |= zip(missing, vectors, strict=True)
        return np.array([known[text] for text in texts], np.float32)

    @cached_property
    def _loaded(self) -> tuple[Encoder, Vocabulary]:
        network = Encoder(self._base.weights(), self._layers).eval()
        return network, Vocabulary(self._base.tokenizer())


class Meanings:
    """The whole multilingual base's sentence vectors, in their main directions.

    Every network learns to give these, so vectors compare across networks and languages.
    """

    def __init__(self, texts: Sequence[str], folder: Path) -> None:
        self._texts, self._teacher = texts, Teacher(MULTILINGUAL, 12, folder)

    def teach(self, members: Sequence[Encoded]) -> None:
        """A third of them, since the teacher is slow."""
        chosen = [m for m in members if crc32(m.example.text.encode()) % 3 == 0]
        sentences = [_sentences(member.example.text) for member in chosen]
        sample = [
            s for text in random.Random(0).sample(self._texts, 1200) for s in _sentences(text)[:2]
        ]
        every = [*sample, *(one for own in sentences for one in own)]
        known = dict(zip(every, self._teacher.vectors(every), strict=True))
        spread = np.array([known[sentence] for sentence in sample], np.float64)
        centre = spread.mean(0)
        directions = np.linalg.svd(spread - centre, full_matrices=False)[2][
            : VECTOR.stop - VECTOR.start
        ]
        for member, own in zip(chosen, sentences, strict=True):
            member.taught = np.full((len(own), SENTENCE_WIDTH), np.nan, np.float16)
            member.taught[:, VECTOR] = (
                np.array([known[one] for one in own]) - centre
            ) @ directions.T


def _sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in passage_of(text).sentences]
