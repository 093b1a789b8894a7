from pathlib import Path
from typing import TYPE_CHECKING

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone as clock

from geoanomaly_web.accounts.models import Owned, User, Workspace

if TYPE_CHECKING:
    from detectors.store import EventStore
    from geoanomaly_web.training.models import TrainedModel

THRESHOLD_BEFORE_A_FIT = 3.0


class Source(Owned):
    """One stream of logs with its format, field mapping and time zone."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="sources")
    name = models.CharField(max_length=200)
    kind = models.CharField(max_length=10, blank=True)
    entity_noun = models.CharField(max_length=40, default="user")
    mapping = models.JSONField(default=dict)
    threshold = models.FloatField(null=True)  # null: the active model's default
    learns_from_verdicts = models.BooleanField(default=True)
    created = models.DateTimeField(auto_now_add=True)
    revision = models.PositiveIntegerField(default=0)  # counts the changes to its events
    needs_fit = models.BooleanField(default=False)  # the active model learnt from events that are gone
    anchors = models.JSONField(default=dict)  # the events that verdicts hold on to while uploads are read again
    retention_days = models.PositiveIntegerField(null=True, blank=True)
    watch_pattern = models.CharField(max_length=200, blank=True)  # blank: its folder is not watched
    is_silent = models.BooleanField(default=False)
    noticed = models.DateTimeField(null=True)  # the start of the last change that reached everyone
    is_demo = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("sources:detail", args=[self.pk])

    @property
    def folder(self) -> Path:
        return settings.DATA_DIR / "sources" / str(self.pk)

    @property
    def store(self) -> "EventStore":
        from detectors.store import EventStore

        return EventStore(self.folder / "events")

    @property
    def timezone(self) -> str:
        return self.mapping.get("timezone") or "UTC"

    @property
    def accepted_events(self) -> int:
        return self.uploads.aggregate(total=models.Sum("accepted", default=0))["total"]

    @property
    def stored_events(self) -> int:
        """Overlaps count twice here; but unlike the receipts, this follows withdrawal, retention and erasure."""
        return sum(part.events for part in self.store.snapshot().parts)

    @property
    def readable_uploads(self) -> "models.QuerySet[Upload]":
        """Those that can be read again: retention and erasure remove originals."""
        return self.uploads.exclude(original="").exclude(state=Upload.State.WITHDRAWING)

    @property
    def active_model(self) -> "TrainedModel | None":
        """A list of sources can prefetch `active_models`."""
        return next(iter(getattr(self, "active_models", self.trained_models.filter(status="active"))), None)

    @property
    def threshold_in_force(self) -> float:
        if self.threshold is not None:
            return self.threshold
        return active.default_threshold if (active := self.active_model) else THRESHOLD_BEFORE_A_FIT


class Upload(Owned):
    """A file, or a folder of many, as it was given, and the receipt for reading it."""

    class State(models.TextChoices):
        WAITING = "waiting"
        READ = "read"
        FAILED = "failed"
        WITHDRAWING = "withdrawing"

    class Route(models.TextChoices):
        PAGE = "page"
        API = "api", "API"
        FOLDER = "folder", "watched folder"

    workspace_path = "source__workspace"

    source = models.ForeignKey(Source, models.CASCADE, related_name="uploads")
    user = models.ForeignKey(User, models.SET_NULL, null=True)
    job = models.ForeignKey("jobs.Job", models.SET_NULL, null=True, related_name="uploads")  # the one that reads it
    name = models.CharField(max_length=255)
    size = models.PositiveBigIntegerField(default=0)
    route = models.CharField(max_length=10, choices=Route, default=Route.PAGE)
    original = models.CharField(max_length=400, blank=True)  # inside the source's folder; blank once it is removed
    state = models.CharField(max_length=12, choices=State, default=State.WAITING)
    receipt = models.JSONField(null=True)
    accepted = models.PositiveBigIntegerField(default=0)
    error = models.TextField(blank=True)
    warning = models.TextField(blank=True)
    first = models.DateTimeField(null=True)
    last = models.DateTimeField(null=True)
    created = models.DateTimeField(default=clock.now)

    def __str__(self) -> str:
        return self.name

    @property
    def path(self) -> Path:
        return self.source.folder / self.original

    @property
    def asks_day_order(self) -> bool:
        return "whether the day or the month comes first" in self.error


class WatchedFile(models.Model):
    """How far a file in a source's watched folder has been taken. It goes by inode, and so follows a rename."""

    source = models.ForeignKey(Source, models.CASCADE, related_name="watched_files")
    inode = models.CharField(max_length=40)
    seen = models.CharField(max_length=60, blank=True)  # its size and time of change at the last look
    taken = models.PositiveBigIntegerField(default=0)
    taken_at = models.DateTimeField(default=clock.now)
    fingerprint = models.CharField(max_length=64, blank=True)  # of what was taken, to tell growing from rewriting

    class Meta:
        constraints = [models.UniqueConstraint(fields=["source", "inode"], name="one_row_a_watched_file")]
