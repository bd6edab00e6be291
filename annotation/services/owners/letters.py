"""What a digest says: the open findings, surprises and praise among a venue's new reviews."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from zlib import crc32

import numpy as np
from django.contrib.staticfiles import finders
from django.template.loader import render_to_string
from django.utils.formats import date_format
from django.utils.text import Truncator

from annotation.models import Digest, Import, OwnerLink, Review
from annotation.services.datasets.search import among
from annotation.services.owners.findings import Span, Timeline, VenueReviews, load_venues
from annotation.services.owners.follow_up import HandledMarks
from annotation.services.owners.group import open_incidents
from modeling.changes.results import Finding
from modeling.common.phrasing import counted

_MOST_QUOTES, _MOST_INCIDENT_QUOTES, _LONGEST_QUOTE = 3, 10, 300


@dataclass(frozen=True)
class Item:
    quotes: list[str]
    label: str = ""
    summary: str = ""
    unquoted_count: int = 0


@dataclass(frozen=True)
class Letter:
    """What a digest says."""

    link: OwnerLink
    review_count: int
    incidents: list[Item]
    changes: list[Item]
    unexpected: list[str]
    good_news: list[str]
    told: list[int]  # as in Digest
    unread_count: int
    other_incident_count: int  # open, among the venue's other reviews

    @property
    def left_out(self) -> list[str]:
        """So that an email of good news is not taken for an all-clear."""
        notes = []
        if self.other_incident_count:
            earlier = counted(self.other_incident_count, "possible incident")
            notes.append(f"Still open from before: {earlier}.")
        if self.unread_count:
            notes.append(
                f"Not read, being in another language: {counted(self.unread_count, 'review')}."
            )
        return notes

    @property
    def sections(self) -> list[tuple[str, list[Item]]]:
        sections = {
            "Needs action": self.incidents,
            "What changed": self.changes,
            "Unexpected": [Item(self.unexpected)] * bool(self.unexpected),
            "Good news": [Item(self.good_news)] * bool(self.good_news),
        }
        return [(heading, items) for heading, items in sections.items() if items]

    @property
    def brings_something(self) -> bool:
        return bool(self.sections)

    @property
    def subject(self) -> str:
        incidents = sum(len(item.quotes) + item.unquoted_count for item in self.incidents)
        counts = {
            "possible incident": incidents,
            "change": len(self.changes),
            "unexpected review": len(self.unexpected),
        }
        parts = [counted(count, noun) for noun, count in counts.items() if count]
        parts += ["good news"] * bool(self.good_news)
        mark = "[Invented reviews] " * self.link.venue.dataset.invented
        name = Truncator(" ".join(str(self.link.venue).split())).chars(80)
        return f"{mark}{name}: {', '.join(parts) or 'nothing to report'}"

    @property
    def text(self) -> str:
        return render_to_string("owners/follow_up/digest.txt", {"letter": self})

    @property
    def html(self) -> str:
        style = Path(str(finders.find("css/digest.css"))).read_text()
        return render_to_string("owners/follow_up/digest.html", {"letter": self, "style": style})


def _checksum(text: str) -> int:
    return crc32(text.encode())


def in_one_line(text: str) -> str:
    return Truncator(" ".join(text.split())).chars(_LONGEST_QUOTE)


def _letter(link: OwnerLink, own: VenueReviews, span: Span) -> Letter:
    found = own.findings(span)
    rows = {row.review_id: row for row in own.rows}
    new = {row.review_id: row for row, one in zip(own.rows, own.within(span), strict=True) if one}
    marks = HandledMarks(link.venue.dataset_id, found.review_keys.values())
    edits = Review.everything.filter(among("pk", list(new)), earlier__isnull=False)
    edited = set(edits.values_list("pk", flat=True))

    def quoted(review: int, passage: str) -> str:
        """A short review whole, as one sentence of it may not be the worst."""
        row = rows[review]
        text = row.review__text if len(row.review__text) <= _LONGEST_QUOTE else passage
        facts = (
            date_format(row.day, "j M Y") if row.day else "",
            row.review__stars and f"{row.review__stars} ★",
            "edited" if review in edited else "",
        )
        about = ", ".join(filter(None, facts))
        return f"“{in_one_line(text or row.review__text)}”{about and f' ({about})'}"

    def is_open(finding: Finding, review: int) -> bool:
        return not marks.of(finding.kind, finding.subject, [own.keys[review]]).handled

    def items(findings: list[Finding], most: int) -> Iterator[Item]:
        for finding in findings:
            if any(review in new and is_open(finding, review) for review in finding.reviews):
                quotes = [
                    quoted(q.review, q.text) for q in finding.quotes if is_open(finding, q.review)
                ]
                yield Item(quotes[:most], finding.label, finding.summary, len(quotes[most:]))

    incidents = [one for one in found.findings if one.kind == "incident"]
    still_open = open_incidents(Timeline.of(link.venue.dataset), link.venue_id)
    return Letter(
        link=link,
        review_count=len(new),
        incidents=list(items(incidents, _MOST_INCIDENT_QUOTES)),
        changes=list(items([one for one in found.findings if one not in incidents], _MOST_QUOTES)),
        unexpected=[quoted(pk, rows[pk].passage) for pk in found.unexpected],
        good_news=[quoted(quote.review, quote.text) for quote in found.good_news],
        told=[_checksum(row.review__text) for row in new.values()],
        unread_count=found.unread_count,
        other_incident_count=sum(one.review not in new for one in still_open),
    )


def preview_digest(link: OwnerLink) -> Letter | None:
    """For the latest file that brought its venue reviews, or else its latest month."""
    own = load_venues(Timeline.of(link.venue.dataset), [link.venue_id])[link.venue_id]
    return _letter(link, own, own.usual_span()) if own.rows else None


def letter_of(digest: Digest) -> Letter | None:
    link, timeline = digest.link, Timeline.of(digest.link.venue.dataset)
    # A file that is undone and added again has been told of already.
    undone = link.digests.filter(status__in=Digest.MAY_HAVE_ARRIVED).exclude(
        up_to__in=Import.objects.filter(dataset=timeline.dataset_id)
    )
    told = set[int]().union(*undone.values_list("told", flat=True))
    own = load_venues(timeline, [link.venue_id])[link.venue_id]
    own.is_new = np.array(
        [
            digest.after < row.added_by <= digest.up_to and _checksum(row.review__text) not in told
            for row in own.rows
        ],
        bool,
    )
    return _letter(link, own, Span(new=True)) if own.is_new.any() else None
