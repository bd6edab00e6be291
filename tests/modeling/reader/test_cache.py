import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from modeling.reader import networks, reading
from modeling.reader.cache import cache_file, cache_key
from modeling.reader.reading import Depth, Reader

TEXTS = ["The soup was cold.", "My broth arrived lukewarm.", "Parking is free on Sundays."]


@pytest.fixture(autouse=True)
def computed(tmp_path, monkeypatch):
    """The passages that reach a network, from an empty cache."""
    monkeypatch.setenv("SAMR_CACHE_DIR", str(tmp_path / "cache"))
    seen, original = [], networks.Network.records

    def records(network, passages):
        seen.extend(passage.text for passage in passages)
        return original(network, passages)

    monkeypatch.setattr(networks.Network, "records", records)
    return seen


def answers(texts=TEXTS, **options):
    return Reader().read(texts, Depth.SKIM, **options).answers.tolist()


def test_only_new_texts_are_read(computed):
    answers([TEXTS[0], TEXTS[1], TEXTS[0]])
    answers()
    assert computed == TEXTS


def test_networks_do_not_share_entries():
    assert cache_key(b"one", "soup") != cache_key(b"other", "soup")


def test_a_damaged_entry_is_read_again():
    expected = answers()
    with closing(sqlite3.connect(cache_file())) as database, database:
        database.execute("UPDATE reading SET content = zeroblob(length(content))")
    assert answers() == expected


def test_a_damaged_cache_is_replaced(computed):
    expected = answers()
    cache_file().write_bytes(b"not a database" * 500)
    for _ in range(3):
        assert answers() == expected
    assert computed == TEXTS * 2


def test_an_unusable_cache_folder_is_done_without(monkeypatch):
    expected = answers()
    monkeypatch.setenv("SAMR_CACHE_DIR", str(cache_file() / "beneath a file"))
    assert answers() == expected


def test_concurrent_callers_share_a_cache(computed):
    with ThreadPoolExecutor(4) as threads:
        results = list(threads.map(answers, [TEXTS] * 8))
    computed.clear()
    assert results == [answers()] * 8
    assert not computed


def test_a_stopped_run_keeps_what_it_has_read(computed, monkeypatch):
    def stop(message, share):
        if share > 0:
            raise KeyboardInterrupt

    monkeypatch.setattr(reading, "_CHARACTERS_AT_ONCE", 60)
    with pytest.raises(KeyboardInterrupt):
        answers(on_progress=stop)
    assert 0 < len(computed) < len(TEXTS)
    answers()
    assert computed == TEXTS
