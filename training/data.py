"""Reads the data folder: reviews with their stars, and graded examples."""

import csv
import gzip
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

GRADED_CORPORA = ("boston_tips", "davis_comments", "hyderabad_reviews")
STARRED_CORPORA = ("restaurant_reviews", "attraction_reviews")
EXTRA_GRADES = Path(__file__).with_name("extra_grades.csv")


class Text(NamedTuple):
    corpus: str
    venue: str
    review_id: str
    text: str
    stars: float | None


class Example(NamedTuple):
    review: Text
    grade: int
    reason: str
    # Graded beside the venue's other reviews. Only these are ever tested on.
    in_context: bool


@dataclass(frozen=True)
class Data:
    reviews: list[Text]
    examples: list[Example]

    def where(self, keep: Callable[[Text], bool]) -> "Data":
        examples = [example for example in self.examples if keep(example.review)]
        return Data(list(filter(keep, self.reviews)), examples)


def load_data(folder: Path) -> Data:
    paths = {name: folder / "reviews" / f"{name}.csv" for name in GRADED_CORPORA}
    paths |= {name: folder / "items" / f"{name}.csv.gz" for name in STARRED_CORPORA}
    reviews = {}
    for corpus, path in paths.items():
        for number, row in enumerate(_rows(path)):
            stars = float(row["stars"]) if row.get("stars") else None
            if stars or corpus in GRADED_CORPORA:
                name = row.get("review_id", str(number))
                venue = f"{corpus}/{row['venue_id']}"
                reviews[corpus, name] = Text(corpus, venue, name, row["text"], stars)

    examples = []
    for path in (folder / "reviews" / "surprise_grades.csv", EXTRA_GRADES):
        for row in _rows(path):
            review = reviews[row["corpus"], row["review_id"]]
            if row.get("end"):
                review = review._replace(text=review.text[int(row["start"]) : int(row["end"])])
            examples.append(Example(review, int(row["grade"]), row["reason"], path != EXTRA_GRADES))
    return Data(
        sorted(reviews.values(), key=_corpus_order),
        sorted(examples, key=lambda example: _corpus_order(example.review)),
    )


def _corpus_order(review: Text) -> tuple[str, int]:
    return review.venue, crc32(review.text.encode())


def _rows(path: Path) -> list[dict[str, str]]:
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "rt", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
