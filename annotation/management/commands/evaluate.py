from argparse import ArgumentParser
from typing import Any

from annotation.management.file_options import read_with
from annotation.management.ranking import ReviewsCommand, add_setting_options, settings_in
from annotation.management.tables import print_report
from modeling.common.settings import MixSettings
from modeling.evaluation.experiments import Contest, experiment_of
from modeling.files.numbers import read_grades


class Command(ReviewsCommand):
    help = "Measure schemes on pseudo-venues, as in the paper, or against a file of grades."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--grades", metavar="FILE", help="Has review_id and grade columns.")
        parser.add_argument("--scheme", action="append", help="May be repeated. Default: all.")
        parser.add_argument("--json", action="store_true", help="Print every figure as JSON.")
        add_setting_options(parser, MixSettings)
        for size, default in (("large", "the three with most venues"), ("small", "all others")):
            parser.add_argument(
                f"--{size}-category",
                action="append",
                default=[],
                metavar="NAME",
                help=f"May be repeated. Default: {default}.",
            )
        super().add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        mix = MixSettings(
            **settings_in(options, MixSettings),
            large_categories=tuple(options["large_category"]),
            small_categories=tuple(options["small_category"]),
        )
        schemes, settings = self.schemes(options, options["scheme"]), self.settings(options)
        path = options["grades"]
        grades = read_with(read_grades, path, options, "grades") if path else None
        experiment = experiment_of(Contest(self.reviews(options), schemes, settings), mix, grades)

        trials = []
        for number in range(experiment.trial_count):
            if experiment.trial_count > 1:
                self.note(f"Dataset {number + 1} of {experiment.trial_count}")
            trials.append(experiment.trial(number, self.show_progress))
        print_report(experiment.report(trials), as_json=options["json"])
