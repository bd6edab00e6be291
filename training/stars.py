"""Refits the skimmer's STARS on whole reviews.

A passage says little about its review's stars, so the joint fit leaves that answer too timid to
tell a good attraction from a great one.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

from modeling.reader.answers import STARS, USUAL_STARS, WEIGHT
from modeling.reader.vocabulary import Vocabulary
from modeling.text.sentences import passages, sentence_spans
from training.data import Example, Review
from training.fitting import batches, encode
from training.networks import Skimmer

_RIDGE = 10.0


@torch.no_grad()
def review_states(skimmer: Skimmer, texts: Sequence[str], vocabulary: Vocabulary) -> Tensor:
    """What the head sees of each text: the mean over its sentences, and then a 1."""
    runs = [(n, run) for n, text in enumerate(texts) for run in passages(sentence_spans(text))]
    members = encode([Example(texts[n][run[0][0] : run[-1][1]], "") for n, run in runs], vocabulary)
    sentences = []
    for batch in batches(members, vocabulary, 8000):
        own = batch.sentence >= 0
        states = skimmer.states(batch.tokens, batch.present)[own]
        weight = skimmer.head(states)[:, WEIGHT, None].clamp(-20, 20).exp()
        weighted = torch.cat([states * weight, weight], 1)
        sums = weighted.new_zeros(batch.sentence_count, weighted.shape[1])
        sums.index_add_(0, batch.sentence[own], weighted)
        sentences.append(sums / sums[:, -1:])
    text = torch.tensor([n for (n, _), m in zip(runs, members, strict=True) for _ in m.tokens])
    sums = torch.zeros(len(texts), sentences[0].shape[1]).index_add_(0, text, torch.cat(sentences))
    return (sums / sums[:, -1:].clamp(min=1)).double()


@torch.no_grad()
def refit_stars(skimmer: Skimmer, reviews: Sequence[Review], vocabulary: Vocabulary) -> None:
    states = review_states(skimmer.eval(), [review.text for review in reviews], vocabulary)
    stars = torch.tensor([review.stars for review in reviews], dtype=torch.float64) - USUAL_STARS
    weights = torch.linalg.solve(
        states.T @ states + _RIDGE * torch.eye(states.shape[1]), states.T @ stars
    )
    skimmer.head.weight[STARS], skimmer.head.bias[STARS] = weights[:-1], weights[-1]
