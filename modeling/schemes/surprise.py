"""What the owner should read first: a model fitted on graded reviews. See docs/model-card.md."""

from modeling.schemes.base import Context, Scheme, Scores


def score(context: Context) -> Scores:
    # Imported late: SciPy is slow to load, and web processes never rank.
    from modeling.surprise.judging import judge
    from modeling.surprise.weights import load_weights

    texts = [review.text for review in context.corpus.reviews]
    scores, explanations = judge(texts, context.corpus.venue, load_weights(), context.on_progress)
    return Scores(scores, explanations=explanations)


SCHEME = Scheme(
    "surprise",
    "Surprise",
    "What the owner should read first: incidents, rivals and news that few other reviews mention.",
    score,
)
