import pytest

from annotation.models import Job, Pair, Study
from annotation.services.errors import ConflictError
from annotation.services.rankings.pairing import create_study
from annotation.services.studies.studies import discard_study, set_study_status
from modeling.common.errors import InputError
from modeling.common.settings import PairSettings
from tests.support.steps import work


def create(run, a="samr-vt", b="chi2", **settings):
    return create_study(run, schemes=[a, b], settings=PairSettings(**settings))


def test_each_scheme_ranks_its_own_review_of_a_pair_higher(draft):
    by_a, by_b = (
        dict(draft.source.run.rankings.get(scheme=scheme).rows.values_list("review__key", "rank"))
        for scheme in draft.schemes
    )
    pairs = list(draft.pairs.values_list("text_a__key", "text_b__key"))

    assert len({review for pair in pairs for review in pair}) == 16
    assert all(by_a[a] < by_a[b] and by_b[b] < by_b[a] for a, b in pairs)


def test_a_study_opens_pauses_and_closes_for_good(draft):
    with pytest.raises(ConflictError, match="is draft, so it cannot be paused"):
        set_study_status(draft, Study.Status.PAUSED)
    for status in ("open", "open", "paused", "open", "closed"):
        set_study_status(draft, Study.Status(status))
        assert Study.objects.get().status == status
    with pytest.raises(ConflictError, match="is closed, so it cannot be opened"):
        set_study_status(draft, Study.Status.OPEN)


def test_a_study_cannot_open_before_it_has_pairs(run):
    with pytest.raises(ConflictError, match="no pairs"):
        set_study_status(create(run), Study.Status.OPEN)


def test_a_study_with_no_pair_to_offer_fails_with_the_reason(run):
    create(run, min_reviews=500)

    work()

    assert Study.objects.get().state == "failed"
    assert "No venue has 500 reviews or more" in Study.objects.get().job.message


def test_a_study_needs_two_rankings_of_a_finished_run(queued_run):
    with pytest.raises(ConflictError, match="has not finished"):
        create(queued_run)
    work()
    queued_run.refresh_from_db()
    with pytest.raises(InputError, match="two different"):
        create(queued_run, "chi2", "chi2")
    with pytest.raises(InputError, match="no 'lda' ranking"):
        create(queued_run, "chi2", "lda")
    assert Job.objects.count() == 1


def test_a_draft_can_be_discarded(draft):
    discard_study(draft)

    assert (Study.objects.count(), Pair.objects.count(), Job.objects.count()) == (0, 0, 1)


def test_an_opened_study_cannot_be_discarded(study):
    with pytest.raises(ConflictError):
        discard_study(study)

    assert Study.objects.get().pair_count == Pair.objects.count() == 8
