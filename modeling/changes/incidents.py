"""Every incident of a period, by kind. They need no test: one is enough."""

import numpy as np

from modeling.changes.results import Finding
from modeling.changes.venue import Period, Venue
from modeling.common.phrasing import counted
from modeling.reader.answers import INCIDENT_LABELS


def find_incidents(venue: Venue, period: Period) -> list[Finding]:
    findings = []
    for number, (kind, label) in enumerate(INCIDENT_LABELS.items(), start=1):
        reported = np.flatnonzero(venue.statements["incident"] == number)
        own = reported[period.now[venue.review_of[reported]]]
        if len(own):
            clearest = venue.best_of_each(own, venue.statements["notable"][own])
            quotes = tuple(map(venue.quote, clearest))
            summary = f"Possibly reported in {counted(len(own), 'review')}"
            if period.before.any():
                earlier = int(period.before[venue.review_of[reported]].sum())
                summary += f", and in {earlier or 'none'} of the {period.before.sum():,} before"
            reviews = tuple(quote.review for quote in quotes)
            findings.append(
                Finding("incident", kind, label, "worse", f"{summary}.", reviews, quotes)
            )
    return findings
