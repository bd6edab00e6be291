"""The inner loops of first-order LINE. They share a file for the sake of numba's cache."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from modeling.common.arrays import Floats

Vectors = NDArray[np.float32]
Table = NDArray[np.uint32]

kernel = njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "nsz"})

_HALF = np.uint64(32)
_LOW_HALF = np.uint64(2**32 - 1)
_ONE = np.uint64(1)

# As in LINE's own code, the sigmoid is looked up, and is flat outside these bounds.
_SIGMOID_BOUND = np.float32(6)
_SIGMOID_STEPS = np.float32(128)  # for each unit
_SIGMOID = (1 / (1 + np.exp(-np.linspace(-6, 6, 12 * 128 + 1)))).astype(np.float32)
_SIGMOID[[0, -1]] = 0, 1


@kernel
def alias_table(weights: Floats) -> Table:
    """Walker's table: slot i gives i with probability table[i, 0] / 2³², and else table[i, 1]."""
    size = len(weights)
    height = weights * (size / weights.sum())
    table = np.empty((size, 2), np.uint32)
    stack = np.empty(size, np.int64)  # short slots from the front, tall ones from the back
    short, tall = 0, size
    for slot in range(size):
        table[slot, 0], table[slot, 1] = 0, slot
        if height[slot] < 1:
            stack[short] = slot
            short += 1
        else:
            tall -= 1
            stack[tall] = slot
    while short > 0 and tall < size:
        slot, donor = stack[short - 1], stack[tall]
        table[slot, 0], table[slot, 1] = int(height[slot] * 2.0**32), donor
        height[donor] = (height[donor] + height[slot]) - 1
        if height[donor] < 1:
            stack[short - 1] = donor
            tall += 1
        else:
            short -= 1
    return table


@kernel
def _random_bits(key: np.uint64, number: int) -> np.uint64:
    """SplitMix64's output at any place in its stream, so there is no state to carry."""
    bits = key + np.uint64(number) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@kernel
def _pick(table: Table, bits: np.uint64) -> np.uint64:
    slot = ((bits >> _HALF) * np.uint64(len(table))) >> _HALF
    # Arithmetic, because a branch here could not be predicted.
    aliased = np.uint64((bits & _LOW_HALF) >= table[slot, 0])
    return slot + aliased * (table[slot, 1] - slot)


@kernel
def draw_samples(
    first: int, key: np.uint64, ends: Table, edges: Table, noise: Table, samples: Table
) -> None:
    """Fill each row with a source, its neighbour and negatives, from sample number `first` on."""
    rows, width = samples.shape
    # A loop of its own lets the processor wait on many reads of the large tables at once.
    for row in range(rows):
        bits = _random_bits(key, (first + row) * width)
        edge, side = _pick(edges, bits), bits & _ONE
        samples[row, 0], samples[row, 1] = ends[edge, side], ends[edge, side ^ _ONE]
    for row in range(rows):
        for column in range(2, width):
            samples[row, column] = _pick(noise, _random_bits(key, (first + row) * width + column))


@kernel
def ascend(vectors: Vectors, samples: Table, rate: float) -> None:
    """For each row, one step up log σ(source·neighbour) + Σ log σ(-source·negative)."""
    width, dimensions = samples.shape[1], vectors.shape[1]
    steps = np.empty(width, np.float32)
    source = np.empty(dimensions, np.float32)
    change = np.empty(dimensions, np.float32)
    for row in range(len(samples)):
        vertex = samples[row, 0]
        for d in range(dimensions):
            source[d] = vectors[vertex, d]
            change[d] = 0
        for column in range(1, width):
            target, dot = samples[row, column], np.float32(0)
            for d in range(dimensions):
                dot += source[d] * vectors[target, d]
            bounded = min(_SIGMOID_BOUND, max(-_SIGMOID_BOUND, dot))
            at = np.uint32((bounded + _SIGMOID_BOUND) * _SIGMOID_STEPS + np.float32(0.5))
            steps[column] = (np.float32(column == 1) - _SIGMOID[at]) * np.float32(rate)
        for column in range(1, width):
            target, step = samples[row, column], steps[column]
            for d in range(dimensions):
                change[d] += step * vectors[target, d]
                vectors[target, d] += step * source[d]
        for d in range(dimensions):
            vectors[vertex, d] += change[d]
