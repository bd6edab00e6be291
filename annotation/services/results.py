"""A study's votes, as the statistics take them."""

from django.db.models import QuerySet

from annotation.models import Pair, Study, Vote
from modeling.stats import votes as stats


def published_pairs(study: Study) -> QuerySet[Pair]:
    pairs = study.pairs.select_related("venue", "review_a", "review_b")
    return pairs if study.pair_count else pairs.none()


def votes_of(study: Study) -> list[stats.Vote]:
    """Annotators and pairs go by their numbers, as in the exports."""
    columns = "annotator__number", "pair__number", "choice"
    rows = Vote.unblinded(study.pk, study.schemes).values_list(*columns)
    return [stats.Vote(str(annotator), str(pair), choice) for annotator, pair, choice in rows]
