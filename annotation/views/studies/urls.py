from django.urls import path

from annotation.models.studies import Study
from annotation.views.studies import (
    dashboard,
    invitations,
    new_study,
    people,
    settings,
    studies,
    voting,
)

urlpatterns = [
    path("vote/<slug:token>/", voting.vote, name="vote"),
    path("vote/<slug:token>/answer/", voting.answer, name="answer"),
    path("vote/<slug:token>/resume/<slug:personal_token>/", voting.resume, name="resume"),
    path("studies/", studies.study_list, name="studies"),
    path("studies/new/", new_study.new_study, name="study-new"),
    path("studies/<int:pk>/", studies.study_detail, name="study"),
    *dashboard.urlpatterns,
    path("studies/<int:pk>/pairs/", studies.pair_list, name="pairs"),
    path("studies/<int:pk>/invite/", invitations.invitation_list, name="invite"),
    path("studies/<int:pk>/invite/links.csv", invitations.personal_links, name="personal-links"),
    path("invitations/<int:pk>/cap/", invitations.invitation_cap, name="invitation-cap"),
    path("invitations/<int:pk>/revoke/", invitations.invitation_revoke, name="invitation-revoke"),
    path("studies/<int:pk>/people/", people.people, name="people"),
    path("annotators/<int:pk>/exclude/", people.exclusion, {"excluded": True}, "exclude"),
    path("annotators/<int:pk>/reinstate/", people.exclusion, {"excluded": False}, "reinstate"),
    path("studies/<int:pk>/settings/", settings.study_settings, name="study-settings"),
    path("studies/<int:pk>/checks/", settings.check_list, name="checks"),
    path("checks/<int:pk>/remove/", settings.check_remove, name="check-remove"),
    path("studies/<int:pk>/discard/", studies.study_discard, name="study-discard"),
    *(
        path(f"studies/<int:pk>/{verb}/", studies.study_status, {"status": status}, f"study-{verb}")
        for verb, status in (
            ("open", Study.Status.OPEN),
            ("pause", Study.Status.PAUSED),
            ("close", Study.Status.CLOSED),
        )
    ),
]
