"""What a study's votes come to, and how many a verdict is likely to take."""

from typing import NamedTuple

from annotation.models.studies import Study
from annotation.services.studies.vote_columns import verdicts_on, vote_columns, with_groups
from modeling.stats.adaptive import Focus, focus_of
from modeling.stats.conduct import minutes_for
from modeling.stats.planning import votes_needed
from modeling.stats.summary import Summary, summarise
from modeling.stats.verdict import ends_voting, roughly
from modeling.stats.votes import Design

USUAL_LEADS = (0.55, 0.6, 0.7, 0.8)
LEAD_LIMITS = (0.51, 0.99)
_EXACT_MINUTES = 100


class Estimate(NamedTuple):
    """The counts are None where no number of votes from the expected people would do."""

    lead: float
    votes: int | None = None
    minutes: int | None = None  # of all annotators together
    pairs: int | None = None
    enough_pairs: bool = False


def may_stop(study: Study) -> bool:
    """Whether the dashboard shows a settled verdict that allows stopping, from enough people."""
    if not study.stop_early:
        return False
    return ends_voting(vote_columns(study).votes, _design_of(study), people_expected(study))


def focus_now(study: Study) -> Focus:
    return focus_of(vote_columns(study).votes, _design_of(study), people_expected(study))


def results_of(study: Study, question: int = 0) -> Summary:
    """`question` counts from 0."""
    columns = vote_columns(study, question)
    judges = verdicts_on(study, columns, question)
    return summarise(with_groups(columns.votes), _design_of(study), judges)


def estimate_for(study: Study, lead: float) -> Estimate:
    """If the best scheme wins this share of the decided votes against each of the others."""
    need = votes_needed(lead, len(study.schemes), _design_of(study), people_expected(study))
    if need is None:
        return Estimate(lead)
    minutes = minutes_for(need.votes, study.mean_length, len(study.questions))
    minutes = roughly(minutes) if minutes > _EXACT_MINUTES else minutes
    return Estimate(lead, need.votes, minutes, need.pairs, need.pairs <= study.pair_count)


def people_expected(study: Study) -> int:
    """An adaptive study is not meant to use all its pairs, so they do not say how many come."""
    if study.is_adaptive or not study.votes_per_person:
        return study.panel_size
    return max(study.panel_size, study.planned_votes // study.votes_per_person)


def _design_of(study: Study) -> Design:
    plan = study.complete_at, study.planned_votes, study.pair_count
    return Design(study.stated_sampling, study.stop_early, *plan, study.pair_choice)
