import shutil

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modeling.common.errors import SchemeUnavailableError
from modeling.reader import networks
from modeling.reader.cache import cache_file
from modeling.reader.reading import Depth, Reader, likeness

COMPLAINTS = [f"The soup was cold and we waited {minutes} minutes for it." for minutes in range(9)]


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SAMR_CACHE_DIR", str(tmp_path / "cache"))


@pytest.fixture
def reached(monkeypatch):
    """The passages that reach a network, with the network's file."""
    seen, original = [], networks.Network.records

    def records(network, passages):
        seen.extend((network._network_file, passage.text) for passage in passages)
        return original(network, passages)

    monkeypatch.setattr(networks.Network, "records", records)
    return seen


def said(text):
    (opinions,) = Reader().opinions([text])
    return {text[one.start : one.end]: (one.aspect, one.polarity) for one in opinions}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "The pad thai was excellent, but the waiter was rude.",
            {"pad thai": ("food", "positive"), "waiter": ("service", "negative")},
        ),
        ("The crème brûlée was not good.", {"crème brûlée": ("food", "negative")}),
        (
            "Great location. Our room was dirty.",
            {"room": ("room", "negative"), "location": ("location", "positive")},
        ),
        (
            "La paella estaba buenísima, pero el camarero fue muy maleducado.",
            {"paella": ("food", "positive"), "camarero": ("service", "negative")},
        ),
        (
            "Пельмени очень вкусные, а официант грубый.",
            {"Пельмени": ("food", "positive"), "официант": ("service", "negative")},
        ),
        (
            "饺子很好吃，但是价格太贵了。",
            {"饺子": ("food", "positive"), "价格": ("price", "negative")},
        ),
    ],
)
def test_opinions_have_their_target_aspect_and_polarity(text, expected):
    assert said(text).items() >= expected.items()


def test_any_words_can_be_asked_about():
    text = "👍 We loved the ramen. The gyoza were soggy."
    (opinions,) = Reader().opinions([text])

    polarities = [
        opinions.about(text.index(w), text.index(w) + 5).polarity for w in ("ramen", "gyoza")
    ]

    assert polarities == ["positive", "negative"]
    assert opinions.about(0, 1) is None


def test_an_unread_text_has_no_opinions_and_a_wordless_one_has_an_empty_list():
    unread, wordless = Reader().opinions(["Makanannya enak sekali dan tempatnya nyaman", "!!!"])
    assert (unread, list(wordless)) == (None, [])


@settings(max_examples=25)
@given(
    st.lists(
        st.sampled_from(
            ["pizza", "Café", "é", "ﬁsh", "寿司", "…", "[SEP]", "\n", " ", "bad ", "👍", "\ud800"]
        )
    )
)
def test_targets_are_in_order_and_within_the_text(pieces):
    text = "".join(pieces)
    (opinions,) = Reader().opinions([text])
    edges = [edge for one in opinions or () for edge in (one.start, one.end)]
    assert edges == sorted(edges)
    assert all(0 <= edge <= len(text) for edge in edges)


@pytest.mark.parametrize(
    "text", ["a" * 5000, "Great Pizza " * 400, "好吃" * 2000, "Ok. " * 900, "ﷺ a" * 300]
)
def test_a_text_of_any_shape_is_read(text):
    assert np.isfinite(Reader().read([text], Depth.CLOSE).answers).all()


def test_vectors_are_alike_for_one_subject_in_any_language():
    texts = (
        "The parking was expensive.",
        "Le parking coûte très cher.",
        "Les desserts sont délicieux.",
    )
    vectors = Reader().read(texts, Depth.CLOSE).vectors
    same, other = likeness(vectors[:1], vectors[1:])[0]
    assert same > other + 0.3


def test_answers_depend_on_neither_batch_nor_threads_nor_cache(monkeypatch):
    together = Reader().read(COMPLAINTS, Depth.CLOSE).answers
    assert np.array_equal(Reader().read(COMPLAINTS[::-1], Depth.CLOSE).answers[::-1], together)
    cache_file().unlink()
    monkeypatch.setattr(networks, "usable_cores", lambda: 1)
    alone = [Reader().read([text], Depth.CLOSE).answers for text in COMPLAINTS]
    assert np.array_equal(np.vstack(alone), together)


def test_a_text_is_read_once_whatever_asks_for_it_and_is_not_stored(reached):
    Reader().read([COMPLAINTS[0], COMPLAINTS[0], "Love the pancakes!"])
    assert reached == [
        ("skimmer.onnx", COMPLAINTS[0]),
        ("skimmer.onnx", "Love the pancakes!"),
        ("english.onnx", COMPLAINTS[0]),
    ]
    reached.clear()

    list(Reader().opinions(COMPLAINTS[:2]))

    assert reached == [("english.onnx", COMPLAINTS[1])]
    assert b"soup" not in cache_file().read_bytes()


@pytest.mark.parametrize("name", ["skimmer.onnx", "english.json.gz", "checksums.json"])
def test_a_damaged_file_is_named(tmp_path, name):
    folder = shutil.copytree(
        networks.WEIGHTS, tmp_path / "weights", ignore=lambda *_: ["multilingual.onnx"]
    )
    content = bytearray((folder / name).read_bytes())
    content[0 if name.endswith("json") else len(content) // 2] ^= 1
    (folder / name).write_bytes(content)

    with pytest.raises(SchemeUnavailableError, match=f"{name} is damaged"):
        Reader(weights=folder).read(COMPLAINTS)


def test_the_weights_fit_their_allowance():
    sizes = [file.stat().st_size for file in networks.WEIGHTS.iterdir()]
    assert sum(sizes) <= 70e6
    assert max(sizes) <= 50e6
