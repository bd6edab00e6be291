"""A file to a list of reviews."""

import hashlib
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from modeling.errors import InputError
from modeling.phrasing import counted
from modeling.reading.table import read_table

MAX_TEXT_LENGTH = 50_000
MAX_LABEL_LENGTH = 500
ONLY_VENUE = "all"
NO_VENUE = "(no venue)"


class Review(NamedTuple):
    """Every field but the text is blank where unknown."""

    text: str
    review_id: str = ""
    venue_id: str = ONLY_VENUE
    venue_name: str = ""
    category: str = ""
    user_id: str = ""
    stars: str = ""
    date: str = ""
    item: str = ""  # the dish or attraction that it is a review of


@dataclass(frozen=True)
class ReviewFile:
    reviews: list[Review]
    notes: list[str]  # what was skipped or assumed


def read_reviews(content: bytes) -> ReviewFile:
    table = read_table(content, required=["text"], optional=Review._fields[1:])
    columns = {"text": table.columns["text"]} | {
        name: table.labels(name) for name in Review._fields[1:]
    }
    for name, cells in columns.items():
        _check_lengths(name, cells, table.lines)
    notes = _settle_venues(columns)

    by_id: dict[str, Review] = {}
    copies: Counter[str] = Counter()
    without_text = repeated = 0
    for line, review in zip(
        table.lines, map(Review._make, zip(*columns.values(), strict=True)), strict=True
    ):
        if not review.text.strip():
            without_text += 1
            continue
        if not review.review_id:
            review = review._replace(review_id=_derived_id(review, copies))
        earlier = by_id.setdefault(review.review_id, review)
        if earlier is review:
            continue
        if earlier != review:
            raise InputError(
                f"Line {line} reuses the review_id '{review.review_id}' for a different review. "
                "Make the ids unique, or remove that column."
            )
        repeated += 1

    if not by_id:
        raise InputError("The file has no review with text.")
    if without_text:
        notes.append(f"Skipped {counted(without_text, 'row')} without text.")
    if repeated:
        notes.append(f"Skipped {counted(repeated, 'exact duplicate')} of an earlier row.")
    return ReviewFile(list(by_id.values()), notes)


def _check_lengths(name: str, cells: list[str], lines: list[int]) -> None:
    limit = MAX_TEXT_LENGTH if name == "text" else MAX_LABEL_LENGTH
    longest = max(cells, key=len, default="")
    if len(longest) > limit:
        line = lines[cells.index(longest)]
        raise InputError(f"Line {line}: '{name}' is longer than the limit of {limit:,} characters.")


def _settle_venues(columns: dict[str, list[str]]) -> list[str]:
    """Give every row a venue id, and say what had to be assumed."""
    ids, names = columns["venue_id"], columns["venue_name"]
    if all(ids):
        return []
    if not any(ids) and not any(names):
        columns["venue_id"] = [ONLY_VENUE] * len(ids)
        columns["venue_name"] = ["All reviews"] * len(ids)
        return ["No venue_id or venue_name column, so all reviews count as one venue."]

    named = {(name, venue_id) for name, venue_id in zip(names, ids, strict=True) if venue_id}
    branches = Counter(name for name, _ in named)
    id_of = {name: venue_id for name, venue_id in named if name and branches[name] == 1}
    columns["venue_id"] = settled = [
        venue_id or id_of.get(name, name) or NO_VENUE
        for venue_id, name in zip(ids, names, strict=True)
    ]
    lost = sum(
        venue_id == NO_VENUE and bool(text.strip())
        for venue_id, text in zip(settled, columns["text"], strict=True)
    )
    return [f"Put {counted(lost, 'review')} with no venue under '{NO_VENUE}'."] if lost else []


def _derived_id(review: Review, copies: Counter[str]) -> str:
    """An id made from the content, so that it does not depend on the order of rows."""
    digest = hashlib.blake2b("\0".join(review).encode(), digest_size=6).hexdigest()
    copies[digest] += 1
    return f"r{digest}" if copies[digest] == 1 else f"r{digest}-{copies[digest]}"


class Venue(NamedTuple):
    venue_id: str
    name: str
    category: str


def venues_of(reviews: list[Review]) -> list[Venue]:
    """The venues in id order. Where rows disagree, the commonest name and category win."""
    names: dict[str, Counter[str]] = {}
    categories: dict[str, Counter[str]] = {}
    described = Counter((review.venue_id, review.venue_name, review.category) for review in reviews)
    for (venue_id, name, category), count in sorted(described.items()):
        names.setdefault(venue_id, Counter())[name] += count if name else 0
        categories.setdefault(venue_id, Counter())[category] += count if category else 0
    return [
        Venue(
            venue_id,
            names[venue_id].most_common(1)[0][0] or venue_id,
            categories[venue_id].most_common(1)[0][0],
        )
        for venue_id in names
    ]
