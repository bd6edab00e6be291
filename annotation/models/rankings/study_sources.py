"""The rankings that a study's pairs were chosen from."""

from collections.abc import Sequence
from dataclasses import fields

from django.db import models
from django.urls import reverse

from annotation.models.fields import setting
from modeling.common.settings import PairSettings
from modeling.items.schemes import item_scheme_named
from modeling.schemes import label_of


class _WithDataset(models.Manager["StudySource"]):
    def get_queryset(self) -> "models.QuerySet[StudySource]":
        return super().get_queryset().prefetch_related("dataset")


class StudySource(models.Model):
    """A run or an item run, and how to choose pairs from it. A study knows it as a `Source`."""

    class Pairing(models.TextChoices):
        OPPOSED = "opposed", "Two items that the schemes order oppositely"
        TOP = "top", "Each scheme’s top item"  # of an item run only

    MOST_SCHEMES = 8
    SETTINGS = tuple(field.name for field in fields(PairSettings))

    study = models.OneToOneField("Study", models.CASCADE, related_name="source")
    dataset = models.ForeignKey("Dataset", models.CASCADE, related_name="+")
    run = models.ForeignKey("Run", models.CASCADE, null=True, related_name="+")
    item_run = models.ForeignKey("ItemRun", models.CASCADE, null=True, related_name="+")
    pairing = models.CharField(
        "kind of pair", max_length=10, choices=Pairing, default=Pairing.OPPOSED
    )
    venues = models.IntegerField(**setting(PairSettings, "venues"))
    pairs_per_venue = models.IntegerField(**setting(PairSettings, "pairs_per_venue"))
    min_reviews = models.IntegerField("minimum reviews", **setting(PairSettings, "min_reviews"))
    mean_spearman = models.FloatField(null=True)

    objects = _WithDataset()

    class Meta:
        base_manager_name = "objects"  # so that a list of studies names their datasets in one query

    def __str__(self) -> str:
        ranked = f"run {self.run_id}" if self.run_id else f"item run {self.item_run_id}"
        return f"{ranked} of {self.dataset}"

    def get_absolute_url(self) -> str:
        return reverse("run" if self.run_id else "item-run", args=[self.run_id or self.item_run_id])

    @property
    def settings(self) -> PairSettings:
        return PairSettings(**{name: getattr(self, name) for name in self.SETTINGS})

    @property
    def is_sampled(self) -> bool:
        """Whether venues and pairs are drawn at random, in place of the widest disagreements."""
        return self.study.sampling != self.study.Sampling.EXTREME

    def label_of(self, scheme: str) -> str:
        return label_of(scheme) if self.run_id else item_scheme_named(scheme).label

    def links_to(self, group_keys: Sequence[str]) -> dict[str, str]:
        """To each of these venues' rankings."""
        page, ranked = "venue" if self.run_id else "venue-items", self.run_id or self.item_run_id
        venues = self.dataset.venues.filter(key__in=group_keys).values_list("key", "pk")
        return {key: reverse(page, args=[ranked, pk]) for key, pk in venues}

    @property
    def facts(self) -> dict[str, Sequence[tuple[str, object]]]:
        rankings: list[tuple[str, object]] = [("Dataset", self.dataset.name)]
        if run := self.run:
            rankings += [
                ("Run", run.pk),
                ("Seed of the run", run.seed),
                ("Topics", run.topics),
                ("Rounds", run.rounds),
                ("Penalty", run.penalty),
                ("Minimum word count", run.min_count),
                ("Review score", run.get_aggregate_display()),
                ("Stop words", len(run.stop_words)),
            ]
        elif item_run := self.item_run:
            rankings += [
                ("Item run", item_run.pk),
                ("Seed of the run", item_run.seed),
                ("Kind of pair", self.get_pairing_display()),
            ]
        design = [
            ("Venues asked for", self.venues),
            ("Pairs for each venue and two schemes", self.pairs_per_venue),
            ("Minimum reviews of a venue", self.min_reviews),
        ]
        return {"Design": design, "Rankings": rankings}
