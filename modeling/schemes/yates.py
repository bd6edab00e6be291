"""χ² with Yates's continuity correction, the paper's eq. 16, floored at zero."""

from modeling.schemes import chi2
from modeling.schemes.base import Context, Scheme, Scores


def score(context: Context) -> Scores:
    return chi2.score(context, continuity_correction=0.5)


SCHEME = Scheme("yates", "Yates χ²", "χ², corrected for words with small counts.", score)
