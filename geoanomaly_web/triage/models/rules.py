from typing import Self

from django.db import models
from django.utils import timezone

from geoanomaly_web.accounts.models import Owned, User
from geoanomaly_web.sources.models import Source


class Rules(models.QuerySet["Rule"]):
    def in_force(self) -> Self:
        return self.filter(ended=None, expires__gt=timezone.now())


class Rule(Owned):
    """Keeps items out of the queue until it expires. Every condition that is given must hold."""

    workspace_path = "source__workspace"

    source = models.ForeignKey(Source, models.CASCADE, related_name="rules")
    entity = models.TextField(blank=True)
    action = models.TextField(blank=True)  # or the field or run that an item's reasons are about
    from_hour = models.PositiveSmallIntegerField(null=True, blank=True)  # in the source's zone
    to_hour = models.PositiveSmallIntegerField(null=True, blank=True)  # exclusive; may lie past midnight
    reason = models.CharField(max_length=500)
    expires = models.DateTimeField()
    ended = models.DateTimeField(null=True)  # set once the queue has been told
    user = models.ForeignKey(User, models.SET_NULL, null=True)
    created = models.DateTimeField(auto_now_add=True)

    objects = Rules.as_manager()

    def __str__(self) -> str:
        hours = "" if self.from_hour is None else f"{self.from_hour:02}:00 to {self.to_hour:02}:00"
        return ", ".join(filter(None, [self.entity or "anyone", self.action, hours]))

    @property
    def is_in_force(self) -> bool:
        return not self.ended and self.expires > timezone.now()
