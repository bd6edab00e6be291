"""The results of a study. The dashboard, the API and `samr agreement` all show this."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from modeling.errors import InputError
from modeling.stats.agreement import agreement_tables, bangdiwala_b
from modeling.stats.shares import Tally, mean_of_defined, tally
from modeling.stats.votes import Vote

# The agreement tables hold (annotators × schemes)² numbers.
MAX_ANNOTATORS_TIMES_SCHEMES = 8000


@dataclass(frozen=True)
class Summary:
    """None stands for a figure that these votes leave undefined."""

    schemes: list[str]
    vote_count: int
    mean_share: dict[str, float | None]  # every annotator weighs the same
    pooled_share: dict[str, float | None]  # every decided vote weighs the same
    mean_bangdiwala_b: float | None
    total: Tally
    annotators: dict[str, Tally]
    bangdiwala_b: list[list[float | None]]  # rows and columns in the order of `annotators`


def summarise(votes: Sequence[Vote], schemes: Sequence[str]) -> Summary:
    choices = defaultdict(list)
    for vote in votes:
        choices[vote.annotator].append(vote.choice)
    if len(choices) * len(schemes) > MAX_ANNOTATORS_TIMES_SCHEMES:
        raise InputError(
            f"{len(choices):,} annotators × {len(schemes):,} different choices is past the limit "
            f"of {MAX_ANNOTATORS_TIMES_SCHEMES:,}."
        )
    annotators = {name: tally(made, schemes) for name, made in choices.items()}
    total = tally((vote.choice for vote in votes), schemes)

    b = bangdiwala_b(agreement_tables(votes, list(annotators), schemes))
    np.fill_diagonal(b, np.nan)
    defined = b[~np.isnan(b)]
    return Summary(
        schemes=list(schemes),
        vote_count=len(votes),
        mean_share={
            scheme: mean_of_defined(one.share[scheme] for one in annotators.values())
            for scheme in schemes
        },
        pooled_share=total.share,
        mean_bangdiwala_b=float(defined.mean()) if defined.size else None,
        total=total,
        annotators=annotators,
        bangdiwala_b=np.where(np.isnan(b), np.array(None), b).tolist(),
    )
