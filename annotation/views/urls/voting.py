from django.urls import path

from annotation.views import voting

urlpatterns = [
    path("vote/<slug:token>/", voting.vote, name="vote"),
    path("vote/<slug:token>/answer/", voting.answer, name="answer"),
    path("vote/<slug:token>/resume/<slug:personal_token>/", voting.resume, name="resume"),
]
