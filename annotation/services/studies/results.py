"""What a study's votes come to."""

from annotation.models import Study
from annotation.services.studies.vote_columns import votes_by_venue_id, votes_of
from modeling.stats.summary import Summary, summarise
from modeling.stats.verdict import ends_voting
from modeling.stats.votes import Design


def may_stop(study: Study) -> bool:
    """Whether the dashboard shows a settled verdict that allows stopping, from enough people."""
    if not study.stop_early:
        return False
    needed = study.planned_votes // (study.votes_per_person or study.planned_votes)
    return ends_voting(votes_by_venue_id(study), _design_of(study), max(study.panel_size, needed))


def results_of(study: Study) -> Summary:
    return summarise(votes_of(study), _design_of(study))


def _design_of(study: Study) -> Design:
    return Design(
        study.sampling, study.stop_early, study.complete_at, study.planned_votes, study.pair_count
    )
