"""Claim a job, run it with a heartbeat, and record how it ended."""

import logging
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.db import IntegrityError, OperationalError, transaction
from django.db.models import F, QuerySet
from django.dispatch import Signal
from django.utils import timezone

from detectors.core.errors import InputError
from geoanomaly_web.jobs import full_disk
from geoanomaly_web.jobs.files_lock import files_in_use
from geoanomaly_web.jobs.kinds import KINDS, WORK, announce
from geoanomaly_web.jobs.models import Job
from geoanomaly_web.jobs.pulse import Pulse

if TYPE_CHECKING:
    from geoanomaly_web.sources.models import Source

PROGRESS_SECONDS = 0.25
job_failed = Signal()  # job
log = logging.getLogger(__name__)


class Superseded(BaseException):
    """The job was cancelled, or handed to another worker. Not an `Exception`, so no handler swallows it."""


class Run:
    """One attempt at a job, as its work sees it."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self._reported = 0.0

    @property
    def source(self) -> "Source":
        assert self.job.source
        return self.job.source

    def progress(self, stage: str, done: float) -> None:
        """The engine's progress callback. It is also where a cancelled job stops."""
        if stage != self.job.stage or time.monotonic() - self._reported > PROGRESS_SECONDS:
            self.job.stage, self._reported = stage, time.monotonic()
            self._hold(stage=stage[:200], done=done)

    @contextmanager
    def committing(self) -> Iterator[None]:
        """A transaction that happens only while the job is still ours. Publish results inside it."""
        with transaction.atomic():
            self._hold()
            yield

    def touch(self, **changes: Any) -> bool:
        return bool(self.row().update(heard=timezone.now(), **changes))

    def row(self) -> QuerySet[Job]:
        return Job.objects.filter(pk=self.job.pk, claim=self.job.claim, state=Job.State.RUNNING)

    def _hold(self, **changes: Any) -> None:
        if not self.touch(**changes):
            raise Superseded


def run_job(job_id: int) -> None:
    try:
        job = claim(job_id)
    except OperationalError as error:
        full_disk.make_room_after(error)  # for the next time that the sweep announces it
        raise
    if not job:
        return
    run = Run(job)
    try:
        with Pulse(run.touch, settings.JOB_SILENCE / 10), files_in_use() if job.queue == WORK else nullcontext():
            result = KINDS[job.kind].work(run, **job.arguments)
        run.touch(state=Job.State.DONE, done=1, stage="", result=result, finished=timezone.now())
    except Superseded:
        pass
    except Exception as error:
        if not isinstance(error, InputError):
            log.exception("Job %s (%s) failed", job.pk, job.kind)
        fail(job, run.row(), cause_of(error))
    finally:
        wake_lane(job)


def claim(job_id: int) -> Job | None:
    """Take the job if it is waiting and its lane is free. Of any number of callers, one gets it."""
    job = Job.objects.filter(pk=job_id, state=Job.State.QUEUED).first()
    if not job or (job.lane and _waiting_in_lane(job).filter(pk__lt=job.pk).exists()):
        return None
    now, token = timezone.now(), uuid.uuid4()
    try:
        with transaction.atomic():
            Job.objects.filter(pk=job_id, state=Job.State.QUEUED).update(
                state=Job.State.RUNNING, claim=token, attempts=F("attempts") + 1, started=now, heard=now, done=0
            )
    except IntegrityError:
        return None
    return Job.objects.filter(pk=job_id, claim=token).first()


def fail(job: Job, row: QuerySet[Job], cause: str) -> None:
    if row.update(state=Job.State.FAILED, error=cause, finished=timezone.now()):
        job.refresh_from_db()
        job_failed.send_robust(Job, job=job)


def wake_lane(job: Job) -> None:
    if job.lane and (waiting := _waiting_in_lane(job).first()):
        announce(waiting)


def cause_of(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    if full_disk.make_room_after(error):
        return full_disk.CAUSE
    if isinstance(error, MemoryError):
        return "The worker ran out of memory."
    return f"Unexpected {type(error).__name__}: {str(error)[:300]}. The worker's log has the details."


def _waiting_in_lane(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(lane=job.lane, state=Job.State.QUEUED).order_by("pk")
