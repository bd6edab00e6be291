import random

import numpy as np
import pytest

from modeling.files.reviews import Review
from modeling.items import linking
from modeling.items.linking import link_items
from modeling.items.names import display_name
from modeling.reader.reading import Reader
from tests.support.scripted_reader import ScriptedReader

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


def found(text, *dishes, menu=MENU, **fields):
    """`dishes` are the wordings that the reader takes for a dish."""
    reviews = [Review(text, venue_id="v", **fields)]
    (venue,) = link_items(reviews, {"v": menu}, ScriptedReader(*dishes))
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
        ("vegetable pizza", "Veggie Pizza"),
        ("lamb biriyani", "Lamb Biryani"),
        ("rib eye", "Ribeye"),
        ("gluten free boston pizza", "Gluten-Free Boston Pizza"),
        ("lentils", "Bersin (lentils)"),
    ],
)
def test_a_name_is_found_however_it_is_written(wording, item):
    assert found(f"İ😀 ß. I thought the {wording} was fine", wording) == [(wording, item)]


def test_a_line_of_nothing_but_sizes_is_read():
    assert display_name("Pho" + ", small" * 60 + " y").startswith("Pho")


@pytest.mark.parametrize(
    ("text", "wording", "item"),
    [
        ("Las croquetas de jamon estaban muy ricas.", "croquetas de jamon", "Croqueta de jamón"),
        ("Nous avons adoré l'entrecôte du chef.", "l'entrecôte", "Entrecôte"),
        ("Wir waren von den Semmelknödeln begeistert.", "Semmelknödeln", "Semmelknödel"),
        ("Abbiamo preso due pizze margherita buonissime.", "pizze margherita", "Pizza Margherita"),
        ("O bacalhau com natas estava muito salgado.", "bacalhau com natas", "Bacalhau c/ natas"),
        ("De bitterballen waren helaas niet warm.", "bitterballen", "Bitterbal"),
        ("Мы остались очень довольны пельменями.", "пельменями", "Пельмени"),
        ("这里的宫保鸡丁很好吃", "宫保鸡丁", "宫保鸡丁"),
        ("我觉得担担面太辣了", "担担面", "四川担担面"),
        ("味噌ラーメンがとても美味しかったです。", "味噌ラーメン", "味噌ラーメン"),
    ],
)
def test_names_are_found_in_each_language(text, wording, item):
    assert found(text, wording, menu=[item, "Tiramisu"]) == [(wording, item)]


@pytest.mark.parametrize(
    ("text", "dish"),
    [
        ("The biryani was dry.", "biryani"),
        ("The chicken was dry.", "chicken"),
        ("Best pizza in town.", "pizza"),
        ("We flew in from Boston today.", "?"),
        ("An onion source of joy.", "?"),
        ("It is French. Onion is everywhere.", "?"),
        ("The pumpkin gnocchi was new.", "pumpkin gnocchi"),
        ("The green curry was hot.", "green curry"),
        ("There was sage butter on it.", "?"),
        ("I love this place.", "?"),
        ("", "?"),
    ],
)
def test_what_is_ambiguous_or_something_else_is_no_mention(text, dish):
    assert found(text, dish) == []


def test_a_whole_name_counts_though_the_reader_marks_nothing():
    assert [item for _, item in found("Pad thai, then a pretzel.")] == ["Pad Thai", "Pretzel"]


def test_a_name_inside_what_is_no_dish_does_not_count():
    reader = ScriptedReader(others=["pretzel stand"])
    (venue,) = link_items([Review("The pretzel stand is shut.")], {"all": MENU}, reader)
    assert wordings(venue) == []


def test_a_pizza_may_be_listed_by_its_topping():
    assert found("The pepperoni pizza!", "pepperoni pizza", menu=["2. Pepperoni $14"]) != []


def test_two_spellings_on_one_menu_are_one_word():
    menu = ["Salade Niçoise", "Greek Salad"]
    assert found("A nicoise salad.", menu=menu) == [("nicoise salad", "Salade Niçoise")]


def test_the_noun_of_a_spanish_name_comes_first():
    menu = ["Paella valenciana", "Croquetas de jamón", "Ensalada de la casa", "Pollo asado"]
    assert found("La paella llegó fría.", "paella", menu=menu) == [("paella", menu[0])]


def test_two_dishes_a_letter_apart_stay_two():
    assert found("The mochi!", menu=["Mocha", "Mochi"]) == [("mochi", "Mochi")]
    assert found("The pesto!", "pesto", menu=["Pasta"]) == []


def test_the_longest_name_wins_wherever_it_starts():
    menu = ["Spicy Chicken", "Chicken Tikka Masala"]
    assert found("A spicy chicken tikka masala", menu=menu) == [
        ("chicken tikka masala", "Chicken Tikka Masala")
    ]


def test_two_things_joined_by_and_are_not_one_name():
    assert found("We had chicken and rice.", menu=["Chicken Fried Rice"]) == []


def test_an_ambiguous_word_goes_to_the_one_candidate_that_its_review_has_named():
    dishes = "lamb biryani", "prawn biryani", "biryani"
    assert found("I had lamb biryani. The biryani was dry.", *dishes)[1][1] == "Lamb Biryani"
    assert len(found("Lamb biryani, prawn biryani. The biryani was dry.", *dishes)) == 2


def test_the_venues_own_name_is_not_short_for_a_dish():
    said, menu = ("I love the Marlowe.", "Marlowe"), ["Marlowe Burger"]
    assert found(*said, menu=menu) != []
    assert found(*said, menu=menu, venue_name="Marlowe") == []


def test_only_passages_that_may_name_an_item_are_read_closely():
    filler = "We walked for a very long time to get there, and it rained all of the way. " * 4
    reviews = [Review(f"{filler}The ribeye was great."), Review("Lovely ribeye.", item="Ribeye")]
    reader = ScriptedReader("ribeye")

    (venue,) = link_items([*reviews, Review("Nice staff.")], {"all": ["Ribeye"]}, reader)

    (passage,) = reader.texts
    assert passage.endswith("The ribeye was great.")
    assert len(passage) < len(filler)
    assert np.nansum(venue.mentions.leaning) == pytest.approx(1, abs=0.01)


def test_an_unread_review_has_mentions_but_no_opinions():
    review = Review("Pad thai di sini sangat enak dan harganya murah, kami pasti akan datang lagi.")
    (venue,) = link_items([review], {"all": MENU}, Reader())
    assert wordings(venue) == [("Pad thai", "Pad Thai")]
    assert np.isnan(venue.mentions.leaning).all()


def test_a_name_repeated_thousands_of_times_is_read_once():
    reader = ScriptedReader("pizza")
    (venue,) = link_items([Review("Great Pizza " * 4000)], {"all": ["Great Pizza"]}, reader)
    assert venue.mention_counts.tolist() == [4000]
    assert sum(map(len, reader.texts)) <= 48_000


def test_a_review_of_an_item_mentions_it_by_stand_ins():
    text = "This place is huge. The museum is free, and this spot is by St. Olaf's Church."
    assert found(text, menu=["St Olafs Church", "Toy Museum"], item="Ship Museum") == [
        ("This place", "Ship Museum"),
        ("museum", "Ship Museum"),
        ("this spot", "Ship Museum"),
        ("St. Olaf's Church", "St Olafs Church"),
    ]


def test_a_review_of_an_item_that_never_names_it_has_an_empty_mention():
    assert found("Better than the Toy Museum.", menu=["Toy Museum"], item="Old Pier") == [
        ("", "Old Pier"),
        ("Toy Museum", "Toy Museum"),
    ]


def test_lines_and_item_values_for_one_dish_are_one_item():
    menu = ["Pho (Large) $12", "Pho (Small) $9", "Curry (Lamb)", "Curry (Beef)", " "]
    reviews = [Review("a", item="PHO"), Review("b", item="Tea"), Review("c")]
    (venue,) = link_items(reviews, {"all": menu}, ScriptedReader("pizza", "curry"))
    assert venue.items == ["Curry (Beef)", "Curry (Lamb)", "Pho", "Tea"]
    subjects = dict(zip((review.text for review in venue.reviews), venue.subject, strict=True))
    assert subjects == {"a": 2, "b": 3, "c": -1}


def test_venues_without_items_or_reviews_are_left_out():
    reviews = [Review("Pho!", venue_id=venue) for venue in "cba"]
    venues = link_items(
        reviews, {"a": ["Pho"], "c": ["Tea"], "d": ["Pho"]}, ScriptedReader("pizza", "curry")
    )
    assert [(venue.venue_id, venue.mention_counts.tolist()) for venue in venues] == [
        ("a", [1]),
        ("c", [0]),
    ]
    assert link_items([], {"a": ["Pho"]}, ScriptedReader("pizza", "curry")) == []


def test_a_name_does_not_run_from_one_review_into_the_next():
    reviews = [Review("Olaf St", review_id=str(number)) for number in range(3)]
    (venue,) = link_items(reviews, {"all": ["St Olaf Hall"]}, ScriptedReader("pizza", "curry"))
    assert all(venue.mentions.start < venue.mentions.end)


def test_a_long_menu_of_similar_names():
    menu = [f"Combo {number} Noodles" for number in range(3000)]
    assert found("Noodles! Get combo 1234 noodles.", menu=menu) == [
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
    (venue,) = link_items(reviews, {"all": menu}, ScriptedReader("pizza", "curry"))
    mentions = venue.mentions
    same_review = np.diff(mentions.review) == 0
    assert all(np.diff(mentions.review) >= 0)
    assert all((mentions.start[1:] >= mentions.end[:-1])[same_review])
    assert all(wording == wording.strip() for wording, _ in wordings(venue))
    pairs = set(zip(mentions.review, mentions.item, strict=True))
    assert all((review, item) in pairs for review, item in enumerate(venue.subject) if item >= 0)

    rng.shuffle(reviews)
    rng.shuffle(menu)
    monkeypatch.setattr(linking, "_CHARACTERS_AT_ONCE", 50)
    (again,) = link_items(reviews, {"all": menu}, ScriptedReader("pizza", "curry"))
    assert (again.reviews, again.items) == (venue.reviews, venue.items)
    assert wordings(again) == wordings(venue)
