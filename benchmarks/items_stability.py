"""How far the embedding scheme's ranking of mentioned items changes with the seed.

python -m benchmarks.items_stability REVIEWS [--menu MENU] [--venue ID ...] [--seeds 3]
"""

from argparse import ArgumentParser
from itertools import combinations
from pathlib import Path
from statistics import mean

from scipy.stats import spearmanr

from modeling.common.settings import ItemSettings
from modeling.files.items import read_menus
from modeling.files.reviews import read_reviews
from modeling.items.base import ItemContext
from modeling.items.line import sample_count
from modeling.items.linking import link_items
from modeling.items.network import networks_of
from modeling.items.schemes import embedding
from modeling.reader.reading import Reader


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("reviews", type=Path)
    parser.add_argument("--menu", type=Path)
    parser.add_argument("--venue", nargs="+", help="Default: all.")
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()

    reviews = read_reviews(options.reviews.read_bytes()).reviews
    known = {review.venue_id for review in reviews}
    menus = read_menus(options.menu.read_bytes(), known)[0] if options.menu else {}
    venues = link_items(
        [r for r in reviews if r.venue_id in (options.venue or known)], menus, Reader()
    )
    contexts = [ItemContext(venues, ItemSettings(seed=seed)) for seed in range(options.seeds)]
    runs = [embedding.score(context) for context in contexts]

    print(f"Mean Spearman ρ between {options.seeds} seeds")
    for venue, network, *found in zip(venues, networks_of(contexts[0]), *runs, strict=True):
        # Items with no neighbour tie at zero under every seed, which would flatter ρ.
        linked = network.linked_items
        scores = [each.score[linked] for each in found]
        rho = mean(spearmanr(a, b).statistic for a, b in combinations(scores, 2))
        print(
            f"{rho:6.3f}  {venue.venue_id}: {len(venue.reviews):,} reviews, {len(linked)} items, "
            f"{sample_count(network, contexts[0].settings):,} samples"
        )


if __name__ == "__main__":
    main()
