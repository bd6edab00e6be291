"""Passages as a network's tokens, and where in the text each token is."""

import json
import unicodedata
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from modeling.text.sentences import Span

_MOST_TOKENS = 500  # the networks know 512 places


class Passage(NamedTuple):
    """Neighbouring sentences, which are read together."""

    text: str
    sentences: tuple[Span, ...]  # within `text`

    @classmethod
    def of(cls, text: str, sentences: Sequence[Span]) -> "Passage":
        first, last = sentences[0][0], sentences[-1][1]
        return cls(text[first:last], tuple((a - first, b - first) for a, b in sentences))


# The tokens of each sentence of a passage.
Tokens = list[list[int]]


def compiled_tokenizer(settings: dict[str, Any]) -> Any:
    from tokenizers import Tokenizer

    tokenizer: Any = Tokenizer.from_str(
        json.dumps(settings | {"padding": None, "truncation": None})
    )
    # tokenizers 1 encodes only once compiled, and sentence-transformers still installs 0.x.
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer


class Vocabulary:
    def __init__(self, settings: dict[str, Any]) -> None:
        self.opening, self.closing = _marks(settings)
        # Without its special tokens, "[SEP]" in a review is only text.
        self._tokenizer = compiled_tokenizer(
            settings | {"added_tokens": [], "post_processor": None}
        )

    def tokenise(self, passages: Sequence[Passage]) -> list[Tokens]:
        sentences = [
            passage.text[start:end].encode(errors="replace").decode()
            for passage in passages
            for start, end in passage.sentences
        ]
        found = iter(self._tokenizer.encode_batch(sentences))
        return [
            [
                next(found).ids[: _MOST_TOKENS // len(passage.sentences)] or [self.closing]
                for _ in passage.sentences
            ]
            for passage in passages
        ]

    def spans(self, passage: Passage, tokens: Tokens) -> list[Span]:
        """tokenizers 1 gives no offsets, so each token is looked for after the one before it."""
        folded, spellings, spans = passage.text.translate(_FOLDED), self._spellings, []
        for (cursor, end), of_sentence in zip(passage.sentences, tokens, strict=True):
            for token in of_sentence:
                start = folded.find(spellings[token], cursor, end)
                if start < 0:
                    start = cursor
                else:
                    cursor = start + len(spellings[token])
                spans.append((start, cursor))
        return spans

    @cached_property
    def _spellings(self) -> dict[int, str]:
        return {
            number: token.removeprefix("##").removeprefix("▁").translate(_FOLDED)
            for token, number in self._tokenizer.get_vocab().items()
        }


def _marks(settings: dict[str, Any]) -> tuple[int, int]:
    """The tokens that open and close a passage."""
    template = settings["post_processor"]
    opening, _, closing = (part.get("SpecialToken", {}).get("id") for part in template["single"])
    return tuple(template["special_tokens"][name]["ids"][0] for name in (opening, closing))


class _Folded(dict[int, str]):
    """Drops case, accents and width, and keeps the length."""

    def __missing__(self, code: int) -> str:
        self[code] = unicodedata.normalize("NFKD", chr(code))[0].lower()[0]
        return self[code]


_FOLDED = _Folded()
