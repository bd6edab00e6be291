"""Who may use which route, for both the pages and the API.

A route is the admins' alone, unless it is listed here or its view is `login_not_required`.
"""

from django.http import HttpRequest

_VIEWER_PAGES = (
    *("datasets", "dataset", "dataset-files", "outside-scores", "read-first", "read-venue"),
    *("dataset-runs", "handled", "group-report", "venue-download"),
    *("run", "topics", "venues", "venue", "job", "evaluations", "evaluation", "evaluation-job"),
    *("items", "item-run", "venue-items", "dataset-venues", "learning", "learned-scheme"),
    *("studies", "study", "results", "pairs", "people", "judges", "report", "report-archive"),
    *("disagreement", "side-by-side", "pseudo-venues", "pseudo-venue", "mixed-scores"),
)
# Not annotators, invitations, owner links, digests or checks: each grants or gives away something.
_VIEWER_RESOURCES = (
    *("dataset", "upload", "import", "outsidescores", "menu", "run", "topic", "evaluation"),
    *("itemrun", "opinionrun", "job", "study", "studyevent", "judge", "learned-scheme"),
)
_VIEWER_ROWS = (
    *("rankings", "items", "opinions", "pairs", "votes", "people"),
    *("disagreement", "side-by-side", "findings", "grades"),
)
_REPORT_PARTS = "tables", "table", "chart", "report"
_VIEWER_API = (
    *("study-estimates", "verdicts-export"),
    *(f"{name}-{part}" for name in ("evaluation", "item-run") for part in _REPORT_PARTS),
    *("overview", "mixed-export", "report", "report-archive"),
    *(f"{name}-{kind}" for name in _VIEWER_RESOURCES for kind in ("list", "detail")),
    *(f"{name}{kind}" for name in _VIEWER_ROWS for kind in ("", "-export")),
    *(
        "venue-list",
        "venue-detail",
        "review-list",
        "handledmark-list",
        "scheme-list",
        "dataset-file",
        "import-file",
        "import-rejects",
    ),
    *("run-model", "study-results", "learned-scheme-votes", "schema", "docs", "no-such-route"),
)
VIEWER_ROUTES = frozenset([*_VIEWER_PAGES, *(f"api:{name}" for name in _VIEWER_API)])


def is_admin(request: HttpRequest) -> bool:
    token = getattr(request, "auth", None)  # only the API's requests have one
    return request.user.is_staff and not (token and token.read_only)


def is_allowed(request: HttpRequest) -> bool:
    if is_admin(request):
        return True
    route = request.resolver_match.view_name if request.resolver_match else ""
    reads = request.method in ("GET", "HEAD")
    return request.user.is_authenticated and reads and route in VIEWER_ROUTES
