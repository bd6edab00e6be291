import random

import pytest

from modeling.files.reviews import Review
from modeling.items.linking import link_items
from modeling.items.proposals import MOST_PROPOSALS, propose_menus
from modeling.reader.reading import Reader
from tests.support.scripted_reader import ScriptedReader

DISHES = "lobster roll", "lobster rolls", "mac & cheese", "mac and cheese", "zorblat"
TIPS = [
    "The lobster roll is amazing.",
    "Great lobster rolls and friendly staff.",
    "Lobster Roll!",
    "Try the mac & cheese.",
    "Mac and cheese, always.",
    "Best mac and cheese in town.",
    "We ordered the zorblat, and it was great.",
    "The parking lot is small and the music is loud.",
    "The music is loud.",
]


def proposals(texts, *dishes, **fields):
    reader = ScriptedReader(*dishes, others=["music", "staff"])
    return propose_menus([Review(text, **fields) for text in texts], reader)["all"]


def test_dishes_are_proposed_once_each_and_other_targets_are_not():
    assert proposals(TIPS, *DISHES) == ["Lobster Roll", "Mac And Cheese", "Zorblat"]


def test_the_reader_finds_dishes_in_no_list():
    texts = ["The clam chowder was delicious, but the waiter was rude.", "Try the clam chowder!"]
    assert propose_menus([Review(text) for text in texts], Reader()) == {"all": ["Clam Chowder"]}


def test_a_misspelling_is_not_proposed_beside_its_dish():
    names = ["chicken biryani"] * 4 + ["chiken biriyani"] * 3
    assert proposals([f"We had the {name}." for name in names], *names) == ["Chicken Biryani"]


def test_a_kind_of_dish_gives_way_to_its_examples():
    texts = ["The curry is good.", "Lamb curry!", "Goat curry!"] * 3
    assert proposals(texts, "curry", "lamb curry", "goat curry") == ["Goat Curry", "Lamb Curry"]


def test_the_venue_itself_is_not_proposed():
    assert proposals(["Pizza Barn is great."], "pizza barn", venue_name="Pizza Barn") == []


def test_each_venue_has_its_own_list_which_may_be_empty():
    reviews = [Review("Clam chowder!", venue_id="a"), Review("?!", venue_id="b")]
    reader = ScriptedReader("clam chowder")
    assert propose_menus(reviews, reader) == {"a": ["Clam Chowder"], "b": []}
    assert propose_menus([], reader) == {}


@pytest.mark.parametrize("seed", range(5))
def test_proposals_are_few_ignore_order_and_are_found_again_by_the_matcher(seed):
    rng = random.Random(seed)
    fillings = ["lamb", "duck", "tofu", "crab", "Pork", "eel", "mango", "bean"]
    forms = ["taco", "tacos", "curry", "pie", "soup", "salad", "ramen"]
    reviews = [
        Review(f"The {rng.choice(fillings)} {rng.choice(forms)} was good. {rng.choice(TIPS)}")
        for _ in range(300)
    ]
    reader = ScriptedReader(*(f"{filling} {form}" for filling in fillings for form in forms))
    menus = propose_menus(reviews, reader)
    assert len(menus["all"]) == MOST_PROPOSALS
    rng.shuffle(reviews)
    assert propose_menus(reviews, reader) == menus
    (venue,) = link_items(reviews, menus, reader)
    assert len(venue.items) == MOST_PROPOSALS
    assert venue.mention_counts.all()
