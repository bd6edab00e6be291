from argparse import ArgumentParser
from collections.abc import Sequence
from typing import Any

import numpy as np

from annotation.management.ranking import RankingCommand, add_setting_options, settings_in
from modeling.common.errors import InputError
from modeling.common.phrasing import counted, decimal
from modeling.common.settings import PairSettings
from modeling.evaluation.disagreement import choose_pairs
from modeling.files.reviews import venues_of
from modeling.files.votes import SAMPLINGS
from modeling.files.writing import Row
from modeling.schemes import SCHEMES
from modeling.schemes.base import Context
from modeling.schemes.ranking import Ranking


class Command(RankingCommand):
    help = "List the review pairs on which two schemes disagree."
    columns = (
        *("pair", "venue_id", "venue_name", "category", "spearman", "rank_gap"),
        *("scheme_a", "review_a", "text_a", "scheme_b", "review_b", "text_b"),
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--schemes",
            nargs=2,
            required=True,
            metavar=("A", "B"),
            help=f"Two of {', '.join(SCHEMES)}. A ranks review_a higher, and B review_b.",
        )
        parser.add_argument(
            "--sampling",
            choices=SAMPLINGS,
            default="extreme",
            help="The widest disagreements, or a sample of them drawn by --seed. Default: extreme.",
        )
        add_setting_options(parser, PairSettings)
        super().add_arguments(parser)

    def scheme_names(self, options: dict[str, Any]) -> Sequence[str]:
        self.pair_settings = PairSettings(**settings_in(options, PairSettings))
        if len(set(options["schemes"])) < 2:
            raise InputError("Choose two different schemes.")
        return list(options["schemes"])

    def rows(self, context: Context, rankings: list[Ranking], options: dict[str, Any]) -> list[Row]:
        a, b = rankings
        reviews = [context.corpus.reviews[place] for place in a.order.tolist()]
        at_random = options["sampling"] == "random"
        selection = choose_pairs(
            context.corpus.venue,
            a.scores.review[a.order],
            b.scores.review[a.order],
            lambda places: [reviews[place].text for place in places],
            self.pair_settings,
            sample_by=np.random.default_rng(options["seed"]) if at_random else None,
        )
        self.note(
            f"Chose {counted(len(selection.pairs), 'pair')}. The mean Spearman ρ of their venues "
            f"is {decimal(selection.mean_spearman)}. {selection.shortfall}".strip()
        )
        venues = venues_of(reviews)
        return [
            (
                *(number, *venues[pair.venue], pair.spearman, pair.rank_gap),
                *(a.scheme, reviews[pair.review_a].review_id, reviews[pair.review_a].text),
                *(b.scheme, reviews[pair.review_b].review_id, reviews[pair.review_b].text),
            )
            for number, pair in enumerate(selection.pairs, start=1)
        ]
