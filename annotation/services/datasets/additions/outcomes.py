"""A plan as the user sees it."""

from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from annotation.models import Review, Venue
from annotation.services.datasets.additions.plans import Plan
from annotation.services.datasets.additions.review_matching import Fate
from annotation.services.datasets.additions.venue_matching import Identity
from annotation.services.datasets.venues import identity_of
from modeling.common.phrasing import counted
from modeling.files import accounts
from modeling.files.venues import stand_in_name

MATCHED, CREATED, IN_DOUBT = "matched", "created", "in doubt"
_LISTED_VENUES = 100  # besides those in doubt
_LISTED_CANDIDATES = 20
_LISTED_EDITS = 5


@dataclass(frozen=True)
class Outcome:
    """It holds only what JSON can, as a worker stores it for a large file."""

    new_count: int
    duplicate_count: int
    edited_count: int
    rejected_count: int
    without_text_count: int
    matched_venue_count: int
    created_venue_count: int
    doubtful_venue_count: int
    venues: list[dict[str, Any]]  # those in doubt, then those created, then those matched
    edits: list[dict[str, str]]
    last_import: int | None

    @property
    def question(self) -> str:
        if not self.doubtful_venue_count:
            return ""
        first = self.venues[0]
        names = " or ".join(f"'{one['label']}'" for one in first["candidates"][:3])
        rest = self.doubtful_venue_count - 1
        return f"Is '{first['label']}' a new venue, or is it {names}? It {first['reason']}." + (
            f" The same is asked of {counted(rest, 'more venue')}." if rest else ""
        )


def _described(venue: Identity) -> dict[str, Any]:
    name = venue.name or stand_in_name(venue.key)
    label = f"{name}, {venue.address}" if venue.address and venue.address != name else name
    return {"venue_id": venue.key, "venue_name": name, "address": venue.address, "label": label}


def _venues(plan: Plan) -> list[dict[str, Any]]:
    sizes = np.bincount(plan.venue_of_row).tolist()
    matched = np.flatnonzero(plan.matches).tolist()
    settled = (one for one in (*plan.created, *matched) if one not in plan.doubts)
    listed = list(islice(settled, _LISTED_VENUES))
    pks = set(plan.matches[listed].tolist())
    pks.update(*(doubt.candidates[:_LISTED_CANDIDATES] for doubt in plan.doubts.values()))
    known = {pk: identity_of(venue) for pk, venue in Venue.everything.in_bulk(pks).items()}

    def row(place: int) -> dict[str, Any]:
        match, doubt = int(plan.matches[place]), plan.doubts.get(place)
        candidates = doubt.candidates[:_LISTED_CANDIDATES] if doubt else []
        return _described(plan.venues[place]) | {
            "review_count": sizes[place],
            "new_count": int(plan.new_counts[place]),
            "outcome": IN_DOUBT if doubt else MATCHED if match else CREATED,
            "match": _described(known[match]) if match else None,
            "reason": doubt.reason if doubt else "",
            "candidates": [_described(known[pk]) for pk in candidates],
        }

    return list(map(row, [*sorted(plan.doubts), *listed]))


def _edits(plan: Plan) -> list[dict[str, str]]:
    rows = dict(islice(plan.replaced.items(), _LISTED_EDITS))
    stored = Review.everything.select_related("venue").in_bulk(rows.values())
    return [
        {
            "review_id": stored[pk].key,
            "venue_name": str(stored[pk].venue),
            **{name: plan.parsed.columns[name][row] for name in ("text", "stars")},
            "earlier_text": stored[pk].text,
            "earlier_stars": stored[pk].stars,
        }
        for row, pk in rows.items()
    ]


def outcome_of(plan: Plan) -> Outcome:
    return Outcome(
        new_count=plan.count(Fate.NEW, Fate.NEW_ID),
        duplicate_count=plan.parsed.skipped.counts[accounts.DUPLICATE],
        edited_count=len(plan.replaced),
        rejected_count=plan.parsed.skipped.counts[accounts.REJECTED],
        without_text_count=plan.parsed.skipped.counts[accounts.WITHOUT_TEXT],
        matched_venue_count=int(np.count_nonzero(plan.matches)),
        created_venue_count=sum(place not in plan.doubts for place in plan.created),
        doubtful_venue_count=len(plan.doubts),
        venues=_venues(plan),
        edits=_edits(plan),
        last_import=plan.last_import,
    )
