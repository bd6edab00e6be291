"""Fits the opinion scheme's weights: python -m training.fit_opinion DATA_FOLDER [--check]"""

import argparse
import csv
import gzip
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from modeling.arrays import Floats, Ints
from modeling.items.base import ItemContext, VenueItems
from modeling.items.evaluation import NDCG5, NDCG10, quarter_grades
from modeling.items.linking import link_items
from modeling.items.opinion.clauses import sentences_of
from modeling.items.opinion.features import GRAMMAR, Vocabulary, tokens_of
from modeling.items.opinion.model import WEIGHTS_FILE, Model, Terms, save_model
from modeling.items.opinion.passages import Passages
from modeling.items.opinion.pooling import BEST, WORST
from modeling.items.opinion.scoring import score_items
from modeling.reading.reviews import Review, read_reviews
from modeling.settings import ItemSettings
from training.opinion_lexicon import prior_weights

FILES = (
    "items/attraction_reviews.csv.gz",
    "items/restaurant_reviews.csv.gz",
    "reviews/hyderabad_reviews.csv",
)
ATTRACTIONS, RESTAURANTS = 0, 1
HELD_OUT_RESTAURANTS = slice(None, None, 4)  # in id order; the clause check is made on these
CITY_FOLDS = 5

_MIN_COUNT = 8
_REVIEW_SOURCE_WEIGHTS = np.array([1.0, 0.3, 0.3])
_REVIEW_RIDGE = 0.3
_REVIEW_PRIOR_SCALE = 1.0
_CLAUSE_SOURCE_WEIGHTS = np.array([0.3, 1.0, 1.0])
_CLAUSE_RIDGE = 8.0
_CLAUSE_LASSO = 1.0


class Example(NamedTuple):
    source: int  # a place in FILES
    venue: str
    text: str  # with item names masked
    share: float  # its stars, from 0 to 1


def starred_reviews(path: Path) -> list[Review]:
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [review for review in read_reviews(content).reviews if review.stars]


def load_venues(folder: Path) -> list[list[VenueItems]]:
    """For each of FILES, the venues that have stars."""
    menus = defaultdict(list)
    with (folder / "items/restaurant_menus.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            menus[row["venue_id"]].append(row["item"])
    sources = [starred_reviews(folder / name) for name in FILES]
    # Hyderabad has no menus, and a venue with no item would be dropped.
    menus |= {review.venue_id: ["biryani"] for review in sources[-1]}
    return [link_items(reviews, menus) for reviews in sources]


def examples_of(sources: list[list[VenueItems]]) -> list[Example]:
    held_out = {venue.venue_id for venue in sources[RESTAURANTS][HELD_OUT_RESTAURANTS]}
    return [
        Example(source, review.venue_id, passages.whole(n), _share(review))
        for source, venues in enumerate(sources)
        for passages in map(Passages, venues)
        for n, review in enumerate(passages.venue.reviews)
        if review.venue_id not in held_out
    ]


def _share(review: Review) -> float:
    return (float(review.stars) - WORST) / (BEST - WORST)


def fit(examples: list[Example]) -> Model:
    terms = choose_terms([example.text for example in examples])
    prior = np.zeros(len(terms.keys))
    for term, weight in prior_weights().items():
        prior[np.searchsorted(terms.keys, terms.vocabulary.key_of(term))] = weight
    return Model(terms, fit_clauses(examples, terms, prior), *fit_reviews(examples, terms, prior))


def choose_terms(texts: list[str]) -> Terms:
    counts = Counter(tokens_of(texts))
    common = {
        token.decode()
        for token, count in counts.items()
        if count >= _MIN_COUNT and token.replace(b"'", b"").isalnum()
    }
    listed = {word.removeprefix("~") for term in prior_weights() for word in term.split()}
    words = GRAMMAR + sorted((common | listed) - set(GRAMMAR))
    vocabulary = Vocabulary(words)
    seen, times = np.unique(vocabulary.terms(texts)[1], return_counts=True)
    keys = np.union1d(seen[times >= _MIN_COUNT], list(map(vocabulary.key_of, prior_weights())))
    texts_with = vocabulary.presence(texts, keys).sum(axis=0).clip(min=_MIN_COUNT)
    return Terms(words, keys, np.log(len(texts) / texts_with))


def fit_reviews(examples: list[Example], terms: Terms, prior: Floats) -> tuple[Floats, float]:
    """Logistic regression on stars, with an intercept for each source."""
    source, share = _targets(examples)
    rows = terms.of_reviews([example.text for example in examples])
    design = sparse.hstack([rows, sparse.csr_array(np.eye(len(FILES))[source])], format="csr")
    centre = np.append(_REVIEW_PRIOR_SCALE * prior, np.zeros(len(FILES)))

    def objective(change: Floats) -> tuple[float, Floats]:
        loss, slope = _log_loss(design @ (centre + change), share, _REVIEW_SOURCE_WEIGHTS[source])
        return loss + _REVIEW_RIDGE / 2 * change @ change, slope @ design + _REVIEW_RIDGE * change

    fitted = centre + _minimum(objective, len(centre))
    return fitted[: len(prior)], float(fitted[len(prior) + ATTRACTIONS])


def fit_clauses(examples: list[Example], terms: Terms, prior: Floats) -> Floats:
    """Explains a review's stars by the tones of its sentences, each of which saturates."""
    source, share = _targets(examples)
    sentences = [sentences_of(example.text) for example in examples]
    rows = terms.of_clauses([sentence for own in sentences for sentence in own])
    counts = np.array([len(own) for own in sentences])
    review = np.repeat(np.arange(len(examples)), counts)
    influence = 1.5 / np.sqrt(counts[review])
    size = len(prior)

    def objective(fitted: Floats) -> tuple[float, Floats]:
        change, intercepts = fitted[:size], fitted[size:]
        tone = np.tanh(rows @ (prior + change))
        logit = np.bincount(review, influence * tone, len(examples)) + intercepts[source]
        loss, slope = _log_loss(logit, share, _CLAUSE_SOURCE_WEIGHTS[source])
        # A smoothed lasso keeps words that merely keep bad company ("ordered") near zero.
        magnitude = np.sqrt(change**2 + 1e-4)
        loss += _CLAUSE_RIDGE / 2 * change @ change + _CLAUSE_LASSO * magnitude.sum()
        gradient = (slope[review] * influence * (1 - tone**2)) @ rows
        gradient += _CLAUSE_RIDGE * change + _CLAUSE_LASSO * change / magnitude
        return loss, np.append(gradient, np.bincount(source, slope, len(FILES)))

    return np.round(prior + _minimum(objective, size + len(FILES))[:size], 2)


def _targets(examples: list[Example]) -> tuple[Ints, Floats]:
    return np.array([e.source for e in examples]), np.array([e.share for e in examples])


def _log_loss(logit: Floats, share: Floats, weight: Floats) -> tuple[float, Floats]:
    return weight @ (np.logaddexp(0, logit) - share * logit), weight * (expit(logit) - share)


def _minimum(objective: Callable[[Floats], tuple[float, Floats]], size: int) -> Floats:
    options = {"maxiter": 80, "maxcor": 5}
    return minimize(objective, np.zeros(size), jac=True, method="L-BFGS-B", options=options).x


def city_ndcg(city: VenueItems, model: Model) -> tuple[float, float]:
    """Against the mean stars of the city's own reviews."""
    stars = np.array([float(review.stars) for review in city.reviews])
    truth = {item: stars[city.subject == n].mean() for n, item in enumerate(city.items)}
    grades = np.array(list(quarter_grades(truth).values()))
    (scores,) = score_items(ItemContext([city], ItemSettings()), model)
    ranked = grades[np.argsort(-scores.score)]
    return NDCG5.of_ranking(ranked), NDCG10.of_ranking(ranked)


def cross_validate(cities: list[VenueItems], examples: list[Example]) -> Floats:
    results = []
    for fold in range(CITY_FOLDS):
        left_out = {city.venue_id: city for city in cities[fold::CITY_FOLDS]}
        model = fit([example for example in examples if example.venue not in left_out])
        results += [city_ndcg(city, model) for city in left_out.values()]
    return np.array(results)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--check", action="store_true", help="cross-validate, and save nothing")
    arguments = parser.parse_args()
    sources = load_venues(arguments.folder)
    examples = examples_of(sources)
    if arguments.check:
        results = cross_validate(sources[ATTRACTIONS], examples)
        errors = results.std(axis=0, ddof=1) / np.sqrt(len(results))
        for metric, mean, error in zip((NDCG5, NDCG10), results.mean(axis=0), errors, strict=True):
            print(f"{metric.label} {mean:.3f}, standard error {error:.3f}, {len(results)} cities")
    else:
        save_model(fit(examples), WEIGHTS_FILE)
        print(f"Fitted on {len(examples):,} reviews: {WEIGHTS_FILE.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
