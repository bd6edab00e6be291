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
from training.networks import ATTENTION_HEADS, EPSILON, Encoder, Skimmer

_RUNTIME = "com.microsoft"
# Seven bits: with eight, sums overflow on processors that have AVX2 but not VNNI.
_LARGEST_WEIGHT = 63
_HEADROOM = 1.1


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

    def quantised(
        self, source: str, layer: nn.Linear, seen: Tensor
    ) -> tuple[str, Tensor, Tensor, np.uint8]:
        """Its input and weights as integers, the outputs' scales, and the input's zero.

        Wide channels pass half their range to the weights (Xiao and others, SmoothQuant, 2023).
        """
        smooth = (seen.abs().amax(0) / layer.weight.abs().amax(0)).clamp(min=1e-3).sqrt()
        low, high = ((seen / smooth).min() * _HEADROOM, (seen / smooth).max() * _HEADROOM)
        step = (high - low) / 255
        zero = np.uint8((-low / step).round())
        scaled = self.add("Mul", source, 1 / (smooth * step))
        weight = layer.weight * smooth * step
        scale = weight.abs().amax(1) / _LARGEST_WEIGHT
        whole = (weight.T / scale).round().to(torch.int8).contiguous()
        return self.add("QuantizeLinear", scaled, np.float32(1), zero), whole, scale, zero

    def linear(self, source: str, layer: nn.Linear, seen: Tensor) -> str:
        whole, weight, scale, zero = self.quantised(source, layer, seen)
        inputs = whole, weight, np.float32(1), scale, zero, "", layer.bias
        return self.add("MatMulIntegerToFloat", *inputs, domain=_RUNTIME)

    def exact_linear(self, source: str, layer: nn.Linear) -> str:
        return self.add("Add", self.add("MatMul", source, layer.weight.T), layer.bias)

    def normalised(self, source: str, skipped: str, norm: nn.LayerNorm) -> str:
        inputs = source, skipped, norm.weight, norm.bias
        return self.add("SkipLayerNormalization", *inputs, domain=_RUNTIME, epsilon=EPSILON)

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
    states = graph.add("Add", graph.look_up(encoder.words), places)
    states = graph.add(
        "LayerNormalization", states, encoder.norm.weight, encoder.norm.bias, epsilon=EPSILON
    )
    for layer in encoder.layers:
        whole, weight, scale, zero = graph.quantised(states, layer.attend, seen[layer.attend])
        inputs = whole, weight, layer.attend.bias, np.float32(1), scale, "", zero
        attended = graph.add("QAttention", *inputs, domain=_RUNTIME, num_heads=ATTENTION_HEADS)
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
