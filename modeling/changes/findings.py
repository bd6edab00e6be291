"""All that is found for one venue and one period.

If dates were shuffled, the chance of any theme, aspect or stars finding would be at most the sum of
their modules' `LEVEL`.
"""

from modeling.changes.aspects import find_aspects
from modeling.changes.incidents import find_incidents
from modeling.changes.results import Finding
from modeling.changes.stars import find_stars
from modeling.changes.themes import find_themes
from modeling.changes.venue import Period, Venue


def find_changes(venue: Venue, period: Period) -> list[Finding]:
    """Incidents, then themes, aspects and stars. A venue with no past has only incidents."""
    finders = find_incidents, find_themes, find_aspects, find_stars
    return [finding for find in finders for finding in find(venue, period)]
