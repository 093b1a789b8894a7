from pathlib import Path

from django.db import models
from django.urls import reverse
from django.utils import timezone

from geoanomaly_web.accounts.models import Owned, User
from geoanomaly_web.sources.models import Source
from geoanomaly_web.triage.models.labels import VERDICTS, Label, Subject
from geoanomaly_web.triage.models.rules import Rule


class Case(Owned, Subject):
    """One row of the queue. What is bulky lies in its `Findings`, so that the queue is quick to search."""

    class Status(models.TextChoices):
        OPEN = "open"
        JUDGED = "judged"
        SUPPRESSED = "suppressed"
        BELOW = "below", "below the line"
        GONE = "gone"  # no longer flagged; the row keeps its id in case it comes back

    class Cause(models.TextChoices):
        SCORE = "score"
        SENSITIVE = "sensitive"
        FEEDBACK = "feedback"

    workspace_path = "source__workspace"

    source = models.ForeignKey(Source, models.CASCADE, related_name="cases", db_index=False)
    status = models.CharField(max_length=10, choices=Status, default=Status.OPEN)
    cause = models.CharField(max_length=10, choices=Cause, blank=True)  # what took it past the threshold
    headline = models.TextField(blank=True)  # its weightiest reason
    items = models.PositiveIntegerField(default=1)
    score = models.FloatField()
    calibrated = models.BooleanField(default=True)  # whether the score may be read as "1 in N"
    priority = models.FloatField()
    lift = models.FloatField(default=0)  # the part of the priority that verdicts gave or took
    # A re-rank may name a label that was withdrawn while it ran. The next one puts that right.
    moved_by = models.ForeignKey(Label, models.DO_NOTHING, null=True, db_constraint=False, related_name="moved")
    rule = models.ForeignKey(Rule, models.SET_NULL, null=True, related_name="cases")
    follows = models.ForeignKey("self", models.SET_NULL, null=True, related_name="followers")
    theme = models.BigIntegerField(default=0)  # equal for cases whose weightiest reason is of one sort
    fold = models.BigIntegerField(default=0)  # equal for cases that are alike
    digest = models.BigIntegerField(default=0)  # of all that its findings were made from
    events = models.PositiveBigIntegerField(default=0)  # in its items past the threshold
    opened = models.DateTimeField(default=timezone.now)
    went = models.DateTimeField(null=True)
    announced = models.BooleanField(default=False)

    verdict = models.CharField(max_length=10, choices=VERDICTS, blank=True)
    assignee = models.ForeignKey(User, models.SET_NULL, null=True, related_name="cases")
    worked = models.BooleanField(default=False)  # from then on its items, reasons and score never change
    lines_kept = models.BooleanField(default=False)
    version = models.PositiveIntegerField(default=0)  # a change that was asked of an older version is refused

    class Meta:
        indexes = [
            models.Index(fields=["status", "priority", "source", "fold", "cause"], name="cases_by_priority"),
            models.Index(
                fields=["status", "fold", "priority", "source", "cause", "assignee", "start", "end"],
                name="cases_by_fold",
            ),
            models.Index(fields=["source", "entity", "start"], name="cases_by_entity"),
            models.Index(fields=["source", "lines_kept"], condition=models.Q(worked=True), name="worked_cases"),
            models.Index(fields=["source", "status", "cause"], condition=models.Q(announced=False), name="new_cases"),
            models.Index(fields=["source", "status"], condition=models.Q(went__isnull=False), name="gone_cases"),
        ]

    def __str__(self) -> str:
        return f"case {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("triage:case", args=[self.pk])

    @property
    def lines_file(self) -> Path:
        return self.source.folder / "evidence" / f"{self.pk}.parquet"


class Findings(models.Model):
    """A case's items and reasons. JSON in text columns, since a log may hold what PostgreSQL's JSON refuses."""

    case = models.OneToOneField(Case, models.CASCADE, primary_key=True, related_name="findings")
    members = models.TextField()
    reasons = models.TextField()
    model_number = models.PositiveIntegerField()


class Change(models.Model):
    """A line of a case's history. The lines that one request wrote share a `batch`, and are undone together."""

    case = models.ForeignKey(Case, models.CASCADE, related_name="changes")
    user = models.ForeignKey(User, models.SET_NULL, null=True)
    at = models.DateTimeField(default=timezone.now)
    batch = models.UUIDField(db_index=True)
    deed = models.CharField(max_length=200)  # reads on from the user's name: "judged it malicious"
    note = models.TextField(blank=True)
    version = models.PositiveIntegerField()  # the case's, afterwards
    before = models.JSONField(null=True)  # what an undo puts back; null where there is none


class QueueState(models.Model):
    """Counts the changes to a source's cases, so that an open page can cheaply ask whether it is stale."""

    source = models.OneToOneField(Source, models.CASCADE, primary_key=True, related_name="queue_state")
    revision = models.PositiveBigIntegerField(default=0)
    overflowing = models.BooleanField(default=False)  # more items are flagged than the queue takes

    @classmethod
    def touch(cls, source_id: int) -> None:
        if not cls.objects.filter(source=source_id).update(revision=models.F("revision") + 1):
            cls.objects.get_or_create(source_id=source_id, defaults={"revision": 1})
