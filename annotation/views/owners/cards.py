"""Reviews and findings, laid out for owners/_review.html and owners/_finding.html."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import msgspec

from annotation.models import JudgedReview, RankedReview, Ranking, StoredFinding, Venue
from annotation.services.datasets.search import among
from annotation.services.rankings.word_scores import load_vocabulary, unpack_word_scores
from annotation.views.common.filters import days
from annotation.views.rankings.highlights import Span, highlight, highlight_passage
from modeling.changes.results import Chart, Finding, Quote
from modeling.reader.answers import INCIDENT_LABELS

# In characters. A longer review shows its passage, and opens to the rest.
_SHORT_REVIEW = 280
_LONGEST_EXCERPT = 400
# Of a chart's view box, in templates/owners/_chart.html.
_WIDTH, _FLOOR, _TALLEST, _WIDEST = 260, 78, 62, 36


@dataclass(frozen=True)
class ReviewCard:
    row: JudgedReview | RankedReview
    spans: list[Span]  # its whole text
    is_new: bool = False
    excerpt: str = ""  # shown in place of a long text


class Bar(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    middle: float
    value: str
    label: str
    in_period: bool


@dataclass(frozen=True)
class FindingCard:
    """A change, or one review's incident."""

    venue: Venue
    kind: str
    subject: str
    label: str
    reviews: Sequence[int]
    review_keys: Sequence[str]
    quotes: list[ReviewCard]
    direction: str = "worse"
    summary: str = ""
    chart: Chart | None = None
    when: str = ""  # on a page that is not about its period

    @property
    def quotes_in_sight(self) -> int:
        """The others are folded away. Incidents have a place of their own."""
        return int(bool(self.quotes) and not self.quotes[0].row.incident)

    @property
    def bars(self) -> list[Bar]:
        if not self.chart:
            return []
        points, unit = self.chart.points, self.chart.unit
        top = 5 if unit == "stars" else max(point.value for point in points) or 1
        step, form = _WIDTH / len(points), {"stars": ".1f", "share": ".0%", "reviews": ".0f"}[unit]
        width, bars = min(0.75 * step, _WIDEST), []
        for place, point in enumerate(points):
            height, middle = max(_TALLEST * point.value / top, 1), (place + 0.5) * step
            box = middle - width / 2, _FLOOR - height, width, height, middle
            x, y, wide, high, middle = (round(size, 1) for size in box)
            value = format(point.value, form)
            bars.append(Bar(x, y, wide, high, middle, value, point.label, point.in_period))
        return bars


def review_card(
    row: JudgedReview | RankedReview, addition: int | None, passage: str | None = None
) -> ReviewCard:
    """`addition` is the import whose reviews are new."""
    text, passage = row.review.text, row.passage if passage is None else passage
    file = row.added_by_id if isinstance(row, JudgedReview) else row.review.source_id
    part = (passage or text)[:_LONGEST_EXCERPT]
    excerpt = ""
    # What an edit added may be anywhere in the text.
    if len(text) > _SHORT_REVIEW and part != text and not row.review.earlier_id:
        excerpt = (
            f"{'' if text.startswith(part) else '… '}{part}{'' if text.endswith(part) else ' …'}"
        )
    spans = highlight_passage(text, "" if passage == text else passage)
    return ReviewCard(row, spans, file == addition, excerpt)


class Cards:
    """Makes the cards of some judged reviews, which it fetches at once."""

    def __init__(self, reviews: Collection[int], addition: int | None) -> None:
        rows = JudgedReview.objects.filter(among("review", list(reviews))).defer("record")
        self._rows = {row.review_id: row for row in rows.select_related("review__earlier", "venue")}
        self._addition, self._shown = addition, set[int]()

    def reviews(self, reviews: Sequence[int]) -> list[ReviewCard]:
        """Less any that an undo has just removed."""
        self._shown.update(reviews)
        return [review_card(self._rows[pk], self._addition) for pk in reviews if pk in self._rows]

    def quotes(self, quotes: Iterable[Quote]) -> list[ReviewCard]:
        known = ((self._rows[one.review], one.text) for one in quotes if one.review in self._rows)
        return [review_card(row, self._addition, passage) for row, passage in known]

    def incidents(self, reviews: Sequence[int]) -> list[FindingCard]:
        return [
            FindingCard(
                card.row.venue,
                "incident",
                card.row.incident,
                INCIDENT_LABELS[card.row.incident],
                [card.row.review_id],
                [card.row.review.key],
                [card],
            )
            for card in self.reviews(reviews)
        ]

    def change(
        self, venue: Venue, finding: Finding, review_keys: Sequence[str], when: str = ""
    ) -> FindingCard:
        """Its first quotes repeat neither a theme's label nor, otherwise, an earlier card."""
        if finding.kind == "theme":
            said = finding.label.strip("“”…").casefold()
            quotes = sorted(
                finding.quotes, key=lambda quote: quote.text.casefold().rstrip(".!") == said
            )
        else:
            quotes = sorted(finding.quotes, key=lambda quote: quote.review in self._shown)
        card = FindingCard(
            *(venue, finding.kind, finding.subject, finding.label, finding.reviews, review_keys),
            self.quotes(quotes),
            *(finding.direction, finding.summary, finding.chart, when),
        )
        self._shown.update(quote.review for quote in quotes[: card.quotes_in_sight])
        return card


def stored_cards(findings: Sequence[int], addition: int | None) -> list[FindingCard]:
    """Of these stored changes, in their order, each with the days that it is about."""
    rows = StoredFinding.objects.filter(among("pk", findings)).select_related("venue")
    stored = {row.pk: (row, msgspec.convert(row.content, Finding)) for row in rows}
    cards = Cards([quote.review for _, one in stored.values() for quote in one.quotes], addition)
    return [
        cards.change(row.venue, finding, row.review_keys, days(row.since, row.until))
        for row, finding in (stored[pk] for pk in findings if pk in stored)
    ]


def marked_up(
    ranking: Ranking, rows: Iterable[RankedReview]
) -> list[tuple[RankedReview, list[Span]]]:
    """Each row with its text split at the passage or words behind its score."""
    if not any(row.word_scores for row in rows):
        return [(row, highlight_passage(row.review.text, row.passage)) for row in rows]
    run = ranking.run
    vocabulary = load_vocabulary(run)

    def spans(row: RankedReview) -> list[Span]:
        scores = unpack_word_scores(row.word_scores, vocabulary)
        return list(highlight(row.review.text, scores, aggregate=run.aggregate))

    return [(row, spans(row)) for row in rows]
