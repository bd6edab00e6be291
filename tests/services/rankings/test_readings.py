from importlib import import_module
from unittest.mock import Mock

import numpy as np
import pytest

from annotation import tasks
from annotation.models import Job, LearnedScheme, Reading, Run
from annotation.services.datasets.datasets import delete_dataset
from annotation.services.operations.queues import Task
from annotation.services.rankings import readings
from annotation.services.rankings.runs import start_run
from modeling.common.settings import RankSettings
from modeling.reader import networks
from tests.support.steps import work


@pytest.fixture
def skimmed(monkeypatch):
    seen, original = [], networks.Network.records

    def records(network, passages):
        if network is networks.network(networks.SKIMMER, networks.WEIGHTS):
            seen.extend(passage.text for passage in passages)
        return original(network, passages)

    monkeypatch.setattr(networks.Network, "records", records)
    return seen


def rank(dataset, scheme="surprise"):
    run = start_run(dataset, settings=RankSettings(), schemes=[scheme])
    work()
    work()  # the findings, which follow a ranking by `surprise`
    return list(run.rankings.get().rows.values_list("review__key", "score", "incident"))


def test_a_second_run_reads_nothing_and_a_deleted_dataset_leaves_nothing(dataset, skimmed):
    first = rank(dataset)
    assert len(skimmed) == len(set(skimmed)) > 150
    skimmed.clear()

    assert rank(dataset) == first
    assert not skimmed

    delete_dataset(dataset)
    work()
    assert not Reading.objects.exists()


def test_helpers_take_shares_and_the_ranking_is_the_same(dataset, skimmed, monkeypatch):
    alone = rank(dataset)
    Reading.objects.all().delete()
    skimmed.clear()
    by_helpers = []

    def deliver(task, job_id, length):
        tasks.help_to_read(job_id)
        by_helpers.append(len(skimmed))

    monkeypatch.setattr(readings, "REVIEWS_A_SHARE", 50)
    monkeypatch.setattr(readings, "send_message", deliver)

    assert rank(dataset) == alone
    assert by_helpers == [len(set(skimmed))] * 3
    assert len(skimmed) == len(set(skimmed))


def test_a_share_whose_helper_died_is_read_by_the_run(dataset, monkeypatch):
    alone = rank(dataset)
    Reading.objects.all().delete()
    monkeypatch.setattr(readings, "REVIEWS_A_SHARE", 50)
    monkeypatch.setattr(readings, "send_message", lambda *_: Run.objects.update(shared_up_to=10**6))

    assert rank(dataset) == alone


def test_a_late_helper_does_nothing(dataset, skimmed):
    run = start_run(dataset, settings=RankSettings(), schemes=["surprise"])
    Run.objects.update(shared_up_to=0)
    Job.objects.update(status=Job.Status.CANCELLED)

    tasks.help_to_read(run.job_id)

    assert not skimmed


@pytest.mark.parametrize(("sign", "tone"), [(1, "positive"), (-1, "negative")])
def test_a_taste_of_release_0_2_0_still_favours_what_it_did(dataset, sign, tone):
    for_praise = (sign * 6 * np.eye(169)[0]).tolist()
    job = Job.objects.create(task=Task.LEARN, status=Job.Status.FINISHED)
    stored, apps = Mock(taste={"slope": 0.05, "weights": for_praise}), Mock()
    apps.get_model().objects.all.return_value = [stored]

    import_module("annotation.migrations.0017_carry_tastes_over").carry_over(apps, None)

    scheme = LearnedScheme.objects.create(job=job, preferences=stored.taste)
    rank(dataset, str(scheme.naming))
    firsts = dataset.runs.get().rankings.get().rows.filter(rank=1)
    assert firsts.filter(polarity=tone).count() >= 0.8 * firsts.count()
