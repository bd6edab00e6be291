"""Does the fast solver reach a penalised likelihood as high as the paper's ISTA schedule?

    python -m benchmarks.likelihood REVIEWS

The dense schedule takes many minutes at the paper's size.
"""

import sys
import time
from pathlib import Path

import numpy as np

from modeling.common.settings import RankSettings
from modeling.files.reviews import read_reviews
from modeling.schemes.ranking import prepare
from tests.support.reference_samr import DenseSamr


def main(path: str) -> None:
    settings = RankSettings()
    context = prepare(read_reviews(Path(path).read_bytes()).reviews, settings)
    shape = context.corpus, settings.topics, settings.penalty
    judge = DenseSamr(*shape)

    def report(name: str, facets: dict[str, np.ndarray]) -> None:
        facets = {key: facet.astype(np.float64) for key, facet in facets.items()}
        at_best = judge.objective(facets, judge.log_joint(facets).argmax(1))
        print(
            f"{name}: {judge.marginal_objective(facets):,.0f} with topics summed out, "
            f"{at_best:,.0f} at the most probable topics",
            flush=True,
        )

    report("SAMR solver", judge.facets_of(context.samr))
    started = time.perf_counter()
    facets, _ = DenseSamr(*shape, dtype=np.float32).fit(settings.seed)
    report(f"ISTA schedule ({time.perf_counter() - started:.0f} s)", facets)


if __name__ == "__main__":
    main(sys.argv[1])
