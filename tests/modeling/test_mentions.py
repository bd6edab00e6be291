import random

import numpy as np
import pytest

from modeling.files.reviews import Review
from modeling.items import tokens
from modeling.items.linking import link_items
from modeling.items.names import display_name
from modeling.text.words import WORD

MENU = [
    "12. Pad Thai (GF) $14",
    "Chicken Tikka",
    "Chicken Tikka Masala",
    "Crème Brûlée",
    "Mac & Cheese",
    "Lamb Biryani",
    "Prawn Biryani",
    "Gnocchi with Sage Butter",
    "Boston Pizza",
    "Gluten-Free Boston Pizza",
    "Veggie Pizza",
    "French Onion Soup",
    "Red Curry",
    "Seared Scallops",
    "Ribeye",
    "Baked Potato",
    "Bersin (lentils)",
    "Pretzel",
    "宫保鸡丁",
]


def wordings(venue):
    mentions = venue.mentions
    return [
        (venue.reviews[review].text[start:end], display_name(venue.items[item]))
        for review, item, start, end in zip(
            mentions.review, mentions.item, mentions.start, mentions.end, strict=True
        )
    ]


def found(text, menu=MENU, **fields):
    (venue,) = link_items([Review(text, venue_id="v", **fields)], {"v": menu})
    return wordings(venue)


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("12. Pad Thai (GF) $14", "Pad Thai"),
        ("A1 Spring Rolls (2 pcs) 5.95", "Spring Rolls"),
        ("#7 Pho Tai - Large", "Pho Tai"),
        ('Margherita 12" £9.50', "Margherita"),
        ("Margherita (Small) ....... 8", "Margherita"),
        ("Schnitzel 12,50 €", "Schnitzel"),
        ("Dal Rs. 250", "Dal"),
        ("Soup (cup/bowl) $4/$6", "Soup"),
        ("Wings x6 🌶", "Wings"),
        ("Laksa [V, GF]*", "Laksa"),
    ],
)
def test_clutter_is_removed(line, name):
    assert display_name(line) == name


@pytest.mark.parametrize(
    "line", ["Pier 39", "7 Up", "3 Cheese Pizza", "Curry (Lamb)", "Tomb of Henry V", "$5"]
)
def test_what_may_be_part_of_a_name_is_kept(line):
    assert display_name(line) == line


@pytest.mark.parametrize(
    ("wording", "item"),
    [
        ("PAD THAI", "Pad Thai"),
        ("pad-thai", "Pad Thai"),
        ("padthai", "Pad Thai"),
        ("creme brulees", "Crème Brûlée"),
        ("cre\u0300me bru\u0302le\u0301e", "Crème Brûlée"),
        ("mac and cheese", "Mac & Cheese"),
        ("mac 'n' cheese", "Mac & Cheese"),
        ("red curries", "Red Curry"),
        ("baked potatoes", "Baked Potato"),
        ("tikka masala", "Chicken Tikka Masala"),
        ("chicken tikka masala", "Chicken Tikka Masala"),
        ("chicken tikka", "Chicken Tikka"),
        ("onion soup", "French Onion Soup"),
        ("gnocchi", "Gnocchi with Sage Butter"),
        ("shrimp biryani", "Prawn Biryani"),
        ("lamb biriyani", "Lamb Biryani"),
        ("rib eye", "Ribeye"),
        ("Boston", "Boston Pizza"),
        ("gluten free boston pizza", "Gluten-Free Boston Pizza"),
        ("lentils", "Bersin (lentils)"),
    ],
)
def test_a_name_is_found_however_it_is_written(wording, item):
    assert found(f"İ😀 ß. I thought the {wording} was fine") == [(wording, item)]


def test_a_line_of_nothing_but_sizes_is_read():
    assert display_name("Pho" + ", small" * 60 + " y").startswith("Pho")


def test_a_script_without_spaces():
    assert found("这里的宫保鸡丁很好吃") == [("宫保鸡丁", "宫保鸡丁")]


@pytest.mark.parametrize(
    "text",
    [
        "The biryani was dry.",
        "The chicken was dry.",
        "Best pizza in town.",
        "We flew in from Boston today.",
        "An onion source of joy.",
        "It is French. Onion is everywhere.",
        "The pumpkin gnocchi was new.",
        "The green curry was hot.",
        "It came on a pretzel bun.",
        "Pasta with peas and scallops.",
        "There was sage butter on it.",
        "I love this place.",
        "",
    ],
)
def test_what_is_ambiguous_or_something_else_is_no_mention(text):
    assert found(text) == []


def test_the_longest_name_wins_wherever_it_starts():
    menu = ["Spicy Chicken", "Chicken Tikka Masala"]
    assert found("A spicy chicken tikka masala", menu) == [
        ("chicken tikka masala", "Chicken Tikka Masala")
    ]


def test_two_things_joined_by_and_are_not_one_name():
    assert found("We had chicken and rice.", ["Chicken Fried Rice"]) == []


def test_an_ambiguous_word_goes_to_the_one_candidate_that_its_review_has_named():
    assert found("I had lamb biryani. The biryani was dry.")[1] == ("biryani", "Lamb Biryani")
    assert len(found("Lamb biryani, prawn biryani. The biryani was dry.")) == 2


def test_the_venues_own_name_is_not_short_for_a_dish():
    assert found("I love the Marlowe.", ["Marlowe Burger"]) != []
    assert found("I love the Marlowe.", ["Marlowe Burger"], venue_name="Marlowe") == []


def test_a_review_of_an_item_mentions_it_by_stand_ins():
    text = "This place is huge. The museum is free, and this lovely spot is by St. Olaf's Church."
    assert found(text, ["St Olafs Church", "Toy Museum"], item="Ship Museum") == [
        ("This place", "Ship Museum"),
        ("museum", "Ship Museum"),
        ("this lovely spot", "Ship Museum"),
        ("St. Olaf's Church", "St Olafs Church"),
    ]


def test_a_review_of_an_item_that_never_names_it_has_an_empty_mention():
    assert found("Better than the Toy Museum.", ["Toy Museum"], item="Old Pier") == [
        ("", "Old Pier"),
        ("Toy Museum", "Toy Museum"),
    ]


def test_lines_and_item_values_for_one_dish_are_one_item():
    menu = ["Pho (Large) $12", "Pho (Small) $9", "Curry (Lamb)", "Curry (Beef)", " "]
    reviews = [Review("a", item="PHO"), Review("b", item="Tea"), Review("c")]
    (venue,) = link_items(reviews, {"all": menu})
    assert venue.items == ["Curry (Beef)", "Curry (Lamb)", "Pho", "Tea"]
    subjects = dict(zip((review.text for review in venue.reviews), venue.subject, strict=True))
    assert subjects == {"a": 2, "b": 3, "c": -1}


def test_venues_without_items_or_reviews_are_left_out():
    reviews = [Review("Pho!", venue_id=venue) for venue in "cba"]
    venues = link_items(reviews, {"a": ["Pho"], "c": ["Tea"], "d": ["Pho"]})
    assert [(venue.venue_id, venue.mention_counts.tolist()) for venue in venues] == [
        ("a", [1]),
        ("c", [0]),
    ]
    assert link_items([], {"a": ["Pho"]}) == []


def test_a_name_does_not_run_from_one_review_into_the_next():
    reviews = [Review("Olaf St", review_id=str(number)) for number in range(3)]
    (venue,) = link_items(reviews, {"all": ["St Olaf Hall"]})
    assert all(venue.mentions.start < venue.mentions.end)


def test_a_long_menu_of_similar_names():
    menu = [f"Combo {number} Noodles" for number in range(3000)]
    assert found("Noodles! Get combo 1234 noodles.", menu) == [
        ("combo 1234 noodles", "Combo 1234 Noodles")
    ]


def jumble(rng, length):
    pieces = [
        *" ".join(MENU).split(),
        *"&,.'\n😀ß½\u0301-",
        "the",
        "this place",
        "and",
        "St.",
    ]
    return "".join(rng.choice(pieces) + rng.choice(["", " ", " ", " "]) for _ in range(length))


@pytest.mark.parametrize("seed", range(10))
def test_mentions_are_well_formed_and_ignore_order_and_batching(seed, monkeypatch):
    rng = random.Random(seed)
    menu = MENU + [jumble(rng, rng.randint(1, 25)) for _ in range(8)]
    reviews = [
        Review(jumble(rng, rng.randrange(40)), item=rng.choice(["", *menu])) for _ in range(40)
    ]
    (venue,) = link_items(reviews, {"all": menu})
    mentions = venue.mentions
    same_review = np.diff(mentions.review) == 0
    assert all(np.diff(mentions.review) >= 0)
    assert all((mentions.start[1:] >= mentions.end[:-1])[same_review])
    assert all(wording == wording.strip() for wording, _ in wordings(venue))
    pairs = set(zip(mentions.review, mentions.item, strict=True))
    assert all((review, item) in pairs for review, item in enumerate(venue.subject) if item >= 0)

    rng.shuffle(reviews)
    rng.shuffle(menu)
    monkeypatch.setattr(tokens, "_CHARACTERS_AT_ONCE", 50)
    (again,) = link_items(reviews, {"all": menu})
    assert (again.reviews, again.items) == (venue.reviews, venue.items)
    assert wordings(again) == wordings(venue)


@pytest.mark.parametrize("seed", range(5))
def test_tokens_are_the_words_that_the_rest_of_the_package_sees(seed):
    rng = random.Random(seed)
    texts = ["".join(rng.choices("abÉ宫の1'’ -.\n😀", k=rng.randrange(30))) for _ in range(50)]
    (batch,) = tokens.token_batches(texts)
    places = zip(batch.text, batch.start, batch.end, batch.spelling, strict=True)
    assert [(text, start, end, batch.spellings[word]) for text, start, end, word in places] == [
        (number, *word.span(), word[0])
        for number, text in enumerate(texts)
        for word in WORD.finditer(text)
    ]
