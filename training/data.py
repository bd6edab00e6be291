"""The data folder's reviews, joined with the labels in training/labels. See guide.md there."""

import csv
import gzip
import re
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from modeling.reader.answers import ASPECTS, INCIDENTS, POLARITIES, REASONS

LABELS = Path(__file__).with_name("labels")
GRADED_CORPORA = ("boston_tips", "davis_comments", "hyderabad_reviews")
_FILES = {
    **{name: f"reviews/{name}.csv" for name in GRADED_CORPORA},
    **{
        name: f"reviews/{name}.csv.gz"
        for name in ("hotel_reviews", "french_reviews", "german_reviews")
    },
    **{name: f"items/{name}.csv.gz" for name in ("restaurant_reviews", "attraction_reviews")},
}
LANGUAGE_OF = defaultdict(lambda: "en", french_reviews="fr", german_reviews="de")

# Each source of grades is strict in its own way, which the fit allows for.
SOURCES = ("by venue", "alone", "levels", "invented")

_CODE = re.compile(r"([0-4])([pcel]?)([-+~=])([ICSTA]?)")
# The chances of a grade of at least 1, and of 2.
_LEVELS = ((0.02, 0.0), (0.35, 0.02), (0.8, 0.1), (0.95, 0.45), (1.0, 0.85))
_GRADES = ((0.0, 0.0), (1.0, 0.0), (1.0, 1.0))
_REASON_LETTERS = dict(zip("pcel", REASONS, strict=True))
_INCIDENT_LETTERS = dict(zip("ICSTA", INCIDENTS, strict=True))
_ASPECT_LETTERS = dict(zip("fdgscpwrlamo", ASPECTS, strict=True))
_POLARITY_MARKS = dict(zip("-=+", POLARITIES, strict=True))


class Review(NamedTuple):
    corpus: str
    venue: str
    review_id: str
    text: str
    stars: float | None


class Target(NamedTuple):
    start: int
    end: int
    polarity: str
    aspect: str = ""  # unknown
    named: bool = False


@dataclass(frozen=True)
class Example:
    """A text and its labels. None is a label that was not given, and "" is one that says "none"."""

    text: str
    corpus: str
    language: str = "en"
    source: str = "levels"
    grade: tuple[float, float] | None = None
    reason: str | None = None
    incident: str | None = None
    tone: tuple[bool, bool] | None = None  # praise, blame
    stars: float | None = None
    targets: tuple[Target, ...] | None = None


class Data:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.reviews = {
            (corpus, name): Review(corpus, row["venue_id"], name, row["text"], _stars(row))
            for corpus, path in _FILES.items()
            for number, row in enumerate(rows_of(folder / path))
            for name in [row.get("review_id", str(number))]
        }

    def labelled(self, path: Path) -> list[tuple[Review, dict[str, str]]]:
        return [(self.reviews[row["corpus"], row["review_id"]], row) for row in rows_of(path)]

    def graded(self) -> list[tuple[Review, dict[str, str]]]:
        return self.labelled(self.folder / "reviews/surprise_grades.csv")

    def fitting_reviews(self) -> dict[tuple[str, str], Review]:
        """Without the reviews and venues that are measured on, or the judged attractions."""
        measured = {review for review, _ in self.labelled(self.folder / "labels/incidents.csv")}
        venues = {review[:2] for review, _ in self.labelled(LABELS / "test_reviews.csv")}
        return {
            key: review
            for key, review in self.reviews.items()
            if review not in measured and review[:2] not in venues
            if review.stars or review.corpus != "attraction_reviews"
        }

    def examples(self) -> list[Example]:
        allowed = self.fitting_reviews()
        found: dict[tuple[str, str], Example] = {}
        for source, labelled in (
            ("levels", self.labelled(LABELS / "passages.csv")),
            ("alone", self.labelled(LABELS / "grades.csv")),
            ("by venue", self.graded()),
        ):
            for review, row in labelled:
                if (review.corpus, review.review_id) in allowed:
                    text = review.text[
                        int(row.get("start") or 0) : int(row.get("end") or 0) or None
                    ]
                    plain = Example(
                        text, review.corpus, LANGUAGE_OF[review.corpus], stars=review.stars
                    )
                    known = replace(found.get((review.corpus, text), plain), source=source)
                    found[review.corpus, text] = (_coded if "code" in row else _graded)(known, row)
        return [*found.values(), *invented(LABELS / "invented.csv"), *self._mams()]

    def _mams(self) -> list[Example]:
        sentences = opinion_sentences(self.folder / "labels/mams_opinions.csv.gz")
        return [replace(example, corpus="mams") for example in sentences]


def invented(path: Path) -> list[Example]:
    return [
        _coded(
            Example(row["invented_text"], row.get("set", "invented"), row["language"], "invented"),
            row,
        )
        for row in rows_of(path)
    ]


def opinion_sentences(path: Path) -> list[Example]:
    """People's labels, which have a row for each target."""
    targets = defaultdict(list)
    for row in rows_of(path):
        target = Target(int(row["start"]), int(row["end"]), row["polarity"])
        targets[row["text"], row["set"], row["lang"]].append(target)
    return [Example(*key, targets=tuple(own)) for key, own in targets.items()]


def is_for_tuning(example: Example) -> bool:
    """One labelled text in twenty is never fitted on. The thresholds are chosen on those."""
    return example.source != "by venue" and crc32(example.text.encode()) % 20 == 0


def grade_of(code: str) -> int:
    return (0, 0, 1, 1, 2)[int(code[0])]


def incident_of(code: str) -> str:
    return _INCIDENT_LETTERS.get(code[-1], "")


def _coded(example: Example, row: dict[str, str]) -> Example:
    level, reason, tone, _ = _CODE.fullmatch(row["code"]).groups()
    return replace(
        example,
        grade=_LEVELS[int(level)],
        reason=_REASON_LETTERS.get(reason, ""),
        incident=incident_of(row["code"]),
        tone=(tone in "+~", tone in "-~"),
        targets=_targets(row["targets"]) if row.get("targets") else None,
    )


def _graded(example: Example, row: dict[str, str]) -> Example:
    grade = int(row["grade"])
    # An incident is a 2, so only those are in doubt.
    incident = "" if example.incident is None and grade < 2 else example.incident
    return replace(example, grade=_GRADES[grade], reason=row["reason"], incident=incident)


def _targets(cell: str) -> tuple[Target, ...]:
    entries = (entry.split(":") for entry in cell.split() if entry != "none")
    return tuple(
        Target(
            int(start),
            int(end),
            _POLARITY_MARKS[mark],
            _ASPECT_LETTERS[letter.lower()],
            letter.isupper(),
        )
        for start, end, (letter, mark) in entries
    )


def _stars(row: dict[str, str]) -> float | None:
    return float(row["stars"]) if row.get("stars") else None


def rows_of(path: Path) -> list[dict[str, str]]:
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "rt", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
