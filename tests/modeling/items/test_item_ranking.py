import numpy as np
import pytest

from modeling.common.errors import InputError
from modeling.common.settings import ItemSettings
from modeling.evaluation.items import evaluate_items, quarter_grades
from modeling.files.items import read_menus, read_truth
from modeling.files.reviews import Review
from modeling.items.base import ItemScheme, ItemScores, Quote
from modeling.items.preparing import prepare_items
from modeling.items.ranking import rank_items
from modeling.items.schemes import ITEM_SCHEMES
from modeling.reader.reading import Reader

TEXTS = ["The soup was\nhot", "soup again", "some bread", "a cake"]
REVIEWS = [Review(text, str(n), "deli") for n, text in enumerate(TEXTS)]
MENU = {"deli": ["Bread", "Cake", "Soup", "Tea"]}


def ranked(scores, quotes=None):
    context, _, _ = prepare_items(REVIEWS, MENU, ItemSettings(), Reader())
    found = ItemScores(np.array(scores, float), quotes=quotes and quotes(context.venues[0]))
    return rank_items(context, ItemScheme("mine", "", "", lambda _: [found]))


def test_items_go_best_first_and_an_unmentioned_one_is_listed_without_a_rank():
    rows = ranked([2, 3, 1, 9])

    assert [(r.item, r.rank, r.score, r.mentions, r.frequency_rank) for r in rows] == [
        ("Cake", 1, 3, 1, 2),
        ("Bread", 2, 2, 1, 2),
        ("Soup", 3, 1, 2, 1),
        ("Tea", None, None, 0, None),
    ]


def test_quotes_come_one_a_line():
    def quotes(venue):
        place = [review.text for review in venue.reviews].index(TEXTS[0])
        return [[], [], [Quote(place, 4, 16, True), Quote(place, 0, 8, True)], []]

    soup = ranked([1, 1, 2, 0], quotes)[0]

    assert (soup.quotes_for, soup.quotes_against) == ("soup was hot\nThe soup", "")


def test_grades_go_by_quarters_and_ties_share_the_higher():
    stars = dict(zip("abcdefgh", [5, 4.9, 4.9, 4.5, 4.4, 4.3, 4.2, 4.1], strict=True))

    assert list(quarter_grades(stars).values()) == [4, 4, 4, 3, 2, 2, 1, 1]


def test_the_truth_judges_the_order_with_unranked_items_last():
    truth = {"deli": {"cake": 4.0, "Bread": 3.0, "Soup": 2.0, "Tea": 5.0}, "other": {"x": 1.0}}

    report = evaluate_items(ranked([2, 3, 1, 9]), truth, {})

    discounts = 1 / np.log2([2, 3, 4, 5])
    ideal = discounts @ [15, 7, 3, 1]
    assert report.schemes["mine"]["ndcg5"].mean == pytest.approx(discounts @ [7, 3, 1, 15] / ideal)
    assert report.schemes["chance"]["ndcg10"].mean == pytest.approx(discounts.sum() * 6.5 / ideal)
    assert report.unit_count == 1


def test_a_menu_for_one_venue_need_not_name_it():
    assert read_menus(b"Item\nSoup\n\nSoup\nTea\n", {"deli"}) == ({"deli": ["Soup", "Tea"]}, [])


def test_menu_lines_of_other_venues_are_counted():
    menus, notes = read_menus(b"venue_id,item\ndeli,Soup\nbar,Gin\n", {"deli", "inn"})

    assert (menus, notes) == ({"deli": ["Soup"]}, ["Ignored 1 menu line of other venues."])


@pytest.mark.parametrize(
    ("read", "content", "message"),
    [
        (read_menus, b"item\nSoup\n", "No 'venue_id' column"),
        (read_menus, b"venue_id,item\nbar,Gin\n", "ids look like deli"),
        (read_truth, b"venue_id,item,mean_stars\ndeli,Soup,good\n", "Line 2.*not a plain number"),
        (read_truth, b"venue_id,item,mean_stars\nbar,Gin,4\n", "none of these reviews' venues"),
    ],
)
def test_bad_menus_and_truths_are_refused_with_their_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content, {"deli", "inn"})


def by_opinion(texts, menu):
    reviews = [Review(text, str(n), "deli") for n, text in enumerate(texts)]
    context, _, notes = prepare_items(reviews, {"deli": menu}, ItemSettings(), Reader())
    return rank_items(context, ITEM_SCHEMES["opinion"]), notes


@pytest.mark.parametrize("once", ["The samosa was absolutely amazing", "We ordered the samosa"])
def test_one_mention_cannot_pass_a_well_liked_item(once):
    texts = ["The naan was good"] * 30 + ["The naan was bland"] * 3 + [once]

    naan, samosa = by_opinion(texts, ["Samosa", "Naan"])[0]

    assert (naan.item, samosa.item) == ("Naan", "Samosa")
    assert samosa.low <= samosa.score < naan.score


def test_variants_of_a_dish_are_one_item_under_their_shared_name_and_the_user_is_told():
    rows, notes = by_opinion(["The mild wings were awful"], ["Wings (Mild)", "Wings (Hot)"])

    assert [row.item for row in rows] == ["Wings"]
    assert "Merged 2 menu lines" in notes[0]


def test_values_of_the_item_column_are_not_stripped_like_menu_lines():
    names = ["1. Bezirk", "2. Bezirk", "Large Palace", "Small Palace", "small palace"]
    reviews = [Review("Lovely", name, "city", item=name) for name in names]

    context, _, _ = prepare_items(reviews, {}, ItemSettings(), Reader())

    assert context.venues[0].items == names[:4]


def test_the_truth_may_leave_out_a_menu_lines_clutter():
    rows, _ = by_opinion(["Great naan", "Awful curry"], ["1. Naan $3", "2. Curry $9"])

    report = evaluate_items(rows, {"deli": {"Naan": 5, "Curry": 1}}, {})

    assert report.schemes["opinion"]["ndcg5"].mean == 1
