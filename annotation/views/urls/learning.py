from django.urls import path

from annotation.views import deleting, learning

urlpatterns = [
    path("learning/", learning.learning_home, name="learning"),
    path("learning/<int:pk>/", learning.scheme_detail, name="learned-scheme"),
    path("learning/<int:pk>/cancel/", learning.scheme_cancel, name="learning-cancel"),
    path("learning/<int:pk>/rank/", learning.scheme_rank, name="learning-rank"),
    path("learning/<int:pk>/delete/", deleting.scheme_delete, name="learning-delete"),
]
