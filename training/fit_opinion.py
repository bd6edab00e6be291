"""Fits the opinion scheme's weights: python -m training.fit_opinion DATA_FOLDER [--check]"""

import argparse
import csv
import gzip
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from modeling.arrays import Floats
from modeling.files.reviews import Review, read_reviews
from modeling.items.base import ItemContext, VenueItems
from modeling.items.evaluation import NDCG5, NDCG10, quarter_grades
from modeling.items.linking import link_items
from modeling.items.opinion.features import Vocabulary, tokens_of
from modeling.items.opinion.lexicon import listed_words, term_weights
from modeling.items.opinion.model import WEIGHTS_FILE, Model, Terms, save_model
from modeling.items.opinion.passages import Passages
from modeling.items.opinion.pooling import BEST, WORST
from modeling.items.opinion.scoring import score_items
from modeling.settings import ItemSettings

FILES = (
    "items/attraction_reviews.csv.gz",
    "items/restaurant_reviews.csv.gz",
    "reviews/hyderabad_reviews.csv",
)
ATTRACTIONS, RESTAURANTS = 0, 1
HELD_OUT_RESTAURANTS = slice(None, None, 4)  # in id order; checks are made on these
CITY_FOLDS = 5

_MIN_COUNT = 8
_SOURCE_WEIGHTS = np.array([1.0, 0.3, 0.3])
_RIDGE = 0.3
_PRIOR_SCALE = 1.0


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
    """Logistic regression on stars, held near the lexicon so that rare words keep their sense."""
    texts = [example.text for example in examples]
    source = np.array([example.source for example in examples])
    share = np.array([example.share for example in examples])
    terms = choose_terms(texts)
    intercepts = sparse.csr_array(np.eye(len(FILES))[source])
    design = sparse.hstack([terms.of_reviews(texts), intercepts], format="csr")
    prior = np.zeros(design.shape[1])
    for term, weight in term_weights().items():
        prior[np.searchsorted(terms.keys, terms.vocabulary.key_of(term))] = _PRIOR_SCALE * weight
    importance = _SOURCE_WEIGHTS[source]

    def objective(weights: Floats) -> tuple[float, Floats]:
        logit, change = design @ weights, weights - prior
        loss = importance @ (np.logaddexp(0, logit) - share * logit) + _RIDGE / 2 * change @ change
        return loss, (importance * (expit(logit) - share)) @ design + _RIDGE * change

    fitted = minimize(objective, prior, jac=True, method="L-BFGS-B", options={"maxiter": 100}).x
    return Model(terms, fitted[: -len(FILES)], float(fitted[-len(FILES) :].mean()))


def choose_terms(texts: list[str]) -> Terms:
    counts = Counter(tokens_of(texts))
    common = {
        token.decode()
        for token, count in counts.items()
        if count >= _MIN_COUNT and token.replace(b"'", b"").isalnum()
    }
    words = sorted(common | listed_words())
    vocabulary = Vocabulary(words)
    seen, times = np.unique(vocabulary.terms(texts)[1], return_counts=True)
    keys = np.union1d(seen[times >= _MIN_COUNT], list(map(vocabulary.key_of, term_weights())))
    texts_with = vocabulary.presence(texts, keys).sum(axis=0).clip(min=_MIN_COUNT)
    return Terms(words, keys, np.log(len(texts) / texts_with))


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
