"""`samr rank` and `samr opinions` against sentence-transformers merely encoding, on the same cores.

python -m benchmarks.reader_speed REVIEWS [PEER_PYTHON]

PEER_PYTHON is an interpreter that has sentence-transformers, by default this one.
"""

import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.speed import command
from modeling.files.reviews import read_reviews

_PEER_SAMPLE = 1000
# Its imports and loading are not timed, and it gets its better batch size.
_PEER = """
import json, sys, time
from sentence_transformers import SentenceTransformer
texts = json.load(sys.stdin)
model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
model.encode(texts[:64])
seconds = []
for batch_size in (32, 128):
    started = time.perf_counter()
    model.encode(texts, batch_size=batch_size)
    seconds.append(time.perf_counter() - started)
print(min(seconds))
"""


def timed(name: str, path: str, folder: str) -> tuple[float, float]:
    """Wall seconds and peak megabytes (on Linux) of the whole command."""
    return command("manage.py", name, path, "--output", f"{folder}/out.csv", SAMR_CACHE_DIR=folder)


def main(path: str, peer_python: str = sys.executable) -> None:
    runs = {}
    for name in ("rank", "opinions"):
        with tempfile.TemporaryDirectory() as folder:
            for cache in ("empty", "full"):
                runs[f"{name}, {cache} cache"] = timed(name, path, folder)

    texts = [review.text for review in read_reviews(Path(path).read_bytes()).reviews]
    sample = random.Random(0).sample(texts, min(_PEER_SAMPLE, len(texts)))
    output = subprocess.check_output([peer_python, "-c", _PEER], input=json.dumps(sample).encode())
    peer_rate = len(sample) / float(output.split()[-1])

    print(f"sentence-transformers, {len(sample)} random reviews: {peer_rate:.0f} reviews a second")
    for label, (seconds, megabytes) in runs.items():
        rate = len(texts) / seconds
        print(
            f"{label}, {len(texts)} reviews: {seconds:.1f} s, {megabytes:.0f} MB, "
            f"{rate:.0f} reviews a second, {rate / peer_rate:.1f}x"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
