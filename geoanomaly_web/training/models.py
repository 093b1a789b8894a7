from datetime import datetime, timedelta
from pathlib import Path

from django.conf import settings
from django.db import models
from django_celery_beat.models import PeriodicTask

from geoanomaly_web.accounts.models import Owned, User
from geoanomaly_web.sources.models import Source


class TrainedModel(Owned):
    """A numbered fit. The fit never changes; its scored items grow as events arrive."""

    class Status(models.TextChoices):
        CANDIDATE = "candidate"
        ACTIVE = "active"
        RETIRED = "retired"
        REFUSED = "refused"
        DISCARDED = "discarded"  # its files are gone

    workspace_path = "source__workspace"

    source = models.ForeignKey(Source, models.CASCADE, related_name="trained_models")
    user = models.ForeignKey(User, models.SET_NULL, null=True)
    job = models.ForeignKey("jobs.Job", models.SET_NULL, null=True)  # the one that fitted it
    number = models.PositiveIntegerField()
    status = models.CharField(max_length=10, choices=Status, default=Status.CANDIDATE)
    occasion = models.CharField(max_length=100, blank=True)  # why it was fitted
    refusal = models.TextField(blank=True)
    created = models.DateTimeField(auto_now_add=True)
    adopted = models.DateTimeField(null=True)

    recipe = models.JSONField()
    calibrated = models.BooleanField(default=True)
    default_threshold = models.FloatField()
    notes = models.JSONField(default=list)
    facts = models.JSONField(default=dict)  # items, entities, first, last
    scored = models.PositiveBigIntegerField(default=0)  # the items that the source held at the time
    inputs = models.CharField(max_length=64, blank=True)  # a digest of all that went into the fit

    key = models.CharField(max_length=32)  # names its folder
    revision = models.CharField(max_length=32)  # changes whenever its items do
    files = models.JSONField(default=dict)  # a `Manifest`
    stale_since = models.DateTimeField(null=True)  # events from here on have changed since it scored them
    profile = models.JSONField(default=dict)  # the items that it was fitted on, in brief
    health = models.JSONField(default=dict)  # how later items compare

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["source", "number"], name="one_model_a_number"),
            models.UniqueConstraint(fields=["source"], condition=models.Q(status="active"), name="one_active_model"),
        ]

    def __str__(self) -> str:
        return f"model {self.number}"

    @property
    def folder(self) -> Path:
        return settings.DATA_DIR / "sources" / str(self.source_id) / "models" / self.key

    @property
    def threshold(self) -> float:
        """The threshold that is in force while this model is active."""
        return self.default_threshold if self.source.threshold is None else self.source.threshold

    @property
    def span(self) -> list[datetime | None]:
        """The first and last moment of what it was fitted on."""
        return [
            datetime.fromisoformat(self.facts[edge]) if self.facts.get(edge) else None for edge in ("first", "last")
        ]

    @property
    def days(self) -> tuple[datetime, datetime] | None:
        """The same for people, to whom an hour that ends at midnight is of the day before."""
        first, last = self.span
        return (first, max(first, last - timedelta(microseconds=1))) if first and last else None


class Schedule(models.Model):
    """When a source is retrained, and on how much of its past."""

    source = models.OneToOneField(Source, models.CASCADE, related_name="schedule")
    cron = models.CharField(max_length=100, blank=True)  # blank: never
    span_days = models.PositiveIntegerField(null=True, blank=True)  # null: all that the source holds
    task = models.OneToOneField(PeriodicTask, models.SET_NULL, null=True, related_name="retraining")
    last_run = models.DateTimeField(null=True)
    last_outcome = models.TextField(blank=True)
