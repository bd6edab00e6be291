"""What the owner should read first, by what the reader finds. See the model card."""

from modeling.schemes.base import Context, Scheme, Scores
from modeling.schemes.surprise.judging import judge


def score(context: Context) -> Scores:
    texts = [review.text for review in context.corpus.reviews]
    verdicts = judge(texts, context.corpus.venue, context.reader, context.on_progress)
    return Scores(verdicts.scores, explanations=verdicts.explanations)


SCHEME = Scheme(
    "surprise",
    "Surprise",
    "What the owner should read first: incidents, rivals and news that few other reviews mention.",
    score,
)
