"""The second paper's method: an item scores by how near its vector lies to words of praise."""

import numpy as np
from numpy.typing import NDArray

from modeling.common.arrays import Floats, Ints
from modeling.items.base import ItemContext, ItemScheme, ItemScores
from modeling.items.network import Network, find_words, networks_of
from modeling.items.positive_words import positive_words_of

_COUNTING_SHARE = 0.1


def closeness(network: Network, vectors: NDArray[np.float32], positive: Ints) -> Floats:
    """Q(b) = Σ_j f_j·max(0, cos(b, s_j)). An item with no neighbour was never trained: 0."""
    linked = network.linked_items
    items, words = (vectors[rows].astype(np.float64) for rows in (linked, positive))
    lengths = np.outer(np.linalg.norm(items, axis=1), np.linalg.norm(words, axis=1))
    # Not BLAS, whose rounding may depend on its number of threads.
    cosines = np.einsum("id,wd->iw", items, words) / lengths
    scores = np.zeros(network.item_count)
    scores[linked] = (np.maximum(cosines, 0) * network.counts[positive]).sum(axis=1)
    return scores


def score(context: ItemContext) -> list[ItemScores]:
    settings = context.settings
    networks = networks_of(context, _COUNTING_SHARE)
    found = find_words(networks, positive_words_of(settings), "positive word", settings.min_count)
    positive = [words[n.degrees[words] > 0] for n, words in zip(networks, found, strict=True)]
    usable = [i for i, n in enumerate(networks) if len(positive[i]) and len(n.linked_items)]

    def report(share: float) -> None:
        context.on_progress("Training embeddings", _COUNTING_SHARE + (1 - _COUNTING_SHARE) * share)

    # Imported late: numba is slow to load, and web processes never train.
    from modeling.items.line import embed

    seeds = [context.seed_of(context.venues[i]) for i in usable]
    trained = embed([networks[i] for i in usable], seeds, settings, report)
    scores = [np.zeros(network.item_count) for network in networks]
    for i, vectors in zip(usable, trained, strict=True):
        scores[i] = closeness(networks[i], vectors, positive[i])
    return list(map(ItemScores, scores))


SCHEME = ItemScheme(
    "embedding",
    "Embedding",
    "The paper's method: how near an item lies to positive words, in vectors learned from the "
    "venue's reviews.",
    score,
)
