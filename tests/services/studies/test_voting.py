from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from django.db import connection

from annotation.models import Annotator, Study, Vote
from annotation.services.errors import ConflictError
from annotation.services.studies.studies import set_study_status
from annotation.services.studies.vote_columns import vote_columns
from annotation.services.studies.voting import cast_vote, join_study, next_ballot, undo_vote
from tests.support.steps import vote_for


def test_a_vote_counts_for_the_scheme_of_the_chosen_text_on_either_side(study):
    for _ in range(2):
        vote_for(study, "aab-abba")

    assert (
        vote_columns(study).votes.choice.tolist()
        == ["-ab".index(side) - 1 for side in "aab-abba"] * 2
    )


def test_orders_differ_and_sides_balance_for_each_annotator_and_each_pair(study):
    annotators = [vote_for(study, "a" * 8) for _ in range(4)]

    orders = {tuple(one.votes.values_list("pair", flat=True)) for one in annotators}
    assert len(orders) >= 3  # two of the 40,320 orders may coincide
    a_first = Vote.objects.filter(a_first=True)
    assert list(Counter(a_first.values_list("annotator")).values()) == [4] * 4
    assert list(Counter(a_first.values_list("pair")).values()) == [2] * 8


def test_a_repeat_stores_one_vote_and_a_changed_repeat_is_refused(study):
    annotator = join_study(study)
    cast_vote(annotator, position=1, answer="first")

    cast_vote(annotator, position=1, answer="first")
    with pytest.raises(ConflictError, match="earlier vote stands"):
        cast_vote(annotator, position=1, answer="second")

    assert [vote.answer for vote in Vote.objects.all()] == ["first"]
    assert next_ballot(annotator).position == 2


@pytest.mark.parametrize("position", [0, 2, 9])
def test_only_the_pair_on_show_takes_a_vote(study, position):
    with pytest.raises(ConflictError):
        cast_vote(join_study(study), position=position, answer="first")

    assert not Vote.objects.exists()


def test_undo_brings_back_the_same_ballot_and_a_repeat_undoes_no_more(study):
    annotator = join_study(study)
    cast_vote(annotator, position=1, answer="first")
    ballot = next_ballot(annotator)
    cast_vote(annotator, position=2, answer="first")
    with pytest.raises(ConflictError, match="latest vote"):
        undo_vote(annotator, position=1)

    undo_vote(annotator, position=2)
    undo_vote(annotator, position=2)

    assert next_ballot(annotator) == ballot
    assert [vote.position for vote in Vote.objects.all()] == [1]


@pytest.mark.parametrize("status", [Study.Status.PAUSED, Study.Status.CLOSED])
def test_nothing_changes_unless_the_study_is_open(study, status):
    annotator = join_study(study)
    cast_vote(annotator, position=1, answer="first")
    set_study_status(Study.objects.get(), status)  # behind the annotator's back

    for attempt in (
        lambda: cast_vote(annotator, position=2, answer="first"),
        lambda: undo_vote(annotator, position=1),
        lambda: join_study(study),
    ):
        with pytest.raises(ConflictError, match="not open"):
            attempt()

    assert Vote.objects.count() == Annotator.objects.count() == 1


@pytest.mark.django_db(transaction=True)
def test_racing_requests_store_one_vote_a_pair_and_one_number_an_annotator(study):
    shared = join_study(study)

    def race(answer):
        try:
            join_study(Study.objects.get())
            for position in range(1, 9):
                with suppress(ConflictError):
                    cast_vote(Annotator.objects.get(pk=shared.pk), position=position, answer=answer)
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(race, ["first", "second", "undecided"] * 2))

    assert [vote.position for vote in Vote.objects.all()] == list(range(1, 9))
    assert [annotator.number for annotator in Annotator.objects.all()] == list(range(1, 8))
