import random

import pytest

from modeling.files.reviews import Review
from modeling.items.linking import link_items
from modeling.items.proposals import MOST_PROPOSALS, propose_menus

TIPS = [
    "The lobster roll is amazing.",
    "Great lobster rolls and friendly staff.",
    "Lobster Roll!",
    "Try the mac & cheese.",
    "Mac and cheese, always.",
    "Best mac and cheese in town.",
    "We ordered the zorblat, and it was great.",
    "Get the zorblat.",
    "The parking lot is small and the music is loud.",
    "The music is loud.",
    "Nice oyster bar.",
    "A fine oyster bar.",
]


def proposals(texts, **fields):
    return propose_menus([Review(text, **fields) for text in texts])["all"]


def test_dishes_are_proposed_once_each_and_other_topics_are_not():
    assert sorted(proposals(TIPS)) == ["Lobster Roll", "Mac And Cheese", "Zorblat"]


def test_the_most_discussed_comes_first():
    assert proposals(["Fish tacos!"] * 2 + ["Clam chowder!"] * 5) == ["Clam Chowder", "Fish Tacos"]


def test_one_tip_is_enough():
    assert proposals(["Love the crème brûlée"]) == ["Crème Brûlée"]


def test_a_kind_of_dish_gives_way_to_its_examples():
    texts = ["The curry is good.", "Lamb curry!", "Goat curry!"] * 3
    assert proposals(texts) == ["Goat Curry", "Lamb Curry"]


def test_sights_are_proposed_but_the_venue_itself_is_not():
    texts = ["We visited the Toy Museum.", "Do visit the Elmtown.", "The Toy Museum is fun."] * 2
    assert proposals(texts, venue_name="Elmtown") == ["Toy Museum"]


def test_each_venue_has_its_own_list_which_may_be_empty():
    reviews = [Review("Clam chowder!", venue_id="a"), Review("?!", venue_id="b")]
    assert propose_menus(reviews) == {"a": ["Clam Chowder"], "b": []}
    assert propose_menus([]) == {}


@pytest.mark.parametrize("seed", range(5))
def test_proposals_are_few_ignore_order_and_are_found_again_by_the_matcher(seed):
    rng = random.Random(seed)
    fillings = ["lamb", "duck", "tofu", "crab", "Pork", "eel", "mango", "bean"]
    forms = ["taco", "tacos", "curry", "pie", "soup", "salad", "ramen"]
    reviews = [
        Review(f"The {rng.choice(fillings)} {rng.choice(forms)} was good. {rng.choice(TIPS)}")
        for _ in range(300)
    ]
    menus = propose_menus(reviews)
    assert len(menus["all"]) == MOST_PROPOSALS
    rng.shuffle(reviews)
    assert propose_menus(reviews) == menus
    (venue,) = link_items(reviews, menus)
    assert len(venue.items) == MOST_PROPOSALS
    assert venue.mention_counts.all()
