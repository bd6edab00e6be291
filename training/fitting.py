"""Examples as tensors, the loss, and the loop that lowers it."""

import logging
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from modeling.reader import answers as column
from modeling.reader.vocabulary import Passage, Tokens, Vocabulary
from modeling.text.sentences import sentence_spans
from training.data import SOURCES, Example, Target
from training.networks import padded, sentence_answers

logger = logging.getLogger(__name__)

_LONGEST_EXAMPLE = 420  # characters
_UNKNOWN = -100
_JOINED_SHARE = 0.2


@dataclass
class Encoded:
    example: Example
    tokens: Tokens
    tags: np.ndarray  # for each token: inside, opens, named, polarity and aspect
    # A teacher's answers for each sentence, NaN where it gives none.
    taught: np.ndarray | None = None

    @property
    def size(self) -> int:
        return len(self.tags) + 2


def passage_of(text: str) -> Passage:
    spans = [span for span in sentence_spans(text) if span[1] <= _LONGEST_EXAMPLE]
    return Passage(text, tuple(spans))


def encode(examples: Sequence[Example], vocabulary: Vocabulary) -> list[Encoded]:
    """Leaves out what has no letter."""
    pairs = [(e, passage) for e in examples if (passage := passage_of(e.text)).sentences]
    encoded = []
    for (example, passage), tokens in zip(
        pairs, vocabulary.tokenise([passage for _, passage in pairs]), strict=True
    ):
        tags = np.full((sum(map(len, tokens)), 5), _UNKNOWN, np.int8)
        if example.targets is not None:
            _tag(tags, np.array(vocabulary.spans(passage, tokens)), example.targets)
        encoded.append(Encoded(example, tokens, tags))
    return encoded


def _tag(tags: np.ndarray, spans: np.ndarray, targets: Sequence[Target]) -> None:
    tags[:, 0] = 0
    for target in targets:
        inside = np.flatnonzero((spans[:, 0] < target.end) & (spans[:, 1] > target.start))
        tags[inside, :2] = 1, 0
        tags[inside[:1], 1] = 1
        tags[inside, 3] = column.POLARITIES.index(target.polarity)
        if target.aspect:
            tags[inside, 2] = target.named
            tags[inside, 4] = column.ASPECTS.index(target.aspect)


class Batch:
    """Each row is the examples that share a passage."""

    def __init__(self, rows: list[list[Encoded]], vocabulary: Vocabulary) -> None:
        self.members = list(chain.from_iterable(rows))
        tokens, sentence, lengths, self.sentence_count = [], [], [], 0
        for row in rows:
            sentences = [own for member in row for own in member.tokens]
            tokens += [vocabulary.opening, *chain.from_iterable(sentences), vocabulary.closing]
            numbered = enumerate(sentences, self.sentence_count)
            sentence += [-1, *(number for number, own in numbered for _ in own), -1]
            lengths.append(sum(map(len, sentences)) + 2)
            self.sentence_count += len(sentences)
        self.tokens, self.sentence = torch.tensor(tokens), torch.tensor(sentence)
        self.present = _present(lengths)
        self.sentences_present = _present([len(member.tokens) for member in self.members])

    def answers(self, network: nn.Module) -> tuple[Tensor, Tensor]:
        """Of each sentence, and of each of the examples' own tokens."""
        outputs = network(self.tokens, self.present)
        sentences = sentence_answers(outputs, self.sentence, self.sentence_count)
        return sentences, outputs[self.sentence >= 0]


def _present(lengths: list[int]) -> Tensor:
    return torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]


def batches(
    members: Sequence[Encoded], vocabulary: Vocabulary, size: int, joined_share: float = 0
) -> Iterator[Batch]:
    """Joining strangers in one passage teaches which of its sentences an answer belongs to."""
    rows: list[list[Encoded]] = []
    filled = 0
    for member in members:
        fits = rows and sum(other.size for other in rows[-1]) + member.size < 70
        if fits and random.random() < joined_share:
            rows[-1].append(member)
        else:
            rows.append([member])
        if (filled := filled + member.size) >= size:
            yield Batch(rows, vocabulary)
            rows, filled = [], 0
    if rows:
        yield Batch(rows, vocabulary)


def _binary(odds: Tensor, labels: list) -> Tensor:
    """Summed over the labels that were given."""
    if not (given := [place for place, label in enumerate(labels) if label is not None]):
        return odds.new_zeros(())
    wanted = torch.tensor([labels[place] for place in given], dtype=torch.float32)
    return functional.binary_cross_entropy_with_logits(odds[given], wanted, reduction="sum")


def _choice(odds: Tensor, labels: Tensor) -> Tensor:
    return functional.cross_entropy(odds, labels.long(), ignore_index=_UNKNOWN, reduction="sum")


def _sentence_loss(batch: Batch, sentences: Tensor, strictness: Tensor) -> Tensor:
    """A text is as notable as its most notable sentence, and has the mean of their stars."""
    examples, present = [member.example for member in batch.members], batch.sentences_present
    by_text = padded(sentences, present)
    highest, where = by_text.masked_fill(~present[..., None], -torch.inf).max(1)
    shift = strictness[[SOURCES.index(example.source) for example in examples]]
    shift = shift * torch.tensor([[example.source != SOURCES[0]] for example in examples])
    reasons = [
        None if e.reason is None else [e.reason == name for name in column.REASONS]
        for e in examples
    ]
    kinds = [column.INCIDENTS.index(e.incident) if e.incident else _UNKNOWN for e in examples]
    telling = by_text[torch.arange(len(examples)), where[:, column.INCIDENT]]
    stars = torch.tensor([e.stars or torch.nan for e in examples]) - column.USUAL_STARS
    guessed = by_text[..., column.STARS].sum(1) / present.sum(1)
    starred = ~stars.isnan()
    incidents = [None if e.incident is None else bool(e.incident) for e in examples]
    return (
        1.5 * _binary(highest[:, column.GRADE] + shift, [e.grade for e in examples])
        + 0.4 * _binary(highest[:, column.REASON], reasons)
        + 2.5 * _binary(highest[:, column.INCIDENT], incidents)
        + 0.7 * _choice(telling[:, column.KIND], torch.tensor(kinds))
        + 0.5 * _binary(highest[:, [column.PRAISE, column.BLAME]], [e.tone for e in examples])
        + 0.2 * (guessed[starred] - stars[starred]).square().sum()
    )


def _token_loss(batch: Batch, tokens: Tensor) -> Tensor:
    tags = torch.from_numpy(np.concatenate([member.tags for member in batch.members]))
    flags, given = tokens[:, column.INSIDE : column.NAMED + 1], tags[:, :3] >= 0
    flagged = functional.binary_cross_entropy_with_logits(
        flags[given], tags[:, :3][given].float(), reduction="sum"
    )
    # A long name is one opinion, as a short one is.
    target = (tags[:, 1] == 1).cumsum(0)
    length = torch.bincount(target, (tags[:, 0] == 1).float()).clamp(min=1)[target]
    polarity = functional.cross_entropy(
        tokens[:, column.POLARITY], tags[:, 3].long(), reduction="none"
    )
    return (
        0.3 * flagged
        + 1.3 * (polarity / length).sum()
        + 0.2 * _choice(tokens[:, column.ASPECT], tags[:, 4])
    )


def _teacher_loss(batch: Batch, sentences: Tensor) -> Tensor:
    untaught = np.full((1, column.SENTENCE_WIDTH), np.nan, np.float16)
    taught = torch.from_numpy(
        np.concatenate(
            [
                untaught.repeat(len(member.tokens), 0) if member.taught is None else member.taught
                for member in batch.members
            ]
        )
    ).float()
    known = ~taught[:, column.VECTOR.start].isnan()
    alike = functional.cosine_similarity(
        sentences[known, column.VECTOR], taught[known, column.VECTOR]
    )
    known = ~taught[:, 0].isnan()
    ours, theirs = sentences[known], taught[known]
    flags = [*range(column.INCIDENT + 1), column.PRAISE, column.BLAME]
    flagged = functional.binary_cross_entropy_with_logits(
        ours[:, flags], theirs[:, flags].sigmoid(), reduction="none"
    )
    # Chances near 0 barely move the loss above, yet they decide what is shortlisted.
    ordering = [*range(column.GRADE.stop), column.INCIDENT]
    return (
        (1 - alike).sum()
        + 0.4 * flagged.sum()
        + 0.02 * (ours[:, ordering] - theirs[:, ordering]).square().sum()
    )


def fit(
    network: nn.Module,
    members: Sequence[Encoded],
    vocabulary: Vocabulary,
    *,
    rate: float,
    last_rate: float = 0,
    word_rate: float = 0,
    tokens_a_step: int = 1400,
) -> None:
    """One pass, in the order given. The rate warms up, then falls in a line to `last_rate`."""
    strictness = nn.Parameter(torch.zeros(len(SOURCES), 2))
    body = [weight for name, weight in network.named_parameters() if not name.startswith("head")]
    groups = [
        {"params": body},
        {"params": network.head.parameters(), "lr": max(rate, 1.5e-3)},
        {"params": [strictness], "lr": 2e-2},
    ]
    optimisers = [torch.optim.AdamW(groups, rate, (0.9, 0.98), weight_decay=0.02, fused=True)]
    if word_rate:
        optimisers.append(
            torch.optim.SparseAdam([network.words.requires_grad_()], word_rate, (0.5, 0.98))
        )
    steps = sum(member.size for member in members) / tokens_a_step

    def share(step: int) -> float:
        return min((step + 1) / 25, 1 - (1 - last_rate / rate) * min(step / steps, 1))

    schedules = [torch.optim.lr_scheduler.LambdaLR(optimiser, share) for optimiser in optimisers]
    network.train()
    recent = []
    for step, batch in enumerate(batches(members, vocabulary, tokens_a_step, _JOINED_SHARE), 1):
        sentences, tokens = batch.answers(network)
        loss = _sentence_loss(batch, sentences, strictness) + _teacher_loss(batch, sentences)
        if tokens.shape[1] == column.WIDTH:
            loss = loss + _token_loss(batch, tokens)
        (loss / len(batch.members)).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2)
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
        recent.append(loss.item() / len(batch.members))
        if step % 100 == 0:
            logger.info("Step %d of %d: loss %.3f", step, steps, np.mean(recent[-100:]))
    network.words.requires_grad_(False)
    network.eval()
