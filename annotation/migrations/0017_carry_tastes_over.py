"""Tastes of 0.2.0 weighed word families and word vectors. They now weigh the reader's answers.

The matrix beside this file is a ridge regression of 0.2.0's log score and 169 traits on today's
log score and 72 traits, over 10,000 reviews. A taste is linear in the former, so the product is the
nearest taste in the latter.
"""

from pathlib import Path
from typing import Any

import numpy as np
from django.db import migrations

_LEAST_SLOPE = 0.05


def carry_over(apps: Any, schema_editor: Any) -> None:
    for scheme in apps.get_model("annotation", "LearnedScheme").objects.all():
        if scheme.taste:
            matrix = np.load(Path(__file__).with_name("traits_of_0_2_0.npy")).astype(float)
            slope, *weights = (matrix @ [scheme.taste["slope"], *scheme.taste["weights"]]).tolist()
            scheme.taste = {"slope": max(slope, _LEAST_SLOPE), "weights": weights}
            scheme.save(update_fields=["taste"])
    # It said that only English is understood.
    for name in ("Dataset", "Import"):
        apps.get_model("annotation", name)._base_manager.update(language_warning="")


class Migration(migrations.Migration):
    dependencies = [("annotation", "0016_reader")]

    operations = [migrations.RunPython(carry_over)]
