"""How often an evaluation's p values fall under 0.05 for rankers that are pure shuffles.

python -m benchmarks.p_values REVIEWS GRADES [SHUFFLES]

Each ranker gives every review one random score, and eight meet in each evaluation.
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np

from modeling.common.batches import batched
from modeling.common.progress import ignore_progress
from modeling.common.settings import MixSettings, RankSettings
from modeling.evaluation.experiments import Contest, experiment_of
from modeling.evaluation.report import Report, build_report
from modeling.evaluation.report_tables import is_clear
from modeling.evaluation.trials import CHANCE, MAP, NDCG5, Trial
from modeling.files.numbers import read_grades
from modeling.files.reviews import read_reviews
from modeling.schemes.outside import outside_scheme

_TOGETHER = 8


def report_of(trials: list[Trial], names: list[str]) -> Report:
    some = [
        Trial({name: trial.values[name] for name in (CHANCE, *names)}, {}, trial.shuffled)
        for trial in trials
    ]
    metric = NDCG5 if NDCG5.name in trials[0].shuffled else MAP
    venues = [("", "")] * len(trials[0].values[CHANCE][metric.name]) if metric is NDCG5 else None
    return build_report(some, [metric], headline=metric, venues=venues, notes=[])


def main(reviews_path: str, grades_path: str, shuffles: str = "800") -> None:
    reviews = read_reviews(Path(reviews_path).read_bytes()).reviews
    ids = [review.review_id for review in reviews]

    def scores(seed: int) -> dict[str, float]:
        return dict(zip(ids, np.random.default_rng(seed).random(len(ids)).tolist(), strict=True))

    names = [f"shuffle{seed}" for seed in range(int(shuffles))]
    schemes = [outside_scheme(name, partial(scores, seed)) for seed, name in enumerate(names)]
    contest = Contest(reviews, schemes, RankSettings())
    for grades in (read_grades(Path(grades_path).read_bytes()), None):
        experiment = experiment_of(contest, MixSettings(), grades)
        trials = [experiment.trial(n, ignore_progress) for n in range(experiment.trial_count)]
        reports = [report_of(trials, list(some)) for some in batched(names, _TOGETHER)]
        figures = [r.schemes[s][r.headline] for r in reports for s in r.order if s != CHANCE]
        chance = np.mean([(one.p_against_chance or 1) < 0.05 for one in figures])
        best = np.mean([(one.p_against_best or 1) < 0.05 for one in figures])
        winners = np.mean([report.winner is not None for report in reports])
        apart = np.mean([any(map(is_clear, report.comparisons)) for report in reports])
        print(
            f"{'Grades' if grades else 'Pseudo-venues'}: against chance {chance:.1%}, against the "
            f"best {best:.1%}; a winner in {winners:.1%} and a clear pair in {apart:.1%} of "
            f"{len(reports)} evaluations",
            flush=True,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
