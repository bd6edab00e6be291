"""Requests that a fuzzer seldom makes, or that once gave a server error."""

from annotation.models import Run
from annotation.services.studies.voting import join_study

HUGE = "9" * 30
BODIES = (
    '{"\\ud800": 1}',
    '{"study": 1, "run": 1, "dataset": 1, "schemes": ["chi2", "tfidf"], "\\ud800": 1}',
    '{"position": 1, "answer": "\\ud800", "kind": "\\ud800", "sampling": "\\ud800"}',
    f'{{"study": {HUGE}, "run": {HUGE}, "dataset": {HUGE}}}',
    '{"position": 1, "answer": "first", "seconds": "nan"}',
    '{"dataset": 1, "penalty": "nan"}',
    "[" * 100_000,
    *('{"schemes": ' + "[" * depth + "]" * depth + "}" for depth in range(700, 1000, 60)),
    f'{{"position": 1, "answer": "first", "seconds": {HUGE * 20}}}',
    "[]",
    "null",
    " " * 3_000_000,
)


def test_odd_requests_give_no_server_error(api, study):
    api.raise_request_exception = False
    voter, codes = join_study(study), {}
    for path in ("studies", "runs", "invitations", "checks", f"annotators/{voter.pk}/vote"):
        for body in BODIES:
            response = api.post(f"/api/v1/{path}/", body, content_type="application/json")
            codes[path, body[:90]] = response.status_code
    for body in BODIES:
        response = api.patch(f"/api/v1/studies/{study.pk}/", body, content_type="application/json")
        codes["patch", body[:90]] = response.status_code
    for path in (
        *(f"studies/{HUGE}/{rows}" for rows in ("", "votes/", "people.csv", "results/")),
        *(f"studies/1/votes{end}?pair={n}" for end in ("/", ".csv") for n in (HUGE, "nan", "1.5")),
        *(f"{name}={HUGE}" for name in ("checks/?study", "runs/?page", "runs/?page_size")),
        *(f"runs/1/rankings/?{name}={HUGE}" for name in ("max_rank", "topic")),
        "schema/?lang=%25&version=x",
        "studies/1/votes/?format=csv",
    ):
        codes[path] = api.get(f"/api/v1/{path}").status_code

    assert [request for request, code in codes.items() if code >= 500] == []
    assert codes["studies", " " * 90] == 413
    assert (study.votes.count(), Run.objects.count()) == (0, 1)
