"""What the reader must tell a dataset about a file's venues, and take from the file before."""

import pytest

from modeling.files.items import read_menus
from modeling.files.options import ReadOptions
from modeling.files.reviews import read_reviews


def read(content, **options):
    return read_reviews(content.encode(), ReadOptions(**options))


def test_a_venue_has_the_same_id_whether_or_not_its_file_has_another_branch():
    one = "venue_name,address,text\nDeli,1 Elm St,Soup\nDeli,1 ELM ST.,Loud\nDeli,1 Elm St,Hi\n"

    assert read(one).addresses == {"Deli, 1 Elm St": "1 Elm St"}
    assert list(read(one + "Deli,2 Oak St,Dark\n").addresses.keys() - read(one).addresses) == [
        "Deli, 2 Oak St"
    ]


def test_a_venue_with_an_id_has_its_address_too():
    assert read("place_id,place_name,address,text\np,Deli,1 Elm St,Hi\n").addresses == {
        "p": "1 Elm St"
    }


def test_a_menu_may_name_a_venue_without_its_address():
    venues = ["Deli, 1 Elm St, Ayr", "Inn, 1 Oak St", "Inn, 2 Oak St"]

    menus, _ = read_menus(b"venue_name,item\nDeli,Soup\nInn,Tea\n", venues)

    assert menus == {"Deli, 1 Elm St, Ayr": ["Soup"]}


def test_a_typed_name_goes_to_a_files_only_id_and_not_to_several():
    assert read("place_id,text\n2,Hi\n", venue="Inn").reviews[0].venue_name == "Inn"
    assert read("place_id,text\n2,Hi\n3,Ho\n", venue="Inn").reviews[0].venue_name == ""


def test_an_earlier_none_holds_but_not_for_a_venue_column_that_is_new():
    content = "venue_name,stars,text\nInn,4,Cold soup\n"
    none = {"earlier_columns": {"stars": "", "venue_name": ""}}

    same = read(content, earlier_header=["venue_name", "stars", "text"], **none).reviews[0]
    other = read(content, earlier_header=["stars", "text"], **none).reviews[0]

    assert (same.stars, same.venue_id, other.stars, other.venue_id) == ("", "all", "", "Inn")


@pytest.mark.parametrize(("other", "day"), [("03/04/2024", "02-01"), ("03/25/2024", "01-02")])
def test_an_earlier_date_order_holds_unless_the_file_shows_another(other, day):
    parsed = read(f"date,text\n01/02/2024,Cold soup\n{other},Loud\n", earlier_date_order="dmy")

    assert parsed.days[0] == f"2024-{day}"
