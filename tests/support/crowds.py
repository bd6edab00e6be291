"""Large simulated studies, written straight to the database."""

from itertools import combinations

import numpy as np

from annotation.models import Annotator, Job, Pair, PairGroup, Study, StudySource, Vote
from annotation.services.operations.queues import Task
from annotation.services.studies.pairs import NewGroup, NewPair, NewText, publish_pairs, save_pairs
from annotation.services.studies.studies import draft_study

_WORDING = {"question": "Which?", "noun": "review", "group_noun": "venue"}


def crowd_study(run, *, schemes, venues, pairs, annotators, each, lead=0.7, **fields):
    """A pair gets `each` votes, and its earlier scheme wins `lead` of those that are decided."""
    random = np.random.default_rng(0)
    job = Job.objects.create(task=Task.CHOOSE_PAIRS, status=Job.Status.FINISHED)
    fields = (
        {"name": "Crowd", "status": "open", "pair_count": pairs, "adaptive": False}
        | _WORDING
        | fields
    )
    study = Study.objects.create(job=job, schemes=schemes, simulated=True, **fields)
    invitation = study.invitations.create()
    if run:
        StudySource.objects.create(study=study, dataset=run.dataset, run=run)
    text = study.texts.create(text="Fine.")
    places = PairGroup.objects.bulk_create(
        PairGroup(study=study, key=f"{study.pk}-{n}", label=f"Place {n}", category=f"Kind {n % 12}")
        for n in range(venues)
    )
    people = Annotator.objects.bulk_create(
        Annotator(study=study, invitation=invitation, number=n + 1) for n in range(annotators)
    )

    def pair_numbered(n):
        a, b = sorted(random.choice(len(schemes), 2, replace=False))
        fixed = {"text_a": text, "text_b": text, "spearman": 0, "rank_gap": 0}
        lengths = dict(zip(("length_a", "length_b"), random.integers(20, 40, 2), strict=True))
        drawn = {"scheme_a": a, "scheme_b": b, "a_first": True, **lengths}
        return Pair(study=study, number=n + 1, group=places[n % venues], **fixed, **drawn)

    def vote_on(pair, person):
        a_first, for_a, undecided = random.random(3) < (0.5, lead, 0.05)
        answer = "undecided" if undecided else "first" if a_first == for_a else "second"
        whose = {"study_id": study.pk, "pair_id": pair.pk, "annotator_id": people[person].pk}
        return Vote(**whose, position=pair.number, a_first=a_first, answer=answer, seconds=9)

    Vote.objects.bulk_create(
        vote_on(pair, person)
        for pair in Pair.objects.bulk_create(map(pair_numbered, range(pairs)))
        for person in random.choice(annotators, each, replace=False)
    )
    return Study.visible().get(pk=study.pk)


def systems_study(systems, prompts, **fields):
    """A draft with a pair for each two systems and each prompt. Its texts read like "s2 7"."""
    job = Job.objects.create(task=Task.CHOOSE_PAIRS, status=Job.Status.FINISHED)
    names = [f"s{number}" for number in range(systems)]
    wording = _WORDING | {"noun": "answer", "group_noun": "prompt", "seed": 1}
    study = draft_study(job, names, names, **(wording | fields))
    pairs = [
        NewPair(
            NewGroup(f"p{prompt}", f"Prompt {prompt}"),
            *two,
            *(NewText("", f"{names[one]} {prompt}") for one in two),
        )
        for two in combinations(range(systems), 2)
        for prompt in range(prompts)
    ]
    save_pairs(study, pairs, np.random.default_rng(study.seed))
    publish_pairs(study, pairs, "")
    return Study.visible().get(pk=study.pk)
