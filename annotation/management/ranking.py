"""The bases of `samr rank`, `pairs`, `evaluate` and `items`."""

from argparse import ArgumentParser
from collections.abc import Iterable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from annotation.management.base import SamrCommand
from annotation.management.file_options import add_reading_options, read_with
from annotation.management.files import check_output, read_words, write_output
from modeling.common.errors import InputError
from modeling.common.phrasing import counted, percent
from modeling.common.settings import AGGREGATES, HELP, RankSettings
from modeling.files.accounts import SKIPPED_COLUMNS, skipped_rows
from modeling.files.numbers import read_scores
from modeling.files.options import DATE_ORDERS, RATING_SCALES
from modeling.files.reviews import Review, read_reviews
from modeling.files.writing import EXTENSIONS, FORMATS, Row
from modeling.schemes import SCHEMES, schemes_named
from modeling.schemes.base import Context, Scheme
from modeling.schemes.outside import check_scheme_name, outside_scheme
from modeling.schemes.ranking import Ranking, prepare, rank_reviews
from modeling.text.language import language_warning
from modeling.text.words import ENGLISH_STOP_WORDS


def add_setting_options(parser: ArgumentParser, settings: type) -> None:
    for field in fields(settings):
        if field.name in HELP:
            parser.add_argument(
                f"--{field.name.replace('_', '-')}",
                type=type(field.default),
                default=field.default,
                choices=AGGREGATES if field.name == "aggregate" else None,
                metavar=None if field.name == "aggregate" else "N",
                help=f"{HELP[field.name]} Default: {field.default}.",
            )


def settings_in(options: dict[str, Any], settings: type) -> dict[str, Any]:
    return {field.name: options[field.name] for field in fields(settings) if field.name in HELP}


def _stop_words(choice: str) -> frozenset[str] | None:
    built_in = {"auto": None, "english": ENGLISH_STOP_WORDS, "none": frozenset[str]()}
    return built_in[choice] if choice in built_in else read_words(choice)


def add_output_options(parser: ArgumentParser) -> None:
    parser.add_argument("--output", type=Path, help=f"A {EXTENSIONS} file. Default: stdout.")
    parser.add_argument("--format", choices=FORMATS, help="Default: as --output ends, or csv.")


class ReadingCommand(SamrCommand):
    """Takes a file of reviews."""

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", help="A file or folder of reviews; - for stdin.")
        add_reading_options(parser)
        parser.add_argument(
            "--date-order", choices=DATE_ORDERS, default="", help="How to read 01/02/2024."
        )
        parser.add_argument(
            "--rating-scale", type=int, choices=RATING_SCALES, default=0, help="The best rating."
        )
        parser.add_argument(
            "--venue-name", default="", metavar="NAME", help="For reviews that name no venue."
        )
        parser.add_argument(
            "--rejects",
            type=Path,
            metavar="OUT",
            help="Write the rows left out, and why.",
        )
        parser.add_argument("--progress", action="store_true", help="Print each step on a line.")

    def reviews(self, options: dict[str, Any]) -> list[Review]:
        self._each_step = options["progress"]
        file, rejects = options["file"], options["rejects"]
        write = check_output(rejects, sources=[file], chosen_format=None).chunks
        parsed = read_with(
            read_reviews,
            file,
            options,
            date_order=options["date_order"],
            rating_scale=options["rating_scale"],
            venue=options["venue_name"],
        )
        if rejects:
            write_output(rejects, write(SKIPPED_COLUMNS, skipped_rows(parsed.skipped)))
        if taken := [f"{field}={name}" for field, name in parsed.mapping.items() if field != name]:
            self.note(f"Columns: {', '.join(taken)}.")
        warning = language_warning(parsed.columns["text"])
        for note in filter(None, [*parsed.notes, warning]):
            self.note(note)
        self.days = dict(zip(parsed.columns["review_id"], parsed.days, strict=True))
        return parsed.reviews

    def show_progress(self, message: str, share: float) -> None:
        if self._each_step:
            self.note(message)
        elif self.stderr.isatty():
            self.note(f"{share:4.0%} {message}", "\r")


class ReviewsCommand(ReadingCommand):
    """Also takes review schemes and their settings."""

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--scores",
            action="append",
            default=[],
            metavar="NAME=FILE",
            help="Make a scheme NAME from an outside ranker's review_id and score columns.",
        )
        add_setting_options(parser, RankSettings)
        parser.add_argument(
            "--stop-words",
            default="auto",
            metavar="LIST",
            help="english, none, or a file of words to ignore. Default: by the reviews' languages.",
        )
        super().add_arguments(parser)

    def schemes(self, options: dict[str, Any], names: Sequence[str] | None) -> list[Scheme]:
        """The named schemes, or for None all of them."""
        known = dict(SCHEMES)
        for option in options["scores"]:
            name, _, path = option.partition("=")
            if not path:
                raise InputError(f"--scores takes NAME=FILE, such as mine={option}.")
            check_scheme_name(name)
            known[name] = outside_scheme(name, read_with(read_scores, path, options, "scores").copy)
        return schemes_named(known if names is None else names, known)

    def settings(self, options: dict[str, Any]) -> RankSettings:
        stop_words = _stop_words(options["stop_words"])
        return RankSettings(**settings_in(options, RankSettings), stop_words=stop_words)


class RankingCommand(ReviewsCommand):
    """Ranks by the chosen schemes, and writes a table."""

    columns: Sequence[str]

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_output_options(parser)
        super().add_arguments(parser)

    def scheme_names(self, options: dict[str, Any]) -> Sequence[str]:
        """Also the place to refuse bad options, before the file is read."""
        raise NotImplementedError

    def rows(
        self, context: Context, rankings: list[Ranking], options: dict[str, Any]
    ) -> Iterable[Row]:
        raise NotImplementedError

    def handle(self, *args: Any, **options: Any) -> None:
        file, output = options["file"], options["output"]
        write = check_output(output, sources=[file], chosen_format=options["format"]).chunks
        schemes, settings = (
            self.schemes(options, self.scheme_names(options)),
            self.settings(options),
        )
        context = prepare(self.reviews(options), settings)
        context.on_progress = self.show_progress
        rankings = [rank_reviews(context, scheme) for scheme in schemes]
        self._describe(context, rankings)
        write_output(output, write(self.columns, self.rows(context, rankings, options)))

    def _describe(self, context: Context, rankings: list[Ranking]) -> None:
        corpus = context.corpus
        if model := context.fitted_samr:
            sparsity = model.sparsity()
            self.note(
                f"SAMR: objective {model.objective[-1]:,.0f} after "
                f"{counted(len(model.objective), 'round')}; sparsity "
                f"{percent(sparsity['topic_word'])} (topic words), "
                f"{percent(sparsity['venue_word'])} (venue words)."
            )
        for ranking in rankings:
            unscored = int(np.isnan(ranking.scores.review).sum())
            self.note(
                f"Ranked {counted(len(corpus.reviews), 'review')} of "
                f"{counted(corpus.venue_count, 'venue')} by {ranking.scheme}."
                + (f" Last, for want of a score: {unscored:,}." if unscored else "")
            )
