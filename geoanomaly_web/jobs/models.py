from django.db import models
from django.utils import timezone

from geoanomaly_web.accounts.models import Owned, User, Workspace


class Job(Owned):
    """A piece of background work. This row is the truth; the broker's message only says where to look."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    UNFINISHED = (State.QUEUED, State.RUNNING)

    workspace = models.ForeignKey(Workspace, models.CASCADE)
    source = models.ForeignKey("sources.Source", models.CASCADE, null=True, related_name="jobs")
    user = models.ForeignKey(User, models.SET_NULL, null=True)
    kind = models.CharField(max_length=40)
    title = models.CharField(max_length=300)
    arguments = models.JSONField(default=dict)
    queue = models.CharField(max_length=10)
    lane = models.CharField(max_length=60, blank=True)  # jobs in one lane never overlap
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    stage = models.CharField(max_length=200, blank=True)
    done = models.FloatField(default=0)
    error = models.TextField(blank=True)
    result = models.JSONField(null=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    claim = models.UUIDField(null=True)  # changes with every attempt, so a worker given up for lost can do no harm
    created = models.DateTimeField(default=timezone.now)
    heard = models.DateTimeField(default=timezone.now)  # last announced to the broker, or last heartbeat
    started = models.DateTimeField(null=True)
    finished = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["lane"], condition=models.Q(state="running") & ~models.Q(lane=""), name="one_job_in_a_lane"
            )
        ]

    @property
    def is_unfinished(self) -> bool:
        return self.state in self.UNFINISHED

    @property
    def can_be_retried(self) -> bool:
        return self.state in (self.State.FAILED, self.State.CANCELLED)


class Process(models.Model):
    """A worker or scheduler that has said lately that it is alive."""

    host = models.CharField(max_length=255)
    pid = models.PositiveIntegerField()
    serves = models.CharField(max_length=40)  # "scheduler", or its queues
    started = models.DateTimeField(default=timezone.now)
    heard = models.DateTimeField()
