"""Item ranking against gensim's skip-gram, side by side: training, and the whole command.

python -m benchmarks.items_speed ATTRACTIONS [CITIES]

Gensim is given the networks' own tokens, already stemmed and filtered, and only its `train` is
timed. Both sides use every core, and the same dimension, negatives and window.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from gensim.models import Word2Vec
from numba.core.config import NUMBA_NUM_THREADS as CORES

from benchmarks.speed import command, seconds
from modeling.common.settings import ItemSettings
from modeling.files.reviews import read_reviews
from modeling.items.base import VenueItems
from modeling.items.line import embed, sample_count
from modeling.items.linking import link_items
from modeling.items.network import build_network, vertex_tokens
from modeling.reader.reading import Reader

SETTINGS = ItemSettings()
_RATE_EPOCHS = 3

Sentences = list[list[str]]


def sentences_of(venue: VenueItems) -> Sentences:
    stems, tokens, review = vertex_tokens(venue, SETTINGS.min_count)
    words = np.array(venue.items + stems, object)[tokens]
    return [part.tolist() for part in np.split(words, np.flatnonzero(np.diff(review)) + 1)]


def gensim_seconds(sentences: Sentences, **options: float) -> float:
    model = Word2Vec(
        sg=1,
        vector_size=SETTINGS.dimensions,
        negative=SETTINGS.negatives,
        window=SETTINGS.window,
        min_count=1,
        workers=CORES,
        **options,
    )
    model.build_vocab(sentences)
    return seconds(
        partial(model.train, sentences, total_examples=len(sentences), epochs=model.epochs)
    )


def pairs_in(sentences: Sentences) -> int:
    """Each word with each neighbour on either side. Like an edge sample, each has its negatives."""
    gaps = range(1, SETTINGS.window + 1)
    return sum(2 * max(len(words) - gap, 0) for words in sentences for gap in gaps)


def compare_training(cities: list[VenueItems], sentences: list[Sentences]) -> None:
    networks = [build_network(city, SETTINGS.window, SETTINGS.min_count) for city in cities]
    seeds = [[seed] for seed in range(len(networks))]
    embed(networks, seeds, ItemSettings(edge_samples=1000))  # loads the kernels
    samples = sum(sample_count(network, SETTINGS) for network in networks)
    ours = seconds(partial(embed, networks, seeds, SETTINGS))

    # With no subsampling and whole windows, gensim trains on exactly the pairs that are counted.
    every_pair = partial(gensim_seconds, sample=0, shrink_windows=False, epochs=_RATE_EPOCHS)
    pairs = _RATE_EPOCHS * sum(map(pairs_in, sentences))
    theirs = sum(map(every_pair, sentences))

    for name, count, wall in (("LINE", samples, ours), ("gensim", pairs, theirs)):
        print(f"{name:7}{count:13,} pairs in {wall:5.1f} s: {count / wall:11,.0f} a second")
    print(f"LINE handles {samples / ours / (pairs / theirs):.1f}x as many pairs a second")


def compare_command(path: str, sentences: Sentences) -> None:
    with tempfile.TemporaryDirectory() as folder:
        wall, peak = command("manage.py", "items", path, "--output", f"{folder}/out.csv")
    # Gensim's defaults skip frequent words and shrink windows, which shortens the time to beat.
    theirs = gensim_seconds(sentences)
    print(f"samr items takes {wall:.1f} s and peaks at {peak:.0f} MB")
    print(f"gensim trains on the file in {theirs:.1f} s, which is {theirs / wall:.1f}x as long")


def main(path: str, cities: str = "5") -> None:
    venues = link_items(read_reviews(Path(path).read_bytes()).reviews, {}, Reader())
    venues.sort(key=lambda venue: -len(venue.reviews))
    sentences = [sentences_of(venue) for venue in venues]
    largest = venues[: int(cities)]
    print(
        f"{sum(len(venue.reviews) for venue in venues):,} reviews of {len(venues)} venues; "
        f"pairs a second on the largest {len(largest)}; {CORES} cores"
    )
    compare_training(largest, sentences[: len(largest)])
    compare_command(path, [words for own in sentences for words in own])


if __name__ == "__main__":
    main(*sys.argv[1:])
