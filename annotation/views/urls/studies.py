from django.urls import path

from annotation.models import Study
from annotation.views import dashboard, studies, voting

urlpatterns = [
    path("runs/<int:pk>/new-study/", studies.study_create, name="study-create"),
    path("studies/", studies.study_list, name="studies"),
    path("studies/<int:pk>/", studies.study_detail, name="study"),
    *dashboard.urlpatterns,
    path("studies/<int:pk>/pairs/", studies.pair_list, name="pairs"),
    path("studies/<int:pk>/invite/", studies.invitation, name="invite"),
    path("studies/<int:pk>/discard/", studies.study_discard, name="study-discard"),
    path("vote/<slug:token>/", voting.vote, name="vote"),
    path("vote/<slug:token>/answer/", voting.answer, name="answer"),
    path("vote/<slug:token>/resume/<slug:personal_token>/", voting.resume, name="resume"),
    *(
        path(f"studies/<int:pk>/{verb}/", studies.study_status, {"status": status}, f"study-{verb}")
        for verb, status in (
            ("open", Study.Status.OPEN),
            ("pause", Study.Status.PAUSED),
            ("close", Study.Status.CLOSED),
        )
    ),
]
