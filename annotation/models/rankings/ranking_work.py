"""What runs and evaluations share: the reviews, schemes and settings that they rank with."""

from dataclasses import fields

from django.db import models

from annotation.models.fields import setting
from modeling.common.settings import AGGREGATES, HELP, RankSettings


class RankingWork(models.Model):
    SETTINGS = tuple(field.name for field in fields(RankSettings))

    dataset = models.ForeignKey("Dataset", models.CASCADE, related_name="%(class)ss")
    last_import = models.ForeignKey("Import", models.CASCADE, related_name="+")
    schemes = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)

    topics = models.IntegerField(**setting(RankSettings, "topics"))
    rounds = models.IntegerField(**setting(RankSettings, "rounds"))
    penalty = models.FloatField(**setting(RankSettings, "penalty"))
    min_count = models.IntegerField("minimum word count", **setting(RankSettings, "min_count"))
    seed = models.IntegerField(**setting(RankSettings, "seed"))
    aggregate = models.CharField(
        "review score",
        max_length=10,
        choices=[(name, f"{name.capitalize()} over words") for name in AGGREGATES],
        default=RankSettings.aggregate,
        help_text=HELP["aggregate"],
    )
    stop_words = models.JSONField()

    class Meta:
        abstract = True

    @property
    def settings(self) -> RankSettings:
        values = {name: getattr(self, name) for name in self.SETTINGS}
        values["stop_words"] = frozenset(self.stop_words)
        return RankSettings(**values)
