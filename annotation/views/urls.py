from django.conf import settings
from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from annotation.models import Study
from annotation.views import (
    access,
    dashboard,
    datasets,
    evaluations,
    items,
    outside_scores,
    owners,
    reading,
    runs,
    studies,
    venues,
    voting,
)

_login = LoginView.as_view(
    template_name="access/login.html", extra_context={"demo": settings.SAMR_DEMO}
)

urlpatterns = [
    path("login/", _login, name="login"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("admin-link/<slug:secret>/", access.admin_link, name="admin-link"),
    path("tokens/", access.api_access, name="api-access"),
    path("tokens/<int:pk>/revoke/", access.revoke_token, name="revoke-token"),
    path("", datasets.dataset_list, name="datasets"),
    path("datasets/<int:pk>/", datasets.dataset_detail, name="dataset"),
    path("datasets/<int:pk>/delete/", datasets.dataset_delete, name="dataset-delete"),
    path("datasets/<int:pk>/scores/", outside_scores.outside_scores, name="outside-scores"),
    path("datasets/<int:pk>/read/", reading.read_first, name="read-first"),
    path("venues/<int:pk>/", reading.read_venue, name="read-venue"),
    path("venues/<int:pk>/links/", reading.owner_link_create, name="owner-link-create"),
    path("owner-links/<int:pk>/revoke/", reading.owner_link_revoke, name="owner-link-revoke"),
    path("owner/<slug:token>/", owners.owner_page, name="owner"),
    path("owner/<slug:token>/reviews.csv", owners.owner_download, name="owner-download"),
    path("datasets/<int:pk>/evaluations/", evaluations.evaluation_list, name="evaluations"),
    path("evaluations/<int:pk>/", evaluations.evaluation_detail, name="evaluation"),
    path("evaluations/<int:pk>/job/", evaluations.evaluation_progress, name="evaluation-job"),
    path("evaluations/<int:pk>/cancel/", evaluations.evaluation_cancel, name="evaluation-cancel"),
    path("datasets/<int:pk>/items/", items.item_home, name="items"),
    path("item-runs/<int:pk>/", items.item_run_detail, name="item-run"),
    path("item-runs/<int:pk>/cancel/", items.item_run_cancel, name="item-run-cancel"),
    path("item-runs/<int:pk>/venues/<int:venue_pk>/", items.venue_items, name="venue-items"),
    path("jobs/<int:pk>/", runs.job_progress, name="job"),
    path("runs/<int:pk>/", runs.run_detail, name="run"),
    path("runs/<int:pk>/cancel/", runs.run_cancel, name="run-cancel"),
    path("runs/<int:pk>/again/", runs.run_again, name="run-again"),
    path("runs/<int:pk>/topics/", runs.topic_list, name="topics"),
    path("runs/<int:pk>/topics/<int:number>/", runs.topic_rename, name="topic-rename"),
    path("runs/<int:pk>/venues/", venues.venue_list, name="venues"),
    path("runs/<int:pk>/venues/<int:venue_pk>/", venues.venue_detail, name="venue"),
    path("runs/<int:pk>/new-study/", studies.study_create, name="study-create"),
    path("studies/", studies.study_list, name="studies"),
    path("studies/<int:pk>/", studies.study_detail, name="study"),
    path("studies/<int:pk>/results/", dashboard.results, name="results"),
    path("studies/<int:pk>/pairs/", studies.pair_list, name="pairs"),
    path("studies/<int:pk>/invite/", studies.invitation, name="invite"),
    path("studies/<int:pk>/discard/", studies.study_discard, name="study-discard"),
    *(
        path(f"studies/<int:pk>/{verb}/", studies.study_status, {"status": status}, f"study-{verb}")
        for verb, status in (
            ("open", Study.Status.OPEN),
            ("pause", Study.Status.PAUSED),
            ("close", Study.Status.CLOSED),
        )
    ),
    path("vote/<slug:token>/", voting.vote, name="vote"),
    path("vote/<slug:token>/answer/", voting.answer, name="answer"),
    path("vote/<slug:token>/resume/<slug:personal_token>/", voting.resume, name="resume"),
]
