from urllib.parse import urlencode

from django.db import models
from django.urls import reverse
from django.utils import timezone

from detectors.core.words import Verdict
from geoanomaly_web.accounts.models import Owned, User, Workspace
from geoanomaly_web.pages.templatetags.figures import moment
from geoanomaly_web.sources.models import Source

VERDICTS = [(verdict.value, verdict.value) for verdict in Verdict]


class Subject(models.Model):
    """What a case or a label is about: an entity and a span, or a record. Never a model, so it outlives them."""

    entity = models.TextField(blank=True)
    start = models.DateTimeField(null=True)
    end = models.DateTimeField(null=True)
    record = models.CharField(max_length=20, blank=True)  # an event's id, which does not fit a signed integer
    row = models.BigIntegerField(null=True)

    class Meta:
        abstract = True

    @property
    def who(self) -> str:
        return self.entity or (f"record {self.record}" if self.row is None else f"row {self.row:,}")

    @property
    def item_query(self) -> str:
        """The query string that finds its first item."""
        start, row = self.start and self.start.isoformat(), None if self.record else self.row
        keys = {"entity": self.entity, "start": start, "record": self.record, "row": row}
        return urlencode({name: value for name, value in keys.items() if value not in (None, "")})


class LabelSet(Owned):
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="label_sets")
    name = models.CharField(max_length=250)
    sources = models.ManyToManyField(Source, related_name="label_sets", blank=True)  # those that learn from it
    default_for = models.OneToOneField(Source, models.CASCADE, null=True, related_name="default_label_set")
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("triage:label_set", args=[self.pk])


class Label(Owned, Subject):
    """One verdict. A case has at most one, which lists its items, so the ordinary hours between them stay unjudged."""

    workspace_path = "label_set__workspace"

    label_set = models.ForeignKey(LabelSet, models.CASCADE, related_name="labels")
    source = models.ForeignKey(Source, models.CASCADE, related_name="labels")
    case = models.OneToOneField("triage.Case", models.CASCADE, null=True, related_name="label")
    verdict = models.CharField(max_length=10, choices=VERDICTS)
    note = models.TextField(blank=True)
    user = models.ForeignKey(User, models.SET_NULL, null=True)
    created = models.DateTimeField(default=timezone.now)
    members = models.TextField(blank=True)  # blank: it speaks of its whole span

    def __str__(self) -> str:
        when = f" at {moment(self.start)}" if self.start else ""
        return f"{self.who}{when}" + (f" (case {self.case_id})" if self.case_id else "")

    def get_absolute_url(self) -> str:
        if self.case_id:
            return reverse("triage:case", args=[self.case_id])
        return f"{reverse('triage:item', args=[self.source_id])}?{self.item_query}"
