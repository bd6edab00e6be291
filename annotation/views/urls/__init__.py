from annotation.views.urls import access, datasets, learning, runs, studies

urlpatterns = [
    pattern for area in (access, datasets, runs, studies, learning) for pattern in area.urlpatterns
]
