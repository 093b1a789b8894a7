"""Declare kinds of job, and queue them."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from django.db import transaction

from geoanomaly_web.accounts.models import User
from geoanomaly_web.celery import app
from geoanomaly_web.jobs.models import Job

if TYPE_CHECKING:
    from geoanomaly_web.sources.models import Source

WORK, QUICK = "work", "quick"  # two queues, so that short jobs never wait behind a fit
KINDS: dict[str, "JobKind"] = {}
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class JobKind:
    name: str
    work: Callable[..., Any]
    queue: str
    lane: str

    def enqueue(self, source: "Source", title: str, user: User | None = None, **arguments: Any) -> Job:
        """Queue the work to start once this transaction commits, unless the same work is waiting already."""
        with transaction.atomic():
            # The lock keeps a twin from starting, and so missing our changes, before we commit.
            twins = source.jobs.select_for_update().filter(kind=self.name, state=Job.State.QUEUED)
            if twin := next((job for job in twins if job.arguments == arguments), None):
                return twin
            job = source.jobs.create(
                workspace_id=source.workspace_id,
                user=user,
                kind=self.name,
                title=title[:300],
                arguments=arguments,
                queue=self.queue,
                lane=self.lane and f"{self.lane} {source.pk}",
            )
            announce(job)
        return job


def job(name: str, queue: str = WORK, lane: str = "source") -> Callable[[Callable[..., Any]], JobKind]:
    """Declare `work(run, **arguments)` in an app's `tasks` module. It must be safe to run twice.

    A source's jobs with the same lane run one at a time, oldest first; with no lane, side by side.
    """

    def register(work: Callable[..., Any]) -> JobKind:
        KINDS[name] = JobKind(name, work, queue, lane)
        return KINDS[name]

    return register


def announce(job: Job) -> None:
    hint("run job", job.pk, job.queue)


def hint(task: str, row_id: int, queue: str) -> None:
    """Once this transaction commits, tell a worker to look at a row. A sweep makes up for hints that are lost."""

    def send() -> None:
        try:
            app.send_task(task, [row_id], queue=queue, retry=False)
        except Exception as error:
            log.warning("The broker did not take %r %s (%s); it will be sent again.", task, row_id, error)

    transaction.on_commit(send)
