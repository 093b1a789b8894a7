from django.db import models

from geoanomaly_web.accounts.models import Owned
from geoanomaly_web.sources.models import Source


class Threshold(Owned):
    """One saved threshold. The source holds the one in force; these rows are its history."""

    workspace_path = "source__workspace"

    source = models.ForeignKey(Source, models.CASCADE, related_name="thresholds")
    score = models.FloatField(null=True)  # null: the active model's default
    actor = models.CharField(max_length=150, blank=True)  # a name, so that the entry outlives the account
    reason = models.CharField(max_length=500, blank=True)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]
