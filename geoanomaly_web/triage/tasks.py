"""The engine is imported inside each job, so that a page can queue one without loading it."""

from django.db import transaction
from django.utils import timezone

from geoanomaly_web.accounts.models import User
from geoanomaly_web.celery import every
from geoanomaly_web.jobs.kinds import QUICK, job
from geoanomaly_web.jobs.running import Run
from geoanomaly_web.sources.models import Source
from geoanomaly_web.triage.models import Rule


@job("refresh queue", queue=QUICK, lane="queue")
def refresh_queue(run: Run) -> None:
    from geoanomaly_web.triage.cases import sync_cases

    sync_cases(run.source, run.job)


@job("keep evidence")
def keep_evidence(run: Run) -> None:
    """In the source's lane, so that it runs before any withdrawal or expiry that is asked for later."""
    from geoanomaly_web.triage.evidence import keep_lines

    keep_lines(run.source, run.progress)


def rerank(source: Source, user: User | None) -> None:
    refresh_queue.enqueue(source, "Re-ranking the queue", user)


@every(60, "end expired rules")
def end_expired_rules() -> None:
    for rule in Rule.objects.filter(ended=None, expires__lte=timezone.now()).select_related("source"):
        with transaction.atomic():
            Rule.objects.filter(pk=rule.pk).update(ended=rule.expires)
            rerank(rule.source, None)


UNREMARKABLE = (refresh_queue.name, keep_evidence.name)  # every verdict queues these, so no page shows their progress
