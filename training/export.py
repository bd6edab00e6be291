"""Writes networks as ONNX, in eight-bit integers.

Every scale is fixed here. Scales chosen while running would let a passage's answers depend on the
others in its batch.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from training.fitting import Batch
from training.networks import ATTENTION_HEADS, EPSILON, HIDDEN, Encoder, Skimmer

_RUNTIME = "com.microsoft"
# Seven bits: with eight, sums overflow on processors that have AVX2 but not VNNI.
_LARGEST_WEIGHT = 63
_HEADROOM = 1.1
_SMOOTHING = 0.85


class _Graph:
    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: Any, domain: str = "", **attributes: Any) -> str:
        name = f"n{len(self._nodes)}"
        names = [one if isinstance(one, str) else self._constant(one) for one in inputs]
        self._nodes.append(helper.make_node(operator, names, [name], domain=domain, **attributes))
        return name

    def _constant(self, value: Any) -> str:
        array = value.detach().numpy() if isinstance(value, Tensor) else np.asarray(value)
        self._constants.append(numpy_helper.from_array(array, f"c{len(self._constants)}"))
        return self._constants[-1].name

    def look_up(self, table: Tensor) -> str:
        scale = table.abs().amax(1, keepdim=True).clamp(min=1e-8) / 127
        rows = self.add("Gather", (table / scale).round().to(torch.int8), "tokens")
        return self.add(
            "Mul", self.add("Cast", rows, to=TensorProto.FLOAT), self.add("Gather", scale, "tokens")
        )

    def linear(self, source: str, layer: nn.Linear, seen: Tensor) -> str:
        """Wide channels pass most of their range to the weights (Xiao and others, SmoothQuant)."""
        smooth = seen.abs().amax(0) ** _SMOOTHING / layer.weight.abs().amax(0) ** (1 - _SMOOTHING)
        smooth = smooth.clamp(min=smooth.median() / 20)
        low, high = (seen / smooth).min() * _HEADROOM, (seen / smooth).max() * _HEADROOM
        step = (high - low) / 255
        zero, one = np.uint8((-low / step).round()), np.float32(1)
        whole = self.add("QuantizeLinear", self.add("Mul", source, 1 / (smooth * step)), one, zero)
        weight = layer.weight * smooth * step
        scale = weight.abs().amax(1) / _LARGEST_WEIGHT
        rounded = (weight.T / scale).round().to(torch.int8).contiguous()
        inputs = whole, rounded, one, scale, zero, "", layer.bias
        return self.add("MatMulIntegerToFloat", *inputs, domain=_RUNTIME)

    def exact_linear(self, source: str, layer: nn.Linear) -> str:
        return self.add("Add", self.add("MatMul", source, layer.weight.T), layer.bias)

    def normalised(self, source: str, skipped: str, norm: nn.LayerNorm) -> str:
        total = self.add("Add", source, skipped)
        return self.add("LayerNormalization", total, norm.weight, norm.bias, epsilon=EPSILON)

    def attended(self, joined: str) -> str:
        """From each token's query, key and value. ONNX Runtime's fused operators are slower."""
        heads = self.add("Reshape", joined, [0, 0, 3, ATTENTION_HEADS, -1])
        heads = self.add("Transpose", heads, perm=[2, 0, 3, 1, 4])
        query, key, value = (self.add("Gather", heads, np.int64(part)) for part in range(3))
        scale = (HIDDEN // ATTENTION_HEADS) ** -0.5
        odds = self.add("FusedMatMul", query, key, domain=_RUNTIME, alpha=scale, transB=1)
        seen = self.add("MatMul", self.add("Softmax", odds), value)
        return self.add("Reshape", self.add("Transpose", seen, perm=[0, 2, 1, 3]), [0, 0, -1])

    def save(self, output: str, path: Path) -> None:
        tokens = helper.make_tensor_value_info("tokens", TensorProto.INT64, ["passages", "places"])
        answers = helper.make_tensor_value_info(output, TensorProto.FLOAT, [None] * 3)
        graph = helper.make_graph(self._nodes, path.stem, [tokens], [answers], self._constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
        onnx.save(helper.make_model(graph, opset_imports=versions, ir_version=8), path)


def _extremes(network: nn.Module, sample: Iterable[Batch]) -> dict[nn.Module, Tensor]:
    """The least and the greatest input of each linear layer's channels."""
    seen: dict[nn.Module, list[Tensor]] = {
        p: [] for p in network.modules() if isinstance(p, nn.Linear)
    }
    hooks = [
        part.register_forward_pre_hook(
            lambda part, inputs: seen[part].extend(inputs[0].aminmax(dim=0))
        )
        for part in seen
    ]
    for batch in sample:
        network(batch.tokens, batch.present)
    for hook in hooks:
        hook.remove()
    return {part: torch.stack(rows) for part, rows in seen.items()}


@torch.no_grad()
def export_encoder(encoder: Encoder, sample: Iterable[Batch], path: Path) -> None:
    graph, seen = _Graph(), _extremes(encoder.eval(), sample)
    length = graph.add("Shape", "tokens", start=1)
    places = graph.add(
        "Cast", graph.add("Slice", encoder.places.half(), [0], length), to=TensorProto.FLOAT
    )
    states = graph.normalised(graph.look_up(encoder.words), places, encoder.norm)
    for layer in encoder.layers:
        attended = graph.attended(graph.linear(states, layer.attend, seen[layer.attend]))
        mixed = graph.linear(attended, layer.mix, seen[layer.mix])
        states = graph.normalised(mixed, states, layer.mixed_norm)
        wide = graph.add(
            "Gelu", graph.linear(states, layer.widen, seen[layer.widen]), domain=_RUNTIME
        )
        narrow = graph.linear(wide, layer.narrow, seen[layer.narrow])
        states = graph.normalised(narrow, states, layer.narrowed_norm)
    graph.save(graph.exact_linear(states, encoder.head), path)


@torch.no_grad()
def export_skimmer(skimmer: Skimmer, sample: Iterable[Batch], path: Path) -> None:
    graph, seen = _Graph(), _extremes(skimmer.eval(), sample)

    def convolved(states: str, layer: nn.Linear) -> str:
        wide = graph.add("Pad", states, [0, 1, 0, 0, 1, 0])
        before, after = (
            graph.add("Slice", wide, [0], [-2], [1]),
            graph.add("Slice", wide, [2], [2**31], [1]),
        )
        return graph.linear(graph.add("Concat", before, states, after, axis=2), layer, seen[layer])

    table = skimmer.embedded(torch.arange(len(skimmer.words)))
    near = graph.add("Relu", convolved(graph.look_up(table), skimmer.near))
    strongest = graph.add("ReduceMax", near, axes=[1])
    context = graph.linear(strongest, skimmer.context, seen[skimmer.context])
    far = graph.add("Relu", graph.add("Add", convolved(near, skimmer.far), context))
    both = graph.add("Concat", near, far, axis=2)
    graph.save(graph.linear(both, skimmer.head, seen[skimmer.head]), path)
