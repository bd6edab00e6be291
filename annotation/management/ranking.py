"""The base of `samr rank` and `samr pairs`: from a file and options to rankings."""

from argparse import ArgumentParser
from collections.abc import Iterable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from annotation.management.base import SamrCommand
from annotation.management.files import check_output, read_file, write_output
from modeling.phrasing import counted, percent
from modeling.ranking import Ranking, prepare, rank_reviews
from modeling.reading.files import text_of
from modeling.reading.reviews import read_reviews
from modeling.schemes import scheme_named
from modeling.schemes.base import Context
from modeling.settings import AGGREGATES, HELP, RankSettings
from modeling.words import ENGLISH_STOP_WORDS, stop_words_from
from modeling.writing import WRITERS, Row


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


def _stop_words(choice: str) -> frozenset[str]:
    built_in = {"english": ENGLISH_STOP_WORDS, "none": frozenset[str]()}
    return built_in[choice] if choice in built_in else stop_words_from([text_of(read_file(choice))])


class RankingCommand(SamrCommand):
    columns: Sequence[str]

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", help="Reviews as CSV, with a `text` column; - for stdin.")
        parser.add_argument("--output", type=Path, help="A .csv or .jsonl file. Default: stdout.")
        parser.add_argument("--format", choices=WRITERS, help="Default: as --output ends, or csv.")
        add_setting_options(parser, RankSettings)
        parser.add_argument(
            "--stop-words",
            default="english",
            metavar="LIST",
            help="english, none, or a file of words to ignore. Default: english.",
        )
        parser.add_argument("--progress", action="store_true", help="Print each round's objective.")

    def scheme_names(self, options: dict[str, Any]) -> Sequence[str]:
        """Also the place to refuse bad options, before the file is read."""
        raise NotImplementedError

    def rows(
        self, context: Context, rankings: list[Ranking], options: dict[str, Any]
    ) -> Iterable[Row]:
        raise NotImplementedError

    def handle(self, *args: Any, **options: Any) -> None:
        file, output = options["file"], options["output"]
        write = WRITERS[check_output(output, source=file, chosen_format=options["format"])]
        schemes = [scheme_named(name) for name in self.scheme_names(options)]
        settings = RankSettings(
            **settings_in(options, RankSettings), stop_words=_stop_words(options["stop_words"])
        )
        parsed = read_reviews(read_file(file))
        for note in parsed.notes:
            self.note(note)

        context = prepare(parsed.reviews, settings)
        if options["progress"] or self.stderr.isatty():
            ending = "\n" if options["progress"] else "\r"
            context.on_round = lambda number, objective: self.note(
                f"Round {number} of {settings.rounds}: objective {objective:,.0f}", ending
            )
        rankings = [rank_reviews(context, scheme) for scheme in schemes]
        self._describe(context)
        write_output(output, write(self.columns, self.rows(context, rankings, options)))

    def _describe(self, context: Context) -> None:
        corpus = context.corpus
        if model := context.fitted_samr:
            sparsity = model.sparsity()
            self.note(
                f"SAMR: objective {model.objective[-1]:,.0f} after "
                f"{counted(len(model.objective), 'round')}; sparsity "
                f"{percent(sparsity['topic_word'])} (topic words), "
                f"{percent(sparsity['venue_word'])} (venue words)."
            )
        wordless = int((corpus.lengths == 0).sum())
        self.note(
            f"Ranked {counted(len(corpus.reviews), 'review')} of "
            f"{counted(corpus.venue_count, 'venue')}, with "
            f"{counted(len(corpus.vocabulary), 'known word')}."
            + (f" Last, for want of a known word: {wordless:,}." if wordless else "")
        )
