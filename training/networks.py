"""The reader's networks in PyTorch. A batch is its passages' tokens end to end, with no padding."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from modeling.reader.answers import INCIDENT, INSIDE, SENTENCE_WIDTH, WEIGHT, WIDTH

HIDDEN, ATTENTION_HEADS, EPSILON = 384, 12, 1e-12


class Base(NamedTuple):
    repository: str
    revision: str

    def tokenizer(self) -> dict[str, Any]:
        return json.loads(self._file("tokenizer.json").read_text())

    def weights(self) -> dict[str, Tensor]:
        return load_file(self._file("model.safetensors"))

    def _file(self, name: str) -> Path:
        return Path(hf_hub_download(self.repository, name, revision=self.revision, token=False))


ENGLISH = Base("sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41")
MULTILINGUAL = Base(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
)


def padded(flat: Tensor, present: Tensor) -> Tensor:
    """`present` is true at each place of each passage that has a token."""
    return flat.new_zeros(*present.shape, flat.shape[1]).index_put((present,), flat)


def _linear(weights: dict[str, Tensor], *names: str) -> nn.Linear:
    layer = nn.Linear(1, 1)
    layer.weight = nn.Parameter(torch.cat([weights[f"{name}.weight"] for name in names]))
    layer.bias = nn.Parameter(torch.cat([weights[f"{name}.bias"] for name in names]))
    return layer


def _norm(weights: dict[str, Tensor], name: str) -> nn.LayerNorm:
    norm = nn.LayerNorm(HIDDEN, EPSILON)
    norm.load_state_dict({part: weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias")})
    return norm


def _head(inputs: int, outputs: int) -> nn.Linear:
    head = nn.Linear(inputs, outputs)
    with torch.no_grad():
        head.weight *= 0.3
        head.bias[INCIDENT] = -3
    return head


class Layer(nn.Module):
    """One of BERT's (Devlin and others, 2019)."""

    def __init__(self, weights: dict[str, Tensor], name: str) -> None:
        super().__init__()
        parts = (f"{name}.attention.self.{part}" for part in ("query", "key", "value"))
        self.attend = _linear(weights, *parts)
        self.mix = _linear(weights, f"{name}.attention.output.dense")
        self.mixed_norm = _norm(weights, f"{name}.attention.output")
        self.widen = _linear(weights, f"{name}.intermediate.dense")
        self.narrow = _linear(weights, f"{name}.output.dense")
        self.narrowed_norm = _norm(weights, f"{name}.output")

    def forward(self, states: Tensor, present: Tensor) -> Tensor:
        split = padded(self.attend(states), present).view(*present.shape, 3, ATTENTION_HEADS, -1)
        seen = functional.scaled_dot_product_attention(
            *split.permute(2, 0, 3, 1, 4), attn_mask=present[:, None, None]
        )
        states = self.mixed_norm(states + self.mix(seen.transpose(1, 2)[present].flatten(1)))
        return self.narrowed_norm(states + self.narrow(functional.gelu(self.widen(states))))

    @torch.no_grad()
    def prune(self, activations: Tensor, width: int) -> None:
        """Drops the neurons that the others predict best, and refits the rest by least squares."""
        mean = activations.mean(0).double()
        covariance = torch.cov(activations.T).double()
        covariance += 1e-3 * covariance.diag().mean() * torch.eye(len(mean))
        whole, kept = self.narrow.weight.double(), torch.arange(len(mean))
        while True:
            inverse = torch.linalg.inv(covariance[kept][:, kept])
            refitted = whole @ covariance[:, kept] @ inverse
            if len(kept) <= width:
                break
            cost = refitted.square().sum(0) / inverse.diag()
            kept = kept[cost.argsort(descending=True)[: max(width, len(kept) - 128)]]
        self.narrow.bias += (whole @ mean - refitted @ mean[kept]).float()
        self.narrow.weight = nn.Parameter(refitted.float().contiguous())
        self.widen.weight = nn.Parameter(self.widen.weight[kept])
        self.widen.bias = nn.Parameter(self.widen.bias[kept])


class Encoder(nn.Module):
    """A base's first layers. Its word vectors are fitted only where `fit` is asked to."""

    def __init__(self, weights: dict[str, Tensor], layers: int) -> None:
        super().__init__()
        self.register_buffer("words", weights["embeddings.word_embeddings.weight"])
        kind = weights["embeddings.token_type_embeddings.weight"][0]
        self.register_buffer("places", weights["embeddings.position_embeddings.weight"] + kind)
        self.norm = _norm(weights, "embeddings")
        self.layers = nn.ModuleList(Layer(weights, f"encoder.layer.{n}") for n in range(layers))
        self.head = _head(HIDDEN, WIDTH)

    def states(self, tokens: Tensor, present: Tensor) -> Tensor:
        words = functional.embedding(tokens, self.words, sparse=True)
        states = self.norm(words + self.places[present.nonzero()[:, 1]])
        states = functional.dropout(states, 0.1, self.training)
        for layer in self.layers:
            states = layer(states, present)
        return states

    def forward(self, tokens: Tensor, present: Tensor) -> Tensor:
        return self.head(self.states(tokens, present))


class Skimmer(nn.Module):
    """Two convolutions over an encoder's word vectors, at a hundredth of the encoder's cost."""

    NARROW, WIDE = 64, 96

    def __init__(self, words: Tensor) -> None:
        super().__init__()
        self.register_buffer("words", functional.layer_norm(words, [HIDDEN]))
        self.project = nn.Linear(HIDDEN, self.NARROW)
        self.own = nn.Parameter(torch.zeros(len(words), self.NARROW))
        self.near = nn.Linear(3 * self.NARROW, self.WIDE)
        self.far = nn.Linear(3 * self.WIDE, self.WIDE)
        self.context = nn.Linear(self.WIDE, self.WIDE)
        self.head = _head(2 * self.WIDE, INSIDE)

    def embedded(self, tokens: Tensor) -> Tensor:
        return self.project(self.words[tokens]) + functional.embedding(tokens, self.own)

    def forward(self, tokens: Tensor, present: Tensor) -> Tensor:
        return self.head(self.states(tokens, present))

    def states(self, tokens: Tensor, present: Tensor) -> Tensor:
        passage, place = present.nonzero().T
        first, last = place == 0, place == present.sum(1)[passage] - 1

        def windows(states: Tensor) -> Tensor:
            before, after = states.roll(1, 0) * ~first[:, None], states.roll(-1, 0) * ~last[:, None]
            return torch.cat([before, states, after], 1)

        distinct, token = tokens.unique(return_inverse=True)
        embedded = functional.dropout(self.embedded(distinct)[token], 0.1, self.training)
        near = self.near(windows(embedded)).relu()
        context = self.context(padded(near, present).amax(1))[passage]
        return torch.cat([near, (self.far(windows(near)) + context).relu()], 1)


def sentence_answers(outputs: Tensor, sentence: Tensor, count: int) -> Tensor:
    """`sentence` is -1 at the tokens that open and close a passage."""
    outputs, sentence = outputs[sentence >= 0], sentence[sentence >= 0]
    weight = outputs[:, WEIGHT, None].clamp(-20, 20).exp()
    weighted = torch.cat([outputs[:, :SENTENCE_WIDTH] * weight, weight], 1)
    sums = weighted.new_zeros(count, SENTENCE_WIDTH + 1).index_add(0, sentence, weighted)
    return sums[:, :-1] / sums[:, -1:]
