"""SAMR against tomotopy's LDA, side by side: the fit, the whole command, and choosing pairs.

It also times `samr.rank` in this process, on the path and on a pandas frame.

python -m benchmarks.speed REVIEWS [REPEATS]
"""

import os
import subprocess
import sys
import tempfile
import time
import warnings
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import median

import pandas

import samr_platform as samr
from benchmarks import lda_script
from modeling.common.phrasing import ENGLISH_STOP_WORDS
from modeling.common.settings import PairSettings, RankSettings
from modeling.evaluation.disagreement import choose_pairs
from modeling.files.reviews import read_reviews
from modeling.samr.solver import fit_samr
from modeling.schemes import SCHEMES
from modeling.schemes.ranking import prepare, rank_reviews
from modeling.text.corpus import build_corpus

# A child's peak memory counts its parent's at the fork, so a small go-between starts each command.
_MEASURE = (
    "import resource, subprocess, sys, time; started = time.perf_counter();"
    "subprocess.run(sys.argv[1:], check=True, capture_output=True);"
    "print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def command(*arguments: str, **environment: str) -> tuple[float, float]:
    """Wall seconds of `python ARGUMENTS`, and the peak megabytes of its largest process (Linux)."""
    measured = [sys.executable, "-c", _MEASURE, sys.executable, *arguments]
    wall, kilobytes = subprocess.check_output(measured, env=os.environ | environment).split()
    return float(wall), int(kilobytes) / 1024


def main(path: str, repeats: str = "3") -> None:
    warnings.simplefilter("ignore")  # tomotopy warns that threads make it unrepeatable
    settings, reviews = RankSettings(), read_reviews(Path(path).read_bytes()).reviews
    context = prepare(reviews, settings)
    corpus = context.corpus
    words = [corpus.vocabulary[token] for token in corpus.tokens]
    a, b = (rank_reviews(context, SCHEMES[name]) for name in ("samr-vt", "chi2"))
    texts = [corpus.reviews[place].text for place in a.order]
    scores = a.scores.review[a.order], b.scores.review[a.order]

    def pairs() -> None:
        choose_pairs(corpus.venue, *scores, lambda some: [texts[i] for i in some], PairSettings())

    times, peaks, frame = defaultdict(list), [], pandas.read_csv(path)
    with tempfile.TemporaryDirectory() as folder:
        rank = "manage.py", "rank", path, "--scheme", "samr-vt", "--output", f"{folder}/out.csv"
        for _ in range(int(repeats)):
            # A new corpus each time, so that the fit pays for its own count tables.
            fresh = build_corpus(reviews, stop_words=ENGLISH_STOP_WORDS, min_count=5)
            lda = lda_script.lda_of(words[start:end] for start, end in pairwise(corpus.offsets))
            times["SAMR fit"].append(seconds(partial(fit_samr, fresh, settings)))
            times["LDA fit"].append(seconds(partial(lda_script.train, lda)))
            times["choosing pairs"].append(seconds(pairs))
            wall, peak = command(*rank)
            times["samr rank"].append(wall)
            peaks.append(peak)
            times["LDA script"].append(command("-m", "benchmarks.lda_script", path)[0])
            for name, source in (("path", path), ("frame", frame)):
                times[f"chi2, a {name}"].append(seconds(partial(samr.rank, source, "chi2")))
        cold, cold_peak = command(*rank, NUMBA_CACHE_DIR=f"{folder}/cache")

    print(
        f"{len(reviews):,} reviews, {corpus.venue_count:,} venues, {len(corpus.vocabulary):,} "
        f"words, {len(words):,} tokens; {os.cpu_count()} cores; median (range) of {repeats}"
    )
    for name, found in times.items():
        print(f"{name:15}{median(found):7.3f} s ({min(found):.3f} to {max(found):.3f})")
    for slow, fast in (("LDA fit", "SAMR fit"), ("LDA script", "samr rank")):
        print(f"{fast} is {median(times[slow]) / median(times[fast]):.1f}x as fast as the {slow}")
    print(f"samr rank peaks at {max(peaks):.0f} MB; cold: {cold:.1f} s, {cold_peak:.0f} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])
