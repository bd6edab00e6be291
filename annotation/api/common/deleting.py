from rest_framework import mixins

from annotation.services.rankings.deletions import Deletable, delete


class Deleting(mixins.DestroyModelMixin):
    def perform_destroy(self, instance: Deletable) -> None:
        delete(instance)
