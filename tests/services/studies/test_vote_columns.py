import pytest
from django.db import transaction

from annotation.services.studies.people import set_excluded
from annotation.services.studies.vote_columns import vote_columns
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
    set_excluded(last.annotator, True)
    assert vote_columns(study).votes.excluded.all()
