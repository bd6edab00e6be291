"""Seeds the demo. Each step first looks for its own result, so a restart duplicates nothing."""

import random
from collections.abc import Callable
from importlib.resources import files

from django.db import transaction

from annotation.models import Dataset, HandledMark, Job, OwnerLink, Review, Run, Study, Vote
from annotation.services.datasets.datasets import import_dataset
from annotation.services.datasets.imports import preview_file, receive_upload, start_import
from annotation.services.datasets.menus import import_menus
from annotation.services.owners.findings import Timeline
from annotation.services.owners.follow_up import mark_handled
from annotation.services.owners.group import open_incidents
from annotation.services.owners.links import create_owner_link, set_addresses
from annotation.services.owners.overviews import want_findings
from annotation.services.rankings.item_runs import start_item_run
from annotation.services.rankings.pairing import create_study
from annotation.services.rankings.runs import latest_run_with, start_run
from annotation.services.rankings.schemes import usual_schemes
from annotation.services.studies.invitations import invite
from annotation.services.studies.studies import set_study_status
from annotation.services.studies.voting import cast_vote, join_study, next_ballot
from modeling.common.errors import InputError
from modeling.common.settings import ItemSettings, PairSettings, RankSettings
from modeling.files.options import AUTOMATIC
from modeling.schemes import DEFAULT_SCHEME, SCHEMES

DATASET_NAME = "Invented high street"
GROUP_NAME = "Invented restaurant group"
_BUSIEST = "harbour"  # the venue whose page has something in every section
_RANK_SETTINGS = RankSettings(topics=7, min_count=2, rounds=100, seed=4)
_PAIR_SETTINGS = PairSettings(venues=6, pairs_per_venue=2)
_SIMULATED_VOTERS = 6
_PAPER_SCHEMES = ["samr-vt", "samr-v", "chi2", "yates", "tfidf", "random"]

Wait = Callable[[Callable[[], bool]], None]


def seed_demo(*, wait_until: Wait) -> Study:
    """The open study. Runs and pairs come from the worker, which `wait_until` waits for."""
    dataset = _dataset(DATASET_NAME, "invented_reviews.csv")
    usable = dataset.runs.filter(job__status__in=[*Job.ACTIVE, Job.Status.FINISHED])
    run = usable.filter(schemes=_PAPER_SCHEMES).last() or start_run(
        dataset, settings=_RANK_SETTINGS, schemes=_PAPER_SCHEMES
    )
    _await(run.job, wait_until)
    _rank_items(dataset, "invented_menus.csv", wait_until)
    if latest_run_with(dataset, DEFAULT_SCHEME) is None:
        start_run(dataset, settings=_RANK_SETTINGS, schemes=usual_schemes(SCHEMES))

    simulated = _study(run, "Simulated votes: SAMR(vt) against χ²", wait_until, simulated=True)
    if simulated.status == Study.Status.DRAFT:
        _simulate_votes(simulated)
    study = _study(run, "Your votes: SAMR(vt) against χ²", wait_until, simulated=False)
    if study.status == Study.Status.DRAFT:
        set_study_status(study, Study.Status.OPEN)
    if not study.annotator_path:  # revoked on an earlier visit
        invite(study, [""], personal=False)
    return study


def seed_group(*, wait_until: Wait) -> OwnerLink:
    """Restaurants with nine months of reviews and then October's file, and a link to one."""
    dataset = _dataset(GROUP_NAME, "invented_group.csv")
    if dataset.imports.count() == 1 and not dataset.uploads.filter(job__status__in=Job.ACTIVE):
        _follow_up(dataset, wait_until)
        content = _sample(name := "invented_group_october.csv")
        upload = receive_upload(file_name=name, content=content, dataset=dataset)
        start_import(upload, AUTOMATIC, preview_file(content, AUTOMATIC, dataset))
    venue = dataset.current_venues().filter(key=_BUSIEST).first() or dataset.current_venues()[0]
    link = venue.owner_links.last() or create_owner_link(venue, scheme=DEFAULT_SCHEME)
    want_findings(dataset)
    _await(Job.objects.get(overview__dataset=dataset), wait_until)
    _rank_items(dataset, "invented_group_menus.csv", wait_until)
    return link


def _follow_up(dataset: Dataset, wait_until: Wait) -> None:
    """Addresses that reach nobody, and one handled incident. Answers are left to visitors."""
    set_addresses(dataset, {pk: [f"{key}@example.org"] for key, pk in dataset.venue_pks().items()})
    _await(Job.objects.get(overview__dataset=dataset), wait_until)
    for oldest in open_incidents(Timeline.of(dataset))[-1:]:
        key = Review.objects.get(pk=oldest.review).key
        note = "Invented note: phoned the guest, and went over it with the team."
        mark_handled(dataset, HandledMark.subject_of("incident", oldest.kind), [key], note=note)


def _dataset(name: str, file: str) -> Dataset:
    return Dataset.visible().filter(invented=True, name=name).last() or import_dataset(
        file_name=file, content=_sample(file), name=name, invented=True
    )


def _rank_items(dataset: Dataset, menus: str, wait_until: Wait) -> None:
    if not dataset.item_runs.exists():
        import_menus(dataset, _sample(menus))
        _await(start_item_run(dataset, settings=ItemSettings()).job, wait_until)


def _sample(name: str) -> bytes:
    return (files("annotation") / "demo" / name).read_bytes()


def _has_ended(job: Job) -> bool:
    return not Job.objects.filter(pk=job.pk, status__in=Job.ACTIVE).exists()


def _await(job: Job, wait_until: Wait) -> None:
    wait_until(lambda: _has_ended(job))
    job.refresh_from_db()
    if not job.finished:
        raise InputError(f"The demo could not be prepared: {job.message}")


def _study(run: Run, name: str, wait_until: Wait, *, simulated: bool) -> Study:
    usable = Study.objects.filter(source__run=run, name=name).exclude(job__status=Job.Status.FAILED)
    study = usable.last() or create_study(
        run,
        schemes=["samr-vt", "chi2"],
        settings=_PAIR_SETTINGS,
        name=name,
        simulated=simulated,
    )
    _await(study.job, wait_until)
    study.refresh_from_db()
    return study


@transaction.atomic
def _simulate_votes(study: Study) -> None:
    """Voters who share a random taste in texts and add noise. They know nothing of schemes."""
    set_study_status(study, Study.Status.OPEN)
    for number in range(1, _SIMULATED_VOTERS + 1):
        voter = join_study(study, name="Simulated voter")
        while ballot := next_ballot(voter):
            first, second = (
                random.Random(text).gauss() + random.Random(f"{number} {text}").gauss(sigma=0.8)
                for text in (ballot.first, ballot.second)
            )
            answer = Vote.Answer.FIRST if first > second else Vote.Answer.SECOND
            if abs(first - second) < 0.2:
                answer = Vote.Answer.UNDECIDED
            cast_vote(voter, position=ballot.position, answer=answer)
    set_study_status(study, Study.Status.CLOSED)
