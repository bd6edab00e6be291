import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest

from modeling.common.errors import SchemeUnavailableError
from modeling.common.progress import ignore_progress
from modeling.reader.cache import cache_file, cache_key
from modeling.schemes.outlier.encoders import encode, minilm
from modeling.schemes.outlier.encoders.files import REVISION, model_files

TEXTS = ["The soup was cold.", "My broth arrived lukewarm.", "Parking is free on Sundays."]
ENCODE_AND_REPORT = """
from modeling.schemes.outlier.encoders import encode
print(encode(["soup"], lambda message, share: print(message, share)).shape)
"""


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SAMR_CACHE_DIR", str(tmp_path / "cache"))


@pytest.fixture
def encoded(encoder, monkeypatch):
    """The texts that reach the network."""
    seen, original = [], minilm.MiniLM.encode
    monkeypatch.setattr(
        minilm.MiniLM, "encode", lambda model, texts: seen.extend(texts) or original(model, texts)
    )
    return seen


def run_python(code, **environment):
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("HF_", "SAMR_MODEL_DIR")) and "proxy" not in name.lower()
    }
    return subprocess.run(
        [sys.executable, "-c", code],
        env=inherited | environment,
        cwd=Path(__file__).parents[3],
        capture_output=True,
        text=True,
        timeout=120,
    )


def test_similar_texts_get_similar_unit_vectors(encoder):
    vectors = encode(TEXTS)
    assert (vectors.shape, vectors.dtype) == ((3, 384), np.float32)
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.3


def test_odd_texts_are_encoded(encoder):
    assert np.isfinite(encode(["", "👍", "\ud800", "word " * 10_000])).all()
    assert encode([]).shape == (0, 384)


def test_a_vector_depends_on_neither_batch_nor_threads_nor_cache(encoder, monkeypatch):
    together = encode([*TEXTS, "a much longer text " * 20])[:3]
    assert np.array_equal(encode(TEXTS[::-1])[::-1], together)
    cache_file().unlink()
    monkeypatch.setattr(minilm, "usable_cores", lambda: 1)
    assert np.array_equal(np.vstack([encode([text]) for text in TEXTS]), together)


def test_only_new_texts_are_encoded_and_none_is_stored(encoded):
    encode([TEXTS[0], TEXTS[1], TEXTS[0]])
    encode(TEXTS)
    assert encoded == TEXTS
    assert b"soup" not in cache_file().read_bytes()


def test_models_do_not_share_cache_entries():
    assert cache_key(b"one", "soup") != cache_key(b"other", "soup")


def test_a_damaged_entry_is_encoded_again(encoder):
    expected = encode(TEXTS)
    with closing(sqlite3.connect(cache_file())) as database, database:
        database.execute("UPDATE reading SET content = zeroblob(1536)")
    assert np.array_equal(encode(TEXTS), expected)


def test_a_damaged_cache_is_replaced(encoded):
    expected = encode(TEXTS)
    cache_file().write_bytes(b"not a database" * 500)
    for _ in range(3):
        assert np.array_equal(encode(TEXTS), expected)
    assert encoded == TEXTS * 2


def test_an_unusable_cache_folder_is_done_without(encoder, monkeypatch):
    expected = encode(TEXTS)
    monkeypatch.setenv("SAMR_CACHE_DIR", str(cache_file() / "beneath a file"))
    assert np.array_equal(encode(TEXTS), expected)


def test_concurrent_callers_share_a_cache(encoded):
    with ThreadPoolExecutor(4) as threads:
        results = list(threads.map(encode, [TEXTS] * 8))
    encoded.clear()
    assert all(np.array_equal(result, encode(TEXTS)) for result in results)
    assert not encoded


def test_a_stopped_run_keeps_what_it_has_encoded(encoded):
    def stop(message, share):
        if share > 0:
            raise KeyboardInterrupt

    texts = [f"table {number}" for number in range(70)]
    with pytest.raises(KeyboardInterrupt):
        encode(texts, stop)
    assert 0 < len(encoded) < len(texts)
    encode(texts)
    assert encoded == texts


def test_the_model_can_come_from_a_folder(encoder, tmp_path, monkeypatch):
    expected, files = encode(TEXTS), model_files(ignore_progress)
    cache_file().unlink()
    monkeypatch.setenv("SAMR_MODEL_DIR", str(tmp_path))
    with pytest.raises(SchemeUnavailableError, match=r"has no tokenizer\.json"):
        encode(TEXTS)
    shutil.copy(files.tokenizer, tmp_path)
    (tmp_path / files.network.name).write_bytes(b"cut short")
    with pytest.raises(SchemeUnavailableError, match="cannot be loaded"):
        encode(TEXTS)
    shutil.copy(files.network, tmp_path)
    assert np.array_equal(encode(TEXTS), expected)


def test_the_model_downloads_once_with_progress(encoder, tmp_path):
    files, requests = model_files(ignore_progress), []

    class Hub(BaseHTTPRequestHandler):
        def answer(self):
            requests.append(self.path)
            content = (files.network if "onnx" in self.path else files.tokenizer).read_bytes()
            self.send_response(200)
            self.send_header("X-Repo-Commit", REVISION)
            self.send_header("ETag", sha256(content).hexdigest())
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(content)

        do_GET = do_HEAD = answer

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        place = {"HF_HOME": str(tmp_path), "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}"}
        first = run_python(ENCODE_AND_REPORT, **place)
        requests.clear()
        second = run_python(ENCODE_AND_REPORT, **place)
        hub.shutdown()
    assert "Downloading the language model (23 MB) 1.0" in first.stdout, first.stderr
    assert second.stdout.endswith("(1, 384)\n")
    assert not requests


@pytest.mark.parametrize("hangs", [False, True])
def test_with_no_network_the_error_says_what_to_do(tmp_path, hangs):
    with socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))
        if hangs:
            dead.listen()
        result = run_python(
            "from modeling.schemes.outlier.encoders import files; files._SECONDS_TO_ANSWER = 1"
            + ENCODE_AND_REPORT,
            HF_HOME=str(tmp_path),
            HF_ENDPOINT=f"http://127.0.0.1:{dead.getsockname()[1]}",
        )
    assert "SchemeUnavailableError: its language model is not on this computer" in result.stderr
    assert "set SAMR_MODEL_DIR" in result.stderr


def test_listing_the_schemes_loads_no_heavy_library():
    loaded = run_python("import sys, modeling.schemes; print(*sys.modules)").stdout.split()
    assert "modeling.schemes.surprise" in loaded
    assert not {"huggingface_hub", "numba", "onnxruntime", "scipy", "tokenizers"} & set(loaded)
