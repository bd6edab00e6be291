import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from modeling.language import language_warning

ENGLISH = [f"The soup was cold and we waited {minutes} minutes for it." for minutes in range(900)]
FOREIGN = {
    "German": "Das Essen war sehr lecker und die Bedienung freundlich.",
    "Indonesian": "Tempatnya nyaman, makanan enak banget",
    "Spanish": "La comida es muy buena, pero el servicio es lento.",
    "French": "Très bon accueil, je recommande.",
    "Hungarian, which has no word list": "Finom ételek, gyors kiszolgálás, kedves pincérek, "
    "biztosan visszatérünk jövőre.",
    "Chinese": "菜很好吃，服务也不错。",
    "Russian": "Очень вкусно",
    "Arabic": "الطعام لذيذ جدا",
}


@pytest.mark.parametrize("text", FOREIGN.values(), ids=FOREIGN.keys())
def test_another_language_is_flagged(text):
    assert language_warning([text] * 20).startswith("Most of these reviews seem not to be in Eng")


def test_short_tips_and_dish_names_raise_no_alarm():
    tips = ["Oysters!", "Pollo con mole", "Crème brûlée", "Pho tai", "Dos tacos al pastor", "👍"]
    assert language_warning([*tips, "Try the boeuf à la bourguignonne"]) == ""


def test_only_a_material_share_is_flagged():
    german = [f"{FOREIGN['German']} {number}" for number in range(400)]
    assert language_warning(ENGLISH + german[:20]) == ""
    assert language_warning(ENGLISH + german).startswith("Some of these reviews")


def test_the_sample_does_not_depend_on_file_order():
    texts = [f"{FOREIGN['Spanish']} {number}" for number in range(160)] + ENGLISH
    shuffles = [random.Random(seed).sample(texts, len(texts)) for seed in range(10)]
    assert set(map(language_warning, shuffles)) == {language_warning(texts)}


@given(st.lists(st.text(alphabet="0123456789 !?.👍\ud800")))
def test_texts_without_letters_are_in_no_language(texts):
    assert language_warning(texts) == ""
