"""Turn what happens in a workspace into messages for the destinations that want them."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.dispatch import receiver
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils import timezone

from detectors.core.text import printable
from geoanomaly_web.accounts.models import Workspace
from geoanomaly_web.jobs.models import Job
from geoanomaly_web.jobs.running import job_failed
from geoanomaly_web.notifications.message import Message
from geoanomaly_web.notifications.models import Destination
from geoanomaly_web.notifications.outbox import send
from geoanomaly_web.pages.templatetags.figures import one_in
from geoanomaly_web.sources.models import Source
from geoanomaly_web.sources.signals import source_alert
from geoanomaly_web.triage.models import Case
from geoanomaly_web.triage.signals import cases_opened

MOST_CASES_LISTED = 10
DIGEST_EVERY = timedelta(days=1)
REPEATS_HELD_FOR = timedelta(hours=1)


@receiver(cases_opened)
def tell_of_cases(source: Source, cases: list[Case], **_: Any) -> None:
    for destination in source.workspace.destinations.filter(wants_cases=True):
        if past := [case for case in cases if case.priority >= destination.level]:
            title = f"{len(past):,} new case{pluralize(past)} in {source}"
            path = f"/?source={source.pk}" if past[1:] else past[0].get_absolute_url()
            send(destination, _listing("cases", title, source.workspace, path, past))


@receiver(source_alert)
def tell_of_alert(source: Source, title: str, text: str, **_: Any) -> None:
    _tell_of_trouble(source.workspace, title, text, source.get_absolute_url())


@receiver(job_failed)
def tell_of_failure(job: Job, **_: Any) -> None:
    path = job.source.get_absolute_url() if job.source else reverse("jobs:status")
    _tell_of_trouble(job.workspace, f"Failed: {job.title}", job.error, path)


def send_digests() -> None:
    now = timezone.now()
    due = Destination.objects.filter(wants_digest=True, digested__lte=now - DIGEST_EVERY)
    for destination in due.select_related("workspace"):
        waiting = Case.objects.filter(source__workspace=destination.workspace, status=Case.Status.OPEN)
        new = waiting.filter(opened__gt=destination.digested).count()
        title = f"Digest of {destination.workspace}: {waiting.count():,} open, {new:,} of them new"
        top = list(waiting.order_by("-priority")[:MOST_CASES_LISTED])
        with transaction.atomic():
            if due.filter(pk=destination.pk).update(digested=now):
                send(destination, _listing("digest", title, destination.workspace, "/", top))


def _tell_of_trouble(workspace: Workspace, title: str, text: str, path: str) -> None:
    """A feed can fail the same way every minute; once an hour says as much."""
    message = Message("trouble", printable(title)[:300], workspace.link_to(path), [printable(text)])
    for destination in workspace.destinations.filter(wants_trouble=True):
        if not destination.deliveries.filter(title=message.title, created__gt=timezone.now() - REPEATS_HELD_FOR):
            send(destination, message)


def _listing(event: str, title: str, workspace: Workspace, path: str, cases: Sequence[Case]) -> Message:
    lines, listed = [], []
    for case in cases[:MOST_CASES_LISTED]:
        who, headline = printable(case.who), printable(case.headline)
        lines.append(f"{who}{f' ({one_in(case.score)})' if case.calibrated else ''}: {headline}")
        url = workspace.link_to(case.get_absolute_url())
        listed.append({"id": case.pk, "entity": who, "headline": headline, "priority": case.priority, "url": url})
    return Message(event, printable(title), workspace.link_to(path), lines, listed)
