from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, optimize, stats
from scipy.special import expit

from modeling.common.errors import InputError, SchemeUnavailableError
from modeling.common.settings import RankSettings
from modeling.files.reviews import read_reviews
from modeling.reader.reading import Reader
from modeling.schemes import SCHEMES, label_of
from modeling.schemes.learned import held_out, learned_scheme
from modeling.schemes.learned.fitting import Choices, fit_preferences, independent_votes, regress
from modeling.schemes.learned.names import LearnedName, learned_name
from modeling.schemes.learned.preferences import NAMED_TRAITS, Preferences, judge_corpus
from modeling.schemes.learned.training import TrainingVotes, VotedPair, learn
from modeling.schemes.outside import check_scheme_name
from modeling.schemes.ranking import prepare, rank_reviews
from tests.support.samples import DEMO_FILE

REVIEWS = read_reviews(DEMO_FILE.read_bytes()).reviews
PRAISE = NAMED_TRAITS.index("praise")


def voted(seed, *, pairs=200, venues=20, voters=1, praise=0.0, slope=0.0, whim=0.0):
    random = np.random.default_rng(seed)
    base, traits = np.abs(random.normal(2, 1, pairs)), random.normal(0, 0.4, (pairs, 14))
    odds = slope * base + praise * traits[:, PRAISE] + random.normal(0, whim, pairs)
    first = random.binomial(voters, expit(odds))
    votes = np.column_stack([first, voters - first])
    return Choices(base, traits, votes, np.arange(pairs) % venues)


def test_the_regression_matches_a_general_optimiser_and_quadrature():
    choices = voted(0, pairs=60, voters=3, praise=2)
    design = choices.traits[:, :1] * 3

    def density(weight):
        chance = expit(design[:, 0] * weight)
        likelihood = chance ** choices.votes[:, 0] * (1 - chance) ** choices.votes[:, 1]
        return likelihood.prod() * stats.norm.pdf(weight)

    mode, _, evidence = regress(design, choices.votes)

    best = optimize.minimize_scalar(lambda weight: -np.log(density(weight)), bounds=(-3, 3))
    assert mode[0] == pytest.approx(best.x, abs=1e-4)
    area = integrate.quad(density, -3, 3, epsabs=0, points=[best.x])[0]
    assert evidence == pytest.approx(np.log(area), abs=0.02)


def test_preferences_are_found_named_and_confirmed_on_held_out_venues():
    preferences, report = learn(voted(1, pairs=400, praise=4))

    assert preferences.weights[PRAISE] == pytest.approx(4, abs=1)
    assert (report.favours, report.avoids) == (["praise"], [])
    assert report.accuracy.gain.interval[0] > 0
    assert "better than Surprise" in report.verdict


@pytest.mark.parametrize("voters", [{}, {"slope": 0.6}, {"pairs": 50, "voters": 6, "whim": 5}])
def test_noise_and_agreement_with_surprise_seldom_change_anything(voters):
    assert sum(fit_preferences(voted(seed, **voters)) is not None for seed in range(20)) <= 3


def test_an_unchanged_scheme_claims_no_gain():
    preferences, report = learn(voted(0))

    assert preferences is None
    assert report.accuracy.learned == report.accuracy.original
    assert "exactly as Surprise" in report.verdict


def test_unanimous_votes_on_a_pair_count_as_one():
    assert independent_votes(np.array([[6, 0], [0, 3], [1, 0]])).sum(axis=1).tolist() == [1, 1, 1]
    assert independent_votes(np.array([[3, 3], [2, 2]])).tolist() == [[3, 3], [2, 2]]


def test_a_venues_own_votes_never_affect_its_predictions():
    choices = voted(2, pairs=80, venues=4, praise=5)
    own = choices.venue == 0
    flipped = replace(choices, votes=np.where(own[:, None], choices.votes[:, ::-1], choices.votes))

    before, after = held_out.held_out_leads(choices), held_out.held_out_leads(flipped)

    assert before[own].tolist() == after[own].tolist() != choices.base[own].tolist()
    assert before[~own].tolist() != after[~own].tolist()


def test_few_venues_give_no_interval_and_one_gives_no_accuracy():
    few, one = (learn(voted(3, venues=venues, praise=4))[1] for venues in (3, 1))

    assert (few.accuracy.gain.interval, one.accuracy) == (None, None)
    assert "too few to tell" in few.verdict
    assert "only 1 venue," in one.verdict


@pytest.mark.parametrize("venues", [6, 30])
def test_the_interval_covers_when_venues_differ(venues):
    random, covered = np.random.default_rng(0), []
    for _ in range(1000):
        votes = 6 * random.integers(1, 6, venues)
        hits = random.binomial(votes, random.beta(3.5, 1.5, venues))
        low, high = held_out.share_over_venues(hits, votes, (0, 1), 6).interval
        covered.append(low <= 0.7 <= high)
    assert 0.93 <= np.mean(covered) <= 0.995


def test_unanimous_venues_are_not_certain():
    estimate = held_out.share_over_venues(np.full(5, 6), np.full(5, 6), (0, 1), 6)
    assert estimate.value == 1
    assert estimate.interval[0] < 0.6


@settings(max_examples=15)
@given(st.integers(0, 1000), st.integers(1, 40), st.sampled_from([0, 5, 500]))
def test_swapping_a_pairs_sides_changes_nothing(seed, pairs, praise):
    choices = voted(seed, pairs=pairs, voters=2, praise=praise)
    swapped = replace(
        choices, base=-choices.base, traits=-choices.traits, votes=choices.votes[:, ::-1]
    )

    one, other = fit_preferences(choices), fit_preferences(swapped)

    assert (one is None) == (other is None)
    if one:
        assert one.slope > 0
        assert one.weights == pytest.approx(other.weights, abs=1e-6)


def test_a_pair_in_a_second_upload_is_the_same_pair_in_the_same_venue():
    a, b, c = (review.review_id for review in REVIEWS[:3])
    again = [review._replace(text=f" {review.text.upper()}") for review in REVIEWS]
    training = TrainingVotes()

    training.add(REVIEWS, [VotedPair(a, b, 2, 0)], Reader())
    training.add(again, [VotedPair(b, a, 0, 3), VotedPair(a, c, 1, 1)], Reader())

    assert np.sort(training.choices().votes).tolist() == [[0, 5], [1, 1]]
    assert training.choices().venue.tolist() == [0, 0]


def test_a_wordless_review_teaches_nothing():
    training, (a, b) = TrainingVotes(), REVIEWS[:2]
    training.add([a, b._replace(text="!!!")], [VotedPair(a.review_id, b.review_id, 1, 0)], Reader())

    with pytest.raises(InputError, match="with words"):
        training.choices()


def ranked_with(preferences, context):
    name = LearnedName(1, False, False)
    return rank_reviews(context, learned_scheme(name, lambda: preferences))


def test_a_learned_scheme_keeps_the_explanations_and_shortlists_its_own_first():
    context = prepare([*REVIEWS, REVIEWS[0]._replace(text="!!!", review_id="x")], RankSettings())
    width = judge_corpus(context.corpus, Reader()).traits(np.arange(1)).shape[1]
    preferences = Preferences(0.05, (5 * np.eye(width)[PRAISE]).tolist())

    original = rank_reviews(context, SCHEMES["surprise"])
    unchanged, learned = ranked_with(None, context), ranked_with(preferences, context)

    assert unchanged.score_list() == original.score_list()
    rows = [list(ranking.explanation_rows(context.corpus)) for ranking in (unchanged, original)]
    assert rows[0] == rows[1]
    old, new = original.scores.explanations, learned.scores.explanations
    for name in ("reasons", "polarity", "start", "end"):
        assert getattr(old, name).tolist() == getattr(new, name).tolist()
    assert (new.polarity[learned.rank == 1] == 1).all()
    venue = context.corpus.venue
    assert np.bincount(venue, new.notable).tolist() == np.bincount(venue, old.notable).tolist()
    assert new.notable[old.incident > 0].all()
    assert new.notable[learned.rank == 1].any()
    assert learned.score_list().count(None) == 1

    wordless = prepare([review._replace(text="?") for review in REVIEWS[:3]], RankSettings())
    with pytest.raises(SchemeUnavailableError, match="has a word"):
        ranked_with(preferences, wordless)


def test_stored_preferences_keep_their_meaning():
    """A failure here means that preferences in users' databases need a migration."""
    text = "The soup is much better than at Luigi's, but the waiter was RUDE."
    corpus = prepare([REVIEWS[0]._replace(text=text)], RankSettings()).corpus

    traits = judge_corpus(corpus, Reader()).traits(np.arange(1))[0]

    named = dict(zip(NAMED_TRAITS, traits, strict=False))
    assert list(named)[:3] == ["praise", "length", "capitals"]
    assert traits[1:3] == pytest.approx([np.log(66) / 3 - 1.5, (6 / 65) ** 0.5])
    assert named["competitors"] > max(named["events and news"], named["incidents"])
    assert len(traits) == 8 + 64


@given(st.integers(1, 10**8), st.booleans(), st.booleans())
def test_a_name_carries_its_marks_and_no_outside_ranker_can_take_it(number, simulated, invented):
    naming = LearnedName(number, simulated, invented)

    assert learned_name(str(naming)) == naming
    for shown in (str(naming), label_of(str(naming)), naming.description):
        assert ("simulated" in shown, "invented" in shown) == (simulated, invented)
    with pytest.raises(InputError):
        check_scheme_name(str(naming))
