"""How often `samr changes` finds a change that is not there, and a new problem that is.

python -m benchmarks.changes REVIEWS hotel|restaurant [--trials N] [--shuffles N] [--every N]

The file needs dates. The new problems are invented: those of new_problems.txt, on which nothing was
fitted, or with --tuning the others. --every N takes every Nth venue. --unheard plants a
hotel's problem only where no earlier review has a word for it.
"""

import random
import re
import time
from argparse import ArgumentParser
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date
from itertools import cycle, groupby, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from modeling.changes.findings import find_changes
from modeling.changes.reading import cached_records
from modeling.changes.results import Finding
from modeling.changes.shared import concerns_of, shared_themes
from modeling.changes.venue import Period, ReadReview, Venue
from modeling.files.reviews import read_reviews
from modeling.reader.reading import Reader
from modeling.text.sentences import sentence_spans
from training.problems import FOR_FITTING, Problem, read_problems

PROBLEMS = Path(__file__).with_name("new_problems.txt")
PLANTED, ENOUGH_FOUND = 6, 4
CROSSING_TRIALS, CROSSING_SHUFFLES = 24, 10
MONTH_SIZES, FEWEST_EARLIER = range(10, 31), 40
SHORT, LONGER, MIXED, INSIDE = FORMS = (
    *("one sentence", "several sentences", "half in other languages", "inside a real review"),
)


class Month(NamedTuple):
    reviews: list[ReadReview]  # the venue's, by day, up to the month's end
    first: int

    def has_heard(self, pattern: str) -> bool:
        search = re.compile(rf"\b({pattern})\b", re.IGNORECASE).search
        return any(search(review.text) for review in self.reviews[: self.first])

    def changes(self) -> list[Finding]:
        now = np.arange(len(self.reviews)) >= self.first
        found = find_changes(Venue(self.reviews), Period(now, ~now))
        return [finding for finding in found if finding.kind != "incident"]


def read_venues(path: str, every: int) -> list[list[ReadReview]]:
    file, places = read_reviews(Path(path).read_bytes()), defaultdict(list)
    for place, review in enumerate(file.reviews):
        if day := file.days[place]:
            places[review.venue_id].append((date.fromisoformat(day), place, review))
    chosen = [sorted(places[venue]) for venue in sorted(places)[::every]]
    records = iter(cached_records([review.text for own in chosen for *_, review in own], Reader()))
    return [
        [
            ReadReview(place, one.text, next(records), day, float(one.stars) if one.stars else None)
            for day, place, one in own
        ]
        for own in chosen
    ]


def busy_months(reviews: list[ReadReview]) -> Iterator[Month]:
    end = 0
    for _, month in groupby(reviews, lambda review: review.day.replace(day=1)):
        first, end = end, end + len(list(month))
        if end - first in MONTH_SIZES and first >= FEWEST_EARLIER:
            yield Month(reviews[:end], first)


def shuffled(reviews: list[ReadReview], lots: random.Random) -> list[ReadReview]:
    drawn = lots.sample(reviews, len(reviews))
    return [one._replace(day=dated.day) for one, dated in zip(drawn, reviews, strict=True)]


def false_alarms(venues: list[list[ReadReview]], shuffles: int, lots: random.Random) -> None:
    """The period is the last 10 to 30 reviews, or a third of the time the last tenth to half."""
    kinds, alarms, seconds = Counter(), 0, []
    large = [own for own in venues if len(own) >= 2 * MONTH_SIZES.start]
    for own in large * shuffles:
        size = (
            lots.choice(MONTH_SIZES) if lots.random() < 2 / 3 else lots.uniform(0.1, 0.5) * len(own)
        )
        started = time.process_time()
        found = Month(shuffled(own, lots), max(len(own) - round(size), len(own) // 2)).changes()
        seconds.append(time.process_time() - started)
        kinds.update({finding.kind for finding in found})
        alarms += bool(found)
    print(
        f"Shuffled dates: a change in {alarms} of {len(seconds)}, {alarms / len(seconds):.1%}",
        dict(kinds),
    )
    print(f"CPU time a venue: median {np.median(seconds):.3f} s, most {max(seconds):.3f} s")


def planted(
    month: Month, problem: Problem, form: str, lots: random.Random
) -> tuple[Month, set[int]]:
    """Six of the month's reviews give way to the problem, or gain it between two sentences."""
    texts, reviews = problem.reviews if form == LONGER else problem.sentences, list(month.reviews)
    places = lots.sample(range(month.first, len(reviews)), PLANTED)
    if form == MIXED:
        texts = lots.sample(texts, PLANTED // 2) + lots.sample(problem.foreign, PLANTED // 2)
    if form == INSIDE:
        texts = [
            _inside(reviews[at].text, text, lots) for at, text in zip(places, texts, strict=True)
        ]
    for at, text, record in zip(places, texts, cached_records(texts, Reader()), strict=True):
        reviews[at] = reviews[at]._replace(text=text, record=record)
    return Month(reviews, month.first), {reviews[at].id for at in places}


def _inside(text: str, sentence: str, lots: random.Random) -> str:
    _, end = lots.choice(sentence_spans(text) or [(0, 0)])
    return f"{text[:end].rstrip('.')}. {sentence} {text[end:].lstrip()}"


def power(
    months: list[Month],
    problems: list[Problem],
    form: str,
    trials: int,
    unheard: bool,
    lots: random.Random,
) -> None:
    missed, right, listed = Counter(), 0, 0
    for trial in range(trials):
        problem, month = problems[trial % len(problems)], lots.choice(months)
        if unheard and problem.mentions:
            drawn = lots.sample(months, len(months))
            month = next(month for month in drawn if not month.has_heard(problem.mentions))
        month, ids = planted(month, problem, form, lots)
        themes = [set(one.reviews) for one in month.changes() if one.kind == "theme"]
        if found := [theme for theme in themes if len(theme & ids) >= ENOUGH_FOUND]:
            right, listed = right + len(found[0] & ids), listed + len(found[0])
        else:
            missed[problem.name] += 1
    print(
        f"{form.capitalize()}: found in {1 - missed.total() / trials:.0%} of {trials}, and "
        f"{right / max(listed, 1):.0%} of their reviews are planted. Missed: {dict(missed)}"
    )


def crossing(venues: list[list[ReadReview]], problems: list[Problem], lots: random.Random) -> None:
    """Five venues each get two of a problem's wordings, among their last 20 reviews."""

    def concerns(reviews: list[ReadReview]) -> bytes:
        venue = Venue(reviews)
        return concerns_of(venue, Period.of(venue, venue.ids[-20:].tolist()))

    usual, found = [concerns(own) for own in venues], 0
    for problem in islice(cycle(problems), CROSSING_TRIALS):
        every = dict(enumerate(usual))
        wordings = lots.sample([*problem.sentences, *problem.foreign, *problem.reviews], 10)
        for number, venue in enumerate(lots.sample(range(len(venues)), 5)):
            texts, day = wordings[number::5], venues[venue][-1].day
            records = zip(texts, cached_records(texts, Reader()), strict=True)
            every[venue] = concerns([*venues[venue], *(ReadReview(-1, *r, day) for r in records)])
        themes = shared_themes({str(venue): own for venue, own in every.items()})
        found += any(len({v for v, quote in one.quotes if quote.review < 0}) >= 3 for one in themes)
    print(f"A problem at five venues is listed, with three or more: {found} of {CROSSING_TRIALS}")
    drawn = ([concerns(shuffled(own, lots)) for own in venues] for _ in range(CROSSING_SHUFFLES))
    listed = sum(bool(shared_themes({str(n): own for n, own in enumerate(one)})) for one in drawn)
    print(f"Shuffled dates: a theme across venues in {listed} of {CROSSING_SHUFFLES}")
    started = time.process_time()
    shared_themes({str(number): usual[number % len(usual)] for number in range(3000)})
    print(f"Themes across 3,000 venues (copies of these): {time.process_time() - started:.2f} s")


def large_venue(venues: list[list[ReadReview]]) -> None:
    reviews = sorted([one for own in venues for one in own][:2000], key=lambda one: one.day)
    for size in (100, len(reviews) // 2):
        started = time.process_time()
        Month(reviews, len(reviews) - size).changes()
        print(f"The last {size} of {len(reviews)} reviews: {time.process_time() - started:.3f} s")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("setting", choices=("hotel", "restaurant"))
    parser.add_argument("--trials", type=int, default=96)
    parser.add_argument("--shuffles", type=int, default=8)
    parser.add_argument("--every", type=int, default=1)
    parser.add_argument("--unheard", action="store_true")
    parser.add_argument("--tuning", action="store_true")
    options, lots = parser.parse_args(), random.Random(0)

    venues = read_venues(options.file, options.every)
    false_alarms(venues, options.shuffles, lots)
    every = read_problems(FOR_FITTING if options.tuning else PROBLEMS)
    problems = [problem for problem in every if problem.setting == options.setting]
    months = [month for own in venues for month in busy_months(own)]
    print(f"{len(months)} months of 10 to 30 reviews, with {FEWEST_EARLIER} or more before")
    for form in FORMS if months else ():
        power(months, problems, form, options.trials, options.unheard, lots)
    crossing(venues, problems, lots)
    large_venue(venues)


if __name__ == "__main__":
    main()
