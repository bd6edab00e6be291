"""What is found. Plain values only, so that `msgspec` can store any of it and read it back."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["incident", "theme", "aspect", "stars"]
Direction = Literal["worse", "better"]
Unit = Literal["reviews", "share", "stars"]
Verdict = Literal["praised", "criticised", "mixed", ""]


@dataclass(frozen=True)
class Quote:
    review: int  # its id
    start: int  # in the review's text
    end: int
    text: str  # what is between them


@dataclass(frozen=True)
class Point:
    """A bar of a chart. Those of the period come last."""

    label: str  # "Mar 2019", "Q1 2019", "2019", or without dates "Earlier" and "Latest"
    value: float
    reviews: int  # that the value is out of
    in_period: bool


@dataclass(frozen=True)
class Chart:
    title: str  # what the values are
    unit: Unit  # a count of reviews, a share from 0 to 1, or mean stars
    points: tuple[Point, ...]


@dataclass(frozen=True)
class Finding:
    kind: Kind
    subject: str  # the kind of incident, the aspect, "stars", or a theme's main word
    label: str  # a heading for the owner
    direction: Direction
    summary: str  # the figures, before and now, in a sentence
    reviews: tuple[int, ...]  # the ids of the period's reviews behind it
    quotes: tuple[Quote, ...]  # clearest first. An incident or a theme has one for each review
    chart: Chart | None = None  # an incident has none, and nothing below
    before: float | None = None  # a share of reviews, or mean stars
    now: float | None = None
    p_value: float | None = None  # corrected for the other looks of its kind


@dataclass(frozen=True)
class Standing:
    """How one aspect of a venue is judged."""

    aspect: str
    label: str
    praised: int  # reviews
    criticised: int
    verdict: Verdict  # empty where the evidence supports none
    summary: str
    quotes_for: tuple[Quote, ...]
    quotes_against: tuple[Quote, ...]

    @property
    def share(self) -> float:
        """Of the reviews that judge it, those that praise it."""
        return self.praised / (self.praised + self.criticised)


@dataclass(frozen=True)
class SharedTheme:
    """A complaint that several venues have in the period."""

    label: str
    quotes: tuple[tuple[str, Quote], ...]  # each with its venue, most typical first

    @property
    def venues(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(venue for venue, _ in self.quotes))
