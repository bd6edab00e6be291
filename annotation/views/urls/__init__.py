from annotation.views.urls import access, datasets, learning, runs, studies, voting

# Routes are tried in order, and votes are most of the traffic.
_AREAS = voting, access, datasets, runs, studies, learning
urlpatterns = [pattern for area in _AREAS for pattern in area.urlpatterns]
