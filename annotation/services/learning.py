"""Learning a scheme from the workspace's votes."""

from collections.abc import Sequence

from annotation.models import LearnedScheme
from modeling.schemes.learned_names import learned_name


def trained_pairs(schemes: Sequence[str]) -> set[frozenset[int]]:
    """The pairs that trained any of these schemes, each as its reviews' wording keys."""
    numbers = [name.number for name in map(learned_name, schemes) if name]
    stored = LearnedScheme.objects.filter(pk__in=numbers).values_list("pairs", flat=True)
    return {frozenset(pair) for pairs in stored for pair in pairs}
