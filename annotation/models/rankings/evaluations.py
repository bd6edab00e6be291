from dataclasses import fields

from django.db import models
from django.urls import reverse

from annotation.models.fields import setting
from annotation.models.operations.jobs import Job
from annotation.models.rankings.ranking_work import RankingWork
from modeling.common.settings import MixSettings


class Evaluation(RankingWork):
    """Schemes measured against a file of grades, or else on pseudo-venues."""

    MIX_SETTINGS = tuple(field.name for field in fields(MixSettings))

    grades_file = models.ForeignKey("StoredFile", models.CASCADE, null=True, related_name="+")
    datasets = models.IntegerField(**setting(MixSettings, "datasets"))
    pseudo_venues = models.IntegerField("pseudo-venues", **setting(MixSettings, "pseudo_venues"))
    planted_reviews = models.IntegerField(**setting(MixSettings, "planted_reviews"))
    own_reviews = models.IntegerField(**setting(MixSettings, "own_reviews"))
    large_categories = models.JSONField(default=list)
    small_categories = models.JSONField(default=list)

    trials_left = models.PositiveIntegerField()
    report = models.JSONField(null=True)  # a modeling Report, once every trial has finished

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Evaluation {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("evaluation", args=[self.pk])

    @classmethod
    def visible(cls) -> "models.QuerySet[Evaluation]":
        light = Trial.objects.select_related("job").defer("result", "pseudo_venues")
        trials = models.Prefetch("trials", light)
        evaluations = cls.objects.filter(dataset__published=True, last_import__published=True)
        return evaluations.select_related("dataset", "grades_file").prefetch_related(trials)

    @property
    def kind(self) -> str:
        return "grades" if self.grades_file_id else "pseudo-venues"

    @property
    def mix_settings(self) -> MixSettings:
        values = {name: getattr(self, name) for name in self.MIX_SETTINGS}
        values.update((name, tuple(values[name])) for name in values if "categories" in name)
        return MixSettings(**values)

    @property
    def job(self) -> Job:
        """An unsaved job that sums up the trials' jobs."""
        jobs = [trial.job for trial in self.trials.all()]
        progress = sum(job.progress for job in jobs) / len(jobs)
        status = Job.Status
        for telling in (status.FAILED, status.CANCELLED, status.RUNNING, status.QUEUED):
            # Of two that run, one may only be waiting its turn.
            alike = (job for job in jobs if job.status == telling)
            if job := max(alike, key=lambda job: job.progress, default=None):
                place = f"Dataset {jobs.index(job) + 1} of {len(jobs)}: " if len(jobs) > 1 else ""
                return Job(status=telling, progress=progress, message=place + job.message)
        return Job(status=status.FINISHED, progress=1, message="Finished")


class Trial(models.Model):
    """One task's share of an evaluation: a mixed dataset, or all of the graded reviews."""

    evaluation = models.ForeignKey(Evaluation, models.CASCADE, related_name="trials")
    number = models.PositiveIntegerField()  # from 0
    job = models.OneToOneField(Job, models.CASCADE, related_name="trial")
    result = models.JSONField(null=True)
    # With their reviews. Null for grades, and for what was mixed before 0.3.0.
    pseudo_venues = models.JSONField(null=True)

    class Meta:
        ordering = ["evaluation_id", "number"]

    def __str__(self) -> str:
        return f"Trial {self.number}"
