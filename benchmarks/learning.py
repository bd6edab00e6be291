"""Simulated voters teach a taste: python -m benchmarks.learning DATA_FOLDER

Each repeat splits a corpus's venues in two. A study in one half gives the votes. Every figure is
measured in the other half, which the fit never sees.
"""

import argparse
import csv
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.special import expit
from sentence_transformers import SentenceTransformer
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from modeling.common.arrays import Floats, Ints
from modeling.common.settings import PairSettings, RankSettings
from modeling.evaluation.correlation import average_ranks, spearman
from modeling.evaluation.disagreement import choose_pairs
from modeling.evaluation.metrics import mean_interval, ndcg
from modeling.files.reviews import read_reviews
from modeling.reader.reading import Reader
from modeling.schemes import SCHEMES
from modeling.schemes.learned.fitting import choices_of, fit_preferences
from modeling.schemes.learned.held_out import votes_predicted
from modeling.schemes.learned.preferences import Judged, judge_corpus
from modeling.schemes.learned.training import learn
from modeling.schemes.ranking import prepare, rank_reviews
from modeling.text.corpus import Corpus

CORPORA = ("boston_tips", "davis_comments", "hyderabad_reviews")
RIVALS = ("samr-vt", "chi2", "random")
PAIR_NOISE, VOTER_NOISE = 1.3, 0.25  # standard deviations, in log-odds
MENTION, DEVIATION = 3.0, 1.5  # log-odds for a mention, and for one standard deviation
TEST_VOTERS = 30
COVERAGE_PAIRS = 1000  # enough to stand for the truth, which only typical pairs can supply

_RIVALRY = re.compile(
    r"\b(better|worse|cheaper|nicer|tastier|faster) than\b|\bcompared? (to|with)\b|\belsewhere\b"
    r"|\b(somewhere|anywhere) else\b|\bother (places?|restaurants?|shops?|stores?)\b|\bcompetit",
    re.IGNORECASE,
)
_COMPARISONS = (
    "The place across the street is much better.",
    "Go to their competitor instead.",
    "Not as good as the other ones in town.",
    "I prefer this one to its rivals.",
)
_KEYWORDS = re.compile(r"\b(than|instead|else|other|compared?)\b", re.IGNORECASE)
_MONEY = re.compile(r"[$₹]|\b(pric\w+|cheap\w*|expensive|costs?|costly|money|bucks)\b", re.I)


def competitors(corpus: Corpus) -> Floats:
    """The review has a phrase of rivalry, or the two-word or longer name of another venue."""
    names = {review.venue_name for review in corpus.reviews if " " in review.venue_name}
    named = re.compile("|".join(map(re.escape, sorted(names, key=lambda n: (-len(n), n)))))
    return MENTION * np.array(
        [
            bool(_RIVALRY.search(review.text))
            or any(name not in review.venue_name for name in named.findall(review.text))
            for review in corpus.reviews
        ]
    )


def standardised(values: list[float]) -> Floats:
    return DEVIATION * (np.array(values) - np.mean(values)) / np.std(values)


def comparing(corpus: Corpus) -> Floats:
    """How near the review's meaning is to some comparisons. No trait comes from this encoder."""
    encode = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2").encode
    examples = encode(_COMPARISONS).mean(axis=0)
    return standardised((encode([review.text for review in corpus.reviews]) @ examples).tolist())


def praise(corpus: Corpus) -> Floats:
    vader = SentimentIntensityAnalyzer()
    return standardised([vader.polarity_scores(r.text)["compound"] for r in corpus.reviews])


# Where a taste sees no difference, voters guess, unless they are "else undecided". Whims are the
# noise that all voters on a pair share, and coin flips lack even that.
TASTES: dict[str, Callable[[Corpus], Floats]] = {
    "competitors": competitors,
    "competitors, else undecided": competitors,
    "competitors, against keywords": competitors,
    "competitors, by degree": comparing,
    "praise": praise,
    "short": lambda corpus: standardised([-len(r.text.split()) for r in corpus.reviews]),
    "money": lambda c: MENTION * np.array([bool(_MONEY.search(r.text)) for r in c.reviews]),
    "coin flips": lambda corpus: np.zeros(len(corpus.reviews)),
    "shared whims": lambda corpus: np.zeros(len(corpus.reviews)),
}


@dataclass(frozen=True)
class World:
    corpus: Corpus
    judged: Judged
    rivals: list[Floats]
    keywords: Floats  # an outside ranker that an admin who suspects a taste for rivals might try
    tastes: dict[str, Floats]
    grades: Floats  # NaN where there is none

    def study_pairs(
        self, venues: Ints, rival: Floats, count: int, typical: bool, random: np.random.Generator
    ) -> Ints:
        """The paper's pairs, or a random sample of those that the two schemes order oppositely."""
        ours, venue = self.judged.verdicts.scores, self.corpus.venue
        rows = np.lexsort((-ours, venue))
        rows = rows[np.isin(venue[rows], venues)]
        large = int((np.bincount(venue[rows]) >= PairSettings.min_reviews).sum())
        each = max(PairSettings.pairs_per_venue, -(-count // large))
        chosen = choose_pairs(
            venue[rows],
            ours[rows],
            rival[rows],
            lambda places: [self.corpus.reviews[row].text for row in rows[places]],
            PairSettings(venues=-(-count // each), pairs_per_venue=each),
            sample_by=random if typical else None,
        )
        return rows[[[pair.review_a, pair.review_b] for pair in chosen.pairs[:count]]]

    def random_pairs(self, venues: Ints, count: int, random: np.random.Generator) -> Ints:
        sizes = np.bincount(self.corpus.venue)
        venue = random.choice(venues[sizes[venues] >= PairSettings.min_reviews], (count, 1))
        return (sizes.cumsum() - sizes)[venue] + random.integers(sizes[venue], size=(count, 2))

    def votes(self, taste: str, pairs: Ints, voters: int, random: np.random.Generator) -> Ints:
        liking = np.subtract(*self.tastes[taste][pairs.T])
        odds = liking[:, None] + np.zeros(voters)
        if taste != "coin flips":
            odds += random.normal(0, PAIR_NOISE, (len(pairs), 1))
            odds += random.normal(0, VOTER_NOISE, voters)
        first = (random.random(odds.shape) < expit(odds)).sum(axis=1)
        votes = np.column_stack([first, voters - first])
        return votes * (liking != 0)[:, None] if taste.endswith("undecided") else votes

    def graded_ndcg(self, scores: Floats, venues: Ints) -> float:
        graded = np.flatnonzero(~np.isnan(self.grades) & np.isin(self.corpus.venue, venues))
        ranked = graded[np.lexsort((-scores[graded], self.corpus.venue[graded]))]
        starts = np.flatnonzero(np.diff(self.corpus.venue[ranked])) + 1
        return float(np.mean([ndcg(g) for g in np.split(self.grades[ranked], starts) if g.any()]))


def load_world(folder: Path, name: str, tastes: list[str]) -> World:
    reviews = read_reviews((folder / "reviews" / f"{name}.csv").read_bytes()).reviews
    context = prepare(reviews, RankSettings())
    with (folder / "reviews" / "surprise_grades.csv").open(newline="") as file:
        grades = {r["review_id"]: r["grade"] for r in csv.DictReader(file) if r["corpus"] == name}
    corpus = context.corpus
    return World(
        corpus,
        judge_corpus(corpus, Reader()),
        [rank_reviews(context, SCHEMES[rival]).scores.review for rival in RIVALS],
        np.array([bool(_KEYWORDS.search(review.text)) for review in corpus.reviews], float),
        {taste: TASTES[taste](corpus) for taste in tastes},
        np.array([float(grades.get(review.review_id, "nan")) for review in corpus.reviews]),
    )


def trial(
    world: World, taste: str, seed: tuple[int, int], options: argparse.Namespace
) -> dict[str, float]:
    random = np.random.default_rng(seed)
    judged, venue = world.judged, world.corpus.venue
    taught, held = np.array_split(random.permutation(world.corpus.venue_count), 2)
    rival = world.keywords if taste.endswith("keywords") else world.rivals[seed[1] % len(RIVALS)]
    count = options.votes // options.voters
    pairs = world.study_pairs(taught, rival, count, options.typical, random)
    votes = world.votes(taste, pairs, options.voters, random)
    choices = choices_of(judged, pairs, votes, venue[pairs[:, 0]]).where(votes.any(axis=1))
    fitted, rows = fit_preferences(choices), np.arange(len(venue))
    before = np.nan_to_num(judged.base(rows), nan=-10)  # an unread review comes last
    after = fitted.appeal(before, judged.traits(rows)) if fitted else before

    telling = np.abs(np.subtract(*world.tastes[taste][pairs.T])) > 1
    figures = {"telling pairs taught": telling.sum(), "changed": float(fitted is not None)}
    anywhere = world.random_pairs(held, 20_000, random)
    count = COVERAGE_PAIRS if options.coverage else count
    tests = {
        "study pairs": world.study_pairs(held, rival, count, options.typical, random),
        "telling pairs": anywhere[np.abs(np.subtract(*world.tastes[taste][anywhere.T])) > 1],
    }
    for name, tested in tests.items():
        if (cast := world.votes(taste, tested, TEST_VOTERS, random)).any():
            old, new = (
                votes_predicted(np.subtract(*scores[tested.T]), cast).sum() / cast.sum()
                for scores in (before, after)
            )
            figures |= {f"{name}, before": old, f"{name}, after": new, f"{name}, gain": new - old}
    ranks = (average_ranks(venue, scores) for scores in (before, after))
    figures["ρ with surprise"] = np.nanmean(spearman(venue, *ranks, venue[-1] + 1)[held])
    figures["NDCG@5 before"] = world.graded_ndcg(before, held)
    figures["NDCG@5 change"] = world.graded_ndcg(after, held) - figures["NDCG@5 before"]
    if options.coverage and (accuracy := learn(choices)[1].accuracy) and accuracy.learned.interval:
        for name, estimate in (("after", accuracy.learned), ("gain", accuracy.gain)):
            low, high = estimate.interval
            figures[f"{name} covered"] = float(low <= figures[f"study pairs, {name}"] <= high)
        figures["claims a gain"] = float(accuracy.gain.interval[0] > 0)
    return figures


def summary(name: str, values: list[float]) -> str:
    interval = mean_interval(values) if name.endswith((", gain", " change")) else None
    margin = f" ± {(interval[1] - interval[0]) / 2:.3f}" if interval else ""
    lowest = f" (5th percentile {np.percentile(values, 5):.3f})" if name == "NDCG@5 change" else ""
    return f"{name} {np.mean(values):.3f}{margin}{lowest}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--votes", type=int, default=300)
    parser.add_argument("--voters", type=int, default=1, help="on each pair")
    parser.add_argument("--typical", action="store_true", help="a random sample of disagreements")
    parser.add_argument("--repeats", type=int, default=30, help="for each corpus")
    parser.add_argument("--seed", type=int, default=1000, help="of the first repeat")
    parser.add_argument("--coverage", action="store_true", help="test the intervals too (slow)")
    parser.add_argument("--taste", action="append", choices=TASTES, help="default: all")
    options = parser.parse_args()
    if options.coverage and not options.typical:
        parser.error("--coverage needs --typical")
    tastes = options.taste or list(TASTES)
    worlds = [load_world(options.data, name, tastes) for name in CORPORA]
    seeds = range(options.seed, options.seed + options.repeats)
    for taste in tastes:
        figures = defaultdict(list)
        for number, world in enumerate(worlds):
            for seed in seeds:
                for name, value in trial(world, taste, (number, seed), options).items():
                    figures[name].append(value)
        print(f"{taste}:", "; ".join(summary(*item) for item in figures.items()), flush=True)


if __name__ == "__main__":
    main()
