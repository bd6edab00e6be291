"""What an admin does with runs. The worker's side is in training.py."""

from collections.abc import Sequence
from dataclasses import asdict

from django.db import transaction

from annotation.models import Dataset, Job, Run, Topic
from annotation.services.jobs import queue_job
from modeling.errors import InputError
from modeling.schemes import SCHEMES, scheme_named
from modeling.settings import RankSettings


@transaction.atomic
def start_run(
    dataset: Dataset, *, settings: RankSettings, schemes: Sequence[str] = tuple(SCHEMES)
) -> Run:
    if not schemes:
        raise InputError("Choose at least one scheme.")
    return Run.objects.create(
        dataset=dataset,
        last_import=dataset.imports.latest("pk"),
        schemes=[scheme_named(name).name for name in dict.fromkeys(schemes)],
        job=queue_job(Job.Task.TRAIN),
        **asdict(settings) | {"stop_words": sorted(settings.stop_words)},
    )


def name_topic(topic: Topic, name: str) -> None:
    topic.name = name
    topic.save(update_fields=["name"])
