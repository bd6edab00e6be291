"""What a study's votes come to."""

from annotation.models import Study
from annotation.services.studies.vote_columns import votes_by_venue_id, votes_of
from modeling.stats.adaptive import Focus, focus_of
from modeling.stats.summary import Summary, summarise
from modeling.stats.verdict import ends_voting
from modeling.stats.votes import Design


def may_stop(study: Study) -> bool:
    """Whether the dashboard shows a settled verdict that allows stopping, from enough people."""
    if not study.stop_early:
        return False
    return ends_voting(votes_by_venue_id(study), _design_of(study), _people_expected(study))


def focus_now(study: Study) -> Focus:
    return focus_of(votes_by_venue_id(study), _design_of(study), _people_expected(study))


def results_of(study: Study) -> Summary:
    return summarise(votes_of(study), _design_of(study))


def _people_expected(study: Study) -> int:
    """An adaptive study is not meant to use all its pairs, so they do not say how many come."""
    if study.is_adaptive or not study.votes_per_person:
        return study.panel_size
    return max(study.panel_size, study.planned_votes // study.votes_per_person)


def _design_of(study: Study) -> Design:
    plan = study.complete_at, study.planned_votes, study.pair_count
    return Design(study.stated_sampling, study.stop_early, *plan, study.sampling or None)
