"""A workspace with something behind every route, markup in every text, and known secrets."""

import re
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.urls import URLResolver, get_resolver, reverse

from annotation.models import ApiToken, Evaluation, Import, Menu, Study
from annotation.services.accounts import access
from annotation.services.datasets.datasets import import_dataset
from annotation.services.datasets.imports import receive_upload
from annotation.services.datasets.menus import set_menu
from annotation.services.operations.jobs import cancel_job
from annotation.services.owners.follow_up import mark_handled, set_answer
from annotation.services.owners.links import create_owner_link, set_link_address
from annotation.services.rankings.evaluations import start_evaluation
from annotation.services.rankings.item_runs import start_item_run
from annotation.services.rankings.learning import start_learning
from annotation.services.rankings.opinion_runs import start_opinion_run
from annotation.services.rankings.pairing import create_study
from annotation.services.rankings.runs import name_topic, start_run
from annotation.services.rankings.schemes import add_outside_scores
from annotation.services.studies.invitations import invite
from annotation.services.studies.judges import add_verdicts
from annotation.services.studies.own_files import create_file_study
from annotation.services.studies.people import set_excluded
from annotation.services.studies.studies import add_check, change_study, set_study_status
from annotation.services.studies.voting import (
    cast_vote,
    join_by_invitation,
    join_study,
    next_screen,
)
from annotation.services.studies.voting.joining import HandOff
from modeling.common.settings import ItemSettings, MixSettings, PairSettings, RankSettings
from tests.support.samples import DEMO_FILE, csv_bytes, csv_rows
from tests.support.steps import work
from tests.support.uploads import send

# It leaves either kind of attribute, and opens an element. File names can hold no slash.
MARKUP = "\"'><x-planted onclick=alert(1)>"
PRIVATE = "Zzprivate"
EMAIL = "zzowner@group.example"
SCHEMES = ["surprise", "samr-vt", "chi2"]
_RANKING = RankSettings(topics=3, min_count=2, rounds=3)


@dataclass
class Planted:
    keys: dict  # by the first part of a path, the ids of objects in different states
    arguments: dict  # the other parts of paths
    owner_token: str
    unsubscribe_token: str
    secrets: list
    viewer: User
    study: Study


def _reviews(suffix=""):
    rows = csv_rows(DEMO_FILE.read_bytes())
    marked = [[*(value + MARKUP for value in row.values()), MARKUP, MARKUP, "x"] for row in rows]
    for row in marked:
        row[0], row[5] = row[0] + suffix, row[5] + suffix
    blank = ["", *marked[0][1:5], "", "", "", MARKUP]
    return csv_bytes([*marked[:: 9 if suffix else 1], blank], [*rows[0], "stars", "date", MARKUP])


def new_study(run, schemes=SCHEMES[:2], **options):
    settings = PairSettings(venues=3, pairs_per_venue=1)
    study = create_study(run, schemes=schemes, settings=settings, name=MARKUP, **options)
    work()
    study = Study.visible().get(pk=study.pk)
    wording = dict.fromkeys(["question", "instructions", "consent", "reasons"], MARKUP)
    ending = {"completion_code": PRIVATE + MARKUP, "completion_url": f"http://127.0.0.1/{PRIVATE}"}
    change_study(study, ask_comment=True, **wording, **ending)
    for kind in ("practice", "attention"):
        texts = {"expected": f"{PRIVATE} right {MARKUP}", "other": f"{PRIVATE} wrong {MARKUP}"}
        add_check(study, kind=kind, heading=MARKUP, category=MARKUP, feedback=MARKUP, **texts)
    return study


def _file_study():
    rows = [
        (f"{n}{MARKUP}", MARKUP, f"{side}{MARKUP}", f"{side}\n\n{MARKUP}")
        for n in "12"
        for side in "ab"
    ]
    content = csv_bytes(rows, ["prompt_id", "prompt", "system", "text"])
    wording = {"question": MARKUP, "more_questions": f"{MARKUP}?", "noun": MARKUP[:30]}
    study = create_file_study(f"{MARKUP}.csv", content, markdown=True, **wording)
    set_study_status(study, Study.Status.OPEN)
    cast_vote(join_study(study), position=1, answer="first", more_answers=["second"])
    return study


def _voter(invitation, number, answers):
    hand_off = HandOff(*(f"{PRIVATE}-{part}-{number}" for part in "abc" if invitation.crowd))
    voter = join_by_invitation(invitation, hand_off, name=PRIVATE + MARKUP, consented=True)
    for answer in answers:
        if ballot := next_screen(voter).ballot:
            remarks = {"reason": MARKUP, "comment": PRIVATE + MARKUP}
            cast_vote(voter, position=ballot.position, answer=answer, seconds=9, **remarks)
    return voter


def _dataset():
    dataset = import_dataset(file_name=f"{MARKUP}.csv", content=_reviews(), name=MARKUP)
    imported = send(_reviews(" again"), dataset)
    work()
    dataset.refresh_from_db()
    ids = [row["review_id"] + MARKUP for row in csv_rows(DEMO_FILE.read_bytes())]
    scores = csv_bytes([(key, n % 4) for n, key in enumerate(ids)], ["review_id", "score"])
    return dataset, imported, scores


def plant():
    admin, viewer = access.admin_user(), access.add_account("vera", admin=False)
    dataset, imported, scores = _dataset()
    outside = add_outside_scores(dataset, name="mine", file_name=MARKUP, content=scores)
    venue = dataset.venues.earliest("pk")
    set_menu(venue, [f"cappuccino {MARKUP}", "coffee", "staff"])
    grades = f"{MARKUP}.csv", scores.replace(b"score", b"grade", 1)
    stars = [(venue.key, "coffee", 5), (venue.key, "staff", 1)]
    truth = "truth.csv", csv_bytes(stars, ["venue_id", "item", "mean_stars"])

    def start_each():
        contest = {"settings": _RANKING, "mix": MixSettings(), "schemes": ["chi2", "tfidf"]}
        return (
            start_run(dataset, settings=_RANKING, schemes=SCHEMES),
            start_item_run(dataset, settings=ItemSettings(), truth=truth),
            start_evaluation(dataset, grades=grades, **contest),
        )

    run, item_run, evaluation = start_each()
    opinion_run = start_opinion_run(dataset)
    mix = MixSettings(datasets=1, pseudo_venues=1)
    mixed = start_evaluation(dataset, settings=_RANKING, mix=mix, schemes=["chi2"])
    work()
    run.refresh_from_db()
    for topic in run.topic_set.all():
        name_topic(topic, MARKUP)
    owner_link = create_owner_link(venue, scheme="surprise")
    set_link_address(owner_link, EMAIL)
    recipient, key = owner_link.recipient, venue.reviews.earliest("pk").key
    owner_link.digests.create(
        recipient=recipient, after=0, up_to=0, status="failed", message=MARKUP
    )
    mark_handled(dataset, "theme", [key], note=MARKUP)
    set_answer(venue, key, "news")

    study, draft = new_study(run, SCHEMES), new_study(run)
    set_study_status(study, Study.Status.OPEN)
    change_study(study, question=f"{MARKUP}?")
    shared, (personal,) = study.invitations.get(), invite(study, [PRIVATE + MARKUP], personal=True)
    answers = [["first", "second"] * 6, ["first"] * 12, ["first", "undecided"] * 3, ["second"] * 4]
    (crowd,) = invite(study, [MARKUP], personal=False, crowd=True)
    came_by = [crowd, crowd, shared, crowd]
    voters = [_voter(came_by[number], number, given) for number, given in enumerate(answers)]
    set_excluded(voters[-1], True, note=PRIVATE + MARKUP, by="admin")
    verdicts = csv_bytes(
        [(MARKUP, pair, "a") for pair in range(1, 10)], ["judge", "pair", "choice"]
    )
    judges, _ = add_verdicts(study, file_name=MARKUP, content=verdicts)
    learned = start_learning()
    work()

    # The same again, failed and then waiting, as those pages have other controls.
    failed, waiting = (*start_each(), start_learning()), start_each()
    failed_study = create_study(run, schemes=SCHEMES, settings=PairSettings())
    for subject in (*failed, failed_study):
        job = subject.trials.first().job if isinstance(subject, Evaluation) else subject.job
        cancel_job(job)
        type(job).objects.filter(pk=job.pk).update(status="failed", message=MARKUP)
    previewed = receive_upload(file_name=f"{MARKUP}.csv", content=_reviews(), name=MARKUP)

    token, link = access.issue_token(admin, name=MARKUP), access.issue_link(viewer).split("/")[-2]
    behind = {
        "datasets": [dataset],
        "uploads": [imported, previewed],
        "imports": Import.objects.all(),
        "venues": [venue],
        "outside-scores": [outside],
        "owner-links": [owner_link],
        "menus": Menu.objects.filter(venue=venue),
        "runs": [run, failed[0], waiting[0]],
        "item-runs": [item_run, failed[1], waiting[1]],
        "opinion-runs": [opinion_run],
        "evaluations": [evaluation, mixed, failed[2], waiting[2]],
        "jobs": [run.job, failed[0].job],
        "topics": run.topic_set.all()[:1],
        "learning": [learned, failed[3], start_learning()],
        "learned-schemes": [learned],
        "studies": [study, draft, failed_study, _file_study()],
        "invitations": [shared],
        "annotators": voters[2:],
        "checks": draft.checks.all()[:1],
        "judges": judges,
        "study-events": study.events.all(),
        "accounts": [viewer],
        "tokens": ApiToken.objects.all(),
    }
    arguments = {"venue_pk": venue.pk, "number": 1, "extension": "csv", "secret": link}
    arguments |= {"dataset": 1, "name": "mine", "table": "summary", "measure": "ndcg5"}
    links = [shared, crowd, personal, draft.invitations.get(), owner_link, *voters]
    return Planted(
        keys={kind: [one.pk for one in objects] for kind, objects in behind.items()},
        arguments=arguments | {"token": shared.token, "personal_token": voters[2].token},
        owner_token=owner_link.token,
        unsubscribe_token=recipient.token,
        secrets=[PRIVATE, token, link, *(one.token for one in links), EMAIL],
        viewer=viewer,
        study=study,
    )


def _routes(resolver, prefix=""):
    for entry in resolver.url_patterns:
        if isinstance(entry, URLResolver):
            yield from _routes(entry, f"{entry.namespace}:" if entry.namespace else prefix)
        else:
            yield prefix + entry.name, entry.pattern


def every_path(planted):
    """Each route's name with each path to it. A new kind of object must be added to `plant`."""
    for name, pattern in _routes(get_resolver()):
        kind = "".join(re.findall("[a-z-]+", str(pattern))[:1])
        wanted = pattern.regex.groupindex
        for key in planted.keys[kind] if {"pk", "id"} & set(wanted) else [None]:
            known = planted.arguments | {"pk": key, "id": key}
            known |= {"token": planted.owner_token} if kind == "owner" else {}
            known |= {"token": planted.unsubscribe_token} if kind == "unsubscribe" else {}
            yield name, reverse(name, kwargs={argument: known[argument] for argument in wanted})
