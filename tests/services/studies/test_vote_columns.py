import pytest
from django.db import transaction
from django.db.models import F

from annotation.models import Pair, Pulse
from annotation.services.operations.health import beat
from annotation.services.studies.people import set_excluded
from annotation.services.studies.vote_columns import read_ahead, vote_columns
from tests.support.crowds import crowd_study


@pytest.mark.django_db(transaction=True)
def test_remembered_votes_follow_new_undone_excluded_and_rolled_back_ones(dataset, queued_run):
    shape = {"venues": 2, "pairs": 4, "annotators": 1, "each": 1}
    study = crowd_study(queued_run, schemes=["tfidf", "chi2"], **shape)
    study.votes.update(a_first=True, answer="first")
    last = study.votes.last()

    def choices():
        return vote_columns(study).votes.choice.tolist()

    def vote_again(answer):
        study.votes.filter(position=last.position).delete()
        last.pk, last.answer = None, answer
        last.save()

    assert choices() == [0, 0, 0, 0]
    vote_again("second")
    assert choices() == [0, 0, 0, 1]
    last.delete()
    assert choices() == [0, 0, 0]
    with transaction.atomic():
        vote_again("first")
        assert choices() == [0, 0, 0, 0]
        transaction.set_rollback(True)
    vote_again("undecided")
    assert choices() == [0, 0, 0, -1]
    study.votes.update(answer="second")  # as after a restore, other votes have these ids
    beat(Pulse.RESTORE)
    assert choices() == [1, 1, 1, 1]
    set_excluded(last.annotator, True)
    assert vote_columns(study).votes.excluded.all()


def test_a_large_studys_votes_and_pairs_are_read_ahead(
    db, monkeypatch, django_capture_on_commit_callbacks
):
    monkeypatch.setattr("annotation.services.studies.vote_columns._VOTES_WORTH_READING", 4)
    shape = {"schemes": ["a", "b"], "venues": 1, "annotators": 1, "each": 1}
    large, small = (crowd_study(None, pairs=pairs, **shape) for pairs in (4, 3))
    with django_capture_on_commit_callbacks(execute=True):
        read_ahead()

    Pair.objects.update(number=F("number") + 10)  # which never happens, so it shows what was kept

    assert vote_columns(large).pair_numbers.tolist() == [1, 2, 3, 4]
    assert vote_columns(small).pair_numbers.tolist() == [11, 12, 13]
