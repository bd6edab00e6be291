from annotation.views.accounts import urls as accounts
from annotation.views.datasets import urls as datasets
from annotation.views.owners import urls as owners
from annotation.views.rankings import urls as rankings
from annotation.views.studies import urls as studies

# Routes are tried in order, and votes are most of the traffic.
_SUBJECTS = studies, accounts, datasets, owners, rankings
urlpatterns = [pattern for subject in _SUBJECTS for pattern in subject.urlpatterns]
