from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from typing import Any

from annotation.management.ranking import RankingCommand
from modeling.files.reviews import venues_of
from modeling.files.writing import Row
from modeling.schemes import DEFAULT_SCHEME, SCHEMES
from modeling.schemes.base import Context
from modeling.schemes.ranking import EXPLANATION_COLUMNS, Ranking


class Command(RankingCommand):
    help = "Rank each venue's reviews. Rank 1 is the most unexpected."
    columns = (
        *("venue_id", "venue_name", "category", "review_id", "scheme", "rank", "score", "text"),
        *EXPLANATION_COLUMNS,
        *("stars", "date"),
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--scheme",
            action="append",
            help=f"One of {', '.join(SCHEMES)}. Repeat it for several. Default: {DEFAULT_SCHEME}.",
        )
        super().add_arguments(parser)

    def scheme_names(self, options: dict[str, Any]) -> Sequence[str]:
        return list(options["scheme"] or [DEFAULT_SCHEME])

    def rows(
        self, context: Context, rankings: list[Ranking], options: dict[str, Any]
    ) -> Iterator[Row]:
        reviews = context.corpus.reviews
        venues = {venue.venue_id: venue for venue in venues_of(reviews)}
        for ranking in rankings:
            ordered = map(reviews.__getitem__, ranking.order.tolist())
            ranks, scheme = ranking.rank[ranking.order].tolist(), ranking.scheme
            scores, why = ranking.score_list(), ranking.explanation_rows(context.corpus)
            for review, rank, score, explanation in zip(ordered, ranks, scores, why, strict=True):
                venue = venues[review.venue_id]
                ranked = review.review_id, scheme, rank, score, review.text
                yield *venue, *ranked, *explanation, review.stars, self.days[review.review_id]
