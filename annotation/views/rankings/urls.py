from django.urls import path

from annotation.views.rankings import (
    deleting,
    disagreement,
    evaluations,
    items,
    learning,
    outside_scores,
    runs,
    studies,
    venues,
)

urlpatterns = [
    path("datasets/<int:pk>/evaluations/", evaluations.evaluation_list, name="evaluations"),
    path("evaluations/<int:pk>/", evaluations.evaluation_detail, name="evaluation"),
    path("evaluations/<int:pk>/job/", evaluations.evaluation_progress, name="evaluation-job"),
    path("evaluations/<int:pk>/cancel/", evaluations.evaluation_cancel, name="evaluation-cancel"),
    path("evaluations/<int:pk>/retry/", evaluations.evaluation_retry, name="evaluation-retry"),
    path("datasets/<int:pk>/items/", items.item_home, name="items"),
    path("item-runs/<int:pk>/", items.item_run_detail, name="item-run"),
    path("item-runs/<int:pk>/cancel/", items.item_run_cancel, name="item-run-cancel"),
    path("item-runs/<int:pk>/venues/<int:venue_pk>/", items.venue_items, name="venue-items"),
    path("evaluations/<int:pk>/delete/", deleting.evaluation_delete, name="evaluation-delete"),
    path("item-runs/<int:pk>/delete/", deleting.item_run_delete, name="item-run-delete"),
    path("runs/<int:pk>/delete/", deleting.run_delete, name="run-delete"),
    path("jobs/<int:pk>/", runs.job_progress, name="job"),
    path("jobs/<int:pk>/retry/", runs.job_retry, name="job-retry"),
    path("runs/<int:pk>/", runs.run_detail, name="run"),
    path("runs/<int:pk>/cancel/", runs.run_cancel, name="run-cancel"),
    path("runs/<int:pk>/again/", runs.run_again, name="run-again"),
    path("runs/<int:pk>/disagreement/", disagreement.disagreement_list, name="disagreement"),
    path(
        "runs/<int:pk>/disagreement/<int:venue_pk>/", disagreement.side_by_side, name="side-by-side"
    ),
    path("runs/<int:pk>/new-study/", studies.study_create, name="study-create"),
    path("runs/<int:pk>/topics/", runs.topic_list, name="topics"),
    path("runs/<int:pk>/topics/<int:number>/", runs.topic_rename, name="topic-rename"),
    path("runs/<int:pk>/venues/", venues.venue_list, name="venues"),
    path("runs/<int:pk>/venues/<int:venue_pk>/", venues.venue_detail, name="venue"),
    path("datasets/<int:pk>/scores/", outside_scores.outside_scores, name="outside-scores"),
    path("outside-scores/<int:pk>/delete/", deleting.scores_delete, name="scores-delete"),
    path("learning/", learning.learning_home, name="learning"),
    path("learning/<int:pk>/", learning.scheme_detail, name="learned-scheme"),
    path("learning/<int:pk>/cancel/", learning.scheme_cancel, name="learning-cancel"),
    path("learning/<int:pk>/rank/", learning.scheme_rank, name="learning-rank"),
    path("learning/<int:pk>/delete/", deleting.scheme_delete, name="learning-delete"),
]
