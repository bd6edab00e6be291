"""First-order LINE: vectors whose dot products are high along a network's heavy edges."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, wait
from threading import Event

import numpy as np

from modeling.common.settings import ItemSettings
from modeling.items.line_kernels import Vectors, alias_table, ascend, draw_samples
from modeling.items.network import Network
from modeling.samr.threads import Threads

SAMPLES_PER_COOCCURRENCE = 200
_FIRST_RATE = 0.025
_NOISE_POWER = 0.75
_LARGEST_BATCH = 20_000
_FEWEST_BATCHES = 20  # the rate falls between batches
_CACHE_LINE = 64
_SECONDS_BETWEEN_REPORTS = 0.25


def sample_count(network: Network, settings: ItemSettings) -> int:
    return min(settings.edge_samples, SAMPLES_PER_COOCCURRENCE * int(network.weight.sum()))


def embed(
    networks: Sequence[Network],
    seeds: Sequence[Sequence[int]],
    settings: ItemSettings,
    on_share: Callable[[float], None] = lambda share: None,
    threads: int | None = None,
) -> list[Vectors]:
    """Each network's vectors. One thread trains a whole network, so nothing races.

    `on_share` is called on this thread. If it raises, training stops within a batch.
    """
    totals = [sample_count(network, settings) for network in networks]
    done = [0] * len(networks)
    stopping = Event()

    def train(place: int) -> Vectors:
        random = np.random.default_rng(seeds[place])
        vectors = _starting_vectors(len(networks[place].counts), settings.dimensions, random)
        for sampled in _train(networks[place], vectors, settings, random):
            done[place] = sampled
            if stopping.is_set():
                break
        return vectors

    pool = Threads(threads)
    try:
        longest_first = sorted(range(len(networks)), key=lambda place: -totals[place])
        futures = {place: pool.submit(train, place) for place in longest_first}
        pending = set(futures.values())
        while pending:
            finished, pending = wait(pending, _SECONDS_BETWEEN_REPORTS, FIRST_EXCEPTION)
            for future in finished:
                future.result()
            on_share(sum(done) / max(sum(totals), 1))
    finally:
        stopping.set()
        pool.shutdown(cancel_futures=True)
    return [futures[place].result() for place in range(len(networks))]


def _starting_vectors(count: int, dimensions: int, random: np.random.Generator) -> Vectors:
    # Vector instructions slow down when they straddle cache lines.
    size = count * dimensions * 4
    memory = np.empty(size + _CACHE_LINE, np.uint8)
    aligned = memory[-memory.ctypes.data % _CACHE_LINE :][:size]
    vectors = aligned.view(np.float32).reshape(count, dimensions)
    vectors[:] = (random.random(vectors.shape) - 0.5) / dimensions
    return vectors


def _train(
    network: Network, vectors: Vectors, settings: ItemSettings, random: np.random.Generator
) -> Iterator[int]:
    """Update the vectors in place, and yield the number of samples so far after each batch."""
    total = sample_count(network, settings)
    if not total:
        return
    key = random.integers(2**64, dtype=np.uint64)
    ends = np.column_stack((network.first, network.second)).astype(np.uint32)
    edges = alias_table(network.weight.astype(np.float64))
    noise = alias_table(network.degrees**_NOISE_POWER)
    batch = min(_LARGEST_BATCH, total // _FEWEST_BATCHES)
    samples = np.empty((batch, 2 + settings.negatives), np.uint32)
    for first in range(0, total, batch):
        rows = samples[: total - first]
        draw_samples(first, key, ends, edges, noise, rows)
        ascend(vectors, rows, _FIRST_RATE * (1 - first / total))
        yield first + len(rows)
