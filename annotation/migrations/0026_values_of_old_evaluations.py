"""Copies each dataset's or venue's values from the trials of an evaluation into its report."""

from statistics import fmean
from typing import Any

from django.db import migrations


def fill(apps: Any, _: Any) -> None:
    evaluations = apps.get_model("annotation", "Evaluation").objects.filter(report__isnull=False)
    for evaluation in evaluations.iterator():
        report = evaluation.report
        if "units" in report:
            continue
        results = list(evaluation.trials.order_by("number").values_list("result", flat=True))
        by_dataset = report["unit"] == "dataset"
        for scheme, figures in report["schemes"].items():
            for measure, figure in figures.items():
                found = [result["values"][scheme][measure] for result in results]
                figure["values"] = list(map(fmean, found)) if by_dataset else found[0]
        # Which venues they were was not kept.
        report["units"] = [
            (str(number) if by_dataset else "", f"{report['unit'].capitalize()} {number}")
            for number in range(1, report["unit_count"] + 1)
        ]
        evaluation.save(update_fields=["report"])


class Migration(migrations.Migration):
    dependencies = [("annotation", "0025_evaluation_details")]
    operations = [migrations.RunPython(fill)]
