import secrets
import uuid
from urllib.parse import urlsplit

from django.db import models
from django.utils import timezone

from geoanomaly_web.accounts.models import Owned, Workspace


def new_secret() -> str:
    return secrets.token_hex(32)


class Destination(Owned):
    """A mail address or a webhook, and what it wants to hear."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="destinations")
    target = models.CharField(max_length=2000)
    secret = models.CharField(max_length=64, default=new_secret)
    wants_cases = models.BooleanField(default=True)
    level = models.FloatField(default=0)  # the least priority of a case worth a message
    wants_digest = models.BooleanField(default=False)
    wants_trouble = models.BooleanField(default=True)
    digested = models.DateTimeField(default=timezone.now)  # where the next digest begins

    def __str__(self) -> str:
        # A webhook's path is often its password.
        return f"webhook at {urlsplit(self.target).hostname}" if self.is_webhook else self.target

    @property
    def is_webhook(self) -> bool:
        return self.target.lower().startswith(("http://", "https://"))


class Delivery(Owned):
    """One message to one destination: the outbox, and afterwards the log."""

    class State(models.TextChoices):
        WAITING = "waiting"
        SENT = "sent"
        FAILED = "failed"

    workspace_path = "destination__workspace"

    destination = models.ForeignKey(Destination, models.CASCADE, related_name="deliveries")
    key = models.UUIDField(default=uuid.uuid4)  # the same in every attempt, so that receivers can drop repeats
    title = models.CharField(max_length=300)
    message = models.JSONField(null=True)  # dropped once it is sent or given up, as it holds text from logs
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    attempts = models.PositiveSmallIntegerField(default=0)
    error = models.TextField(blank=True)
    created = models.DateTimeField(default=timezone.now)
    due = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["state", "due"], name="deliveries_due")]
