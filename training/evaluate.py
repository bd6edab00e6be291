"""Prints the model card's held-out figures: python -m training.evaluate DATA_FOLDER"""

import argparse
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from modeling.arrays import Floats, Ints
from modeling.evaluation.metrics import chance_ndcg, mean_interval, ndcg
from modeling.explanations import REASONS
from training.data import GRADED_CORPORA, Text, load_data
from training.held_out import Fold, by_corpus, by_venue, used_in_design

GROUPS: dict[str, Callable[[Text], bool]] = {
    **{name: lambda review, name=name: review.corpus == name for name in GRADED_CORPORA},
    "all venues": lambda review: True,
    "venues not used in design": lambda review: not used_in_design(review),
}
FILLER = (
    "We came here on a Tuesday with some friends.",
    "It is close to the station.",
    "The menu has a lot of options.",
    "I ordered the chicken and my wife had a salad.",
    "Staff were friendly and the prices are reasonable.",
    "Overall a decent place.",
)


def print_row(*cells: object) -> None:
    print("|", " | ".join(f"{c:.3f}" if isinstance(c, float) else str(c) for c in cells), "|")


def with_interval(values: Floats) -> str:
    low, high = mean_interval(values) or (np.nan, np.nan)
    return f"{values.mean():.3f} ({low:.3f} to {high:.3f})"


def report_ranking(title: str, folds: list[Fold], score: Callable[[Fold], Floats]) -> None:
    venues, results = [], []
    for fold in folds:
        grades, rankings = fold.grades.astype(np.float64), (fold.baseline(), score(fold))
        for review, rows in fold.venues():
            if grades[rows].any():
                ranked = [grades[rows][np.argsort(-s[rows], kind="stable")] for s in rankings]
                venues.append(review)
                results.append([chance_ndcg(grades[rows]), *map(ndcg, ranked)])
    print(f"\nNDCG@5, {title}")
    print_row("", "venues", "chance", "baseline", "surprise", "gain")
    for name, belongs in GROUPS.items():
        chance, baseline, ours = np.array(results)[list(map(belongs, venues))].T
        gain = with_interval(ours - baseline)
        print_row(name, len(ours), chance.mean(), baseline.mean(), with_interval(ours), gain)


def detection(shown: np.ndarray, true: np.ndarray) -> tuple[int, int, float, float, float]:
    hits, claims, truths = int((shown & true).sum()), int(shown.sum()), int(true.sum())
    f1 = 2 * hits / max(claims + truths, 1)
    return truths, claims, hits / max(claims, 1), hits / max(truths, 1), f1


def report_explanations(title: str, folds: list[Fold]) -> None:
    explained = [fold.judge(fold.graded)[1] for fold in folds]
    reasons, polarity, notable = (
        np.concatenate([getattr(part, name) for part in explained])
        for name in ("reasons", "polarity", "notable")
    )
    examples = [example for fold in folds for example in fold.examples]
    grades = np.array([example.grade for example in examples])
    stars = np.array([example.review.stars or np.nan for example in examples])

    print(f"\nExplanations, {title}")
    print_row("", "true", "shown", "precision", "recall", "F1")
    for bit, name in enumerate(REASONS):
        true = np.array([example.reason == name for example in examples])
        print_row(name, *detection(reasons >> bit & 1 == 1, true))
    print_row("notable, against grade 1 or 2", *detection(notable, grades > 0))
    print_row("notable, against grade 2", *detection(notable, grades == 2))
    clear = (stars <= 2) | (stars >= 4)
    print_row("negative, against 1-2 stars", *detection(polarity[clear] < 0, stars[clear] <= 2))
    print_row("positive, against 4-5 stars", *detection(polarity[clear] > 0, stars[clear] >= 4))


def in_top_five(scores: Floats, chosen: dict[int, Ints]) -> Iterable[bool]:
    return ((scores[rows] > scores[row]).sum() < 5 for row, rows in chosen.items())


def report_padding(folds: list[Fold], grade: int, own_reviews: bool) -> None:
    """Pads one review of each venue, and sees whether it is among the venue's first five."""
    random = np.random.default_rng(0)
    before, after, highlighted = [], [], []
    for fold in folds:
        graded, grades = fold.graded, fold.grades
        padded, chosen, original = list(graded), {}, {}
        for _, rows in fold.venues():
            candidates, routine = rows[grades[rows] == grade], rows[grades[rows] == 0]
            if len(candidates) and len(routine):
                row = int(random.choice(candidates))
                own = [graded[other].text for other in random.choice(routine, 4)]
                head, tail = (own[:2], own[2:]) if own_reviews else (FILLER[:3], FILLER[3:])
                text = "\n".join([*head, graded[row].text, *tail])
                start = len("\n".join(head)) + 1
                padded[row], chosen[row] = graded[row]._replace(text=text), rows
                original[row] = range(start, start + len(graded[row].text))
        scores, explanations = fold.judge(padded)
        before += in_top_five(fold.judge(graded)[0], chosen)
        after += in_top_five(scores, chosen)
        highlighted += [explanations.start[row] in span for row, span in original.items()]
    padding = "four routine reviews of its venue" if own_reviews else "six plain sentences"
    print_row(grade, padding, len(before), *map(np.mean, (before, after, highlighted)))


def report(corpora: list[Fold], venues: list[Fold]) -> None:
    for split, folds in (("corpus held out", corpora), ("venues held out", venues)):
        report_ranking(split, folds, lambda fold: fold.judge(fold.graded)[0])
        report_explanations(split, folds)
    report_ranking("corpus held out, and all of it ranked", corpora, Fold.scores_within_corpus)
    print("\nPadding, corpus held out")
    print_row("grade", "padding", "reviews", "top 5 before", "top 5 after", "original highlighted")
    for grade in (0, 2):
        for own_reviews in (False, True):
            report_padding(corpora, grade, own_reviews)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = load_data(parser.parse_args().data)
    report(by_corpus(data), by_venue(data))


if __name__ == "__main__":
    main()
