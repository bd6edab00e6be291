"""A period's findings: every incident, and then what changed.

If dates were shuffled, the chance of any theme, aspect or stars finding would be at most the sum of
their modules' `LEVEL`.
"""

import numpy as np

from modeling.changes.aspects import find_aspects
from modeling.changes.results import Finding
from modeling.changes.stars import find_stars
from modeling.changes.themes import find_themes
from modeling.changes.venue import Period, Venue
from modeling.common.phrasing import counted
from modeling.reader.answers import INCIDENT_LABELS

MOST_EARLIER = 1000  # reviews, the latest. Older ones make no difference, so need not be loaded


def find_incidents(venue: Venue, period: Period) -> list[Finding]:
    period, findings = period.with_latest(venue, MOST_EARLIER), []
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


def find_changes(venue: Venue, period: Period) -> list[Finding]:
    """Incidents, then themes, aspects and stars. A venue with no past has only incidents."""
    period = period.with_latest(venue, MOST_EARLIER)
    finders = find_incidents, find_themes, find_aspects, find_stars
    return [finding for find in finders for finding in find(venue, period)]
