"""Bring jobs back after a lost worker or message, and at people's request."""

from datetime import timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from geoanomaly_web.jobs.full_disk import keep_ballast
from geoanomaly_web.jobs.kinds import QUICK, WORK, announce
from geoanomaly_web.jobs.models import Job
from geoanomaly_web.jobs.running import fail, wake_lane

MOST_ATTEMPTS = 3
DONE_JOBS_KEPT = {QUICK: timedelta(hours=1), WORK: timedelta(days=30)}
LOST_WORKER = f"Its worker died in each of {MOST_ATTEMPTS} attempts, which usually means that memory ran out."


def sweep() -> None:
    keep_ballast()
    now = timezone.now()
    quiet = Job.objects.filter(heard__lt=now - settings.JOB_SILENCE)
    requeue_interrupted(quiet)
    for job in quiet.filter(state=Job.State.QUEUED).order_by("pk"):
        _queue_again(job, quiet.filter(pk=job.pk, state=Job.State.QUEUED))
    for queue, kept in DONE_JOBS_KEPT.items():
        Job.objects.filter(state=Job.State.DONE, queue=queue, finished__lt=now - kept).delete()


def requeue_interrupted(jobs: QuerySet[Job]) -> None:
    running = jobs.filter(state=Job.State.RUNNING)
    for job in running.order_by("pk"):
        row = running.filter(pk=job.pk, claim=job.claim)
        if job.attempts < MOST_ATTEMPTS:
            _queue_again(job, row, stage="Starting again after an interruption")
        else:
            fail(job, row, LOST_WORKER)
            wake_lane(job)


def cancel(job: Job) -> None:
    row = Job.objects.filter(pk=job.pk, state__in=Job.UNFINISHED)
    if row.update(state=Job.State.CANCELLED, finished=timezone.now()):
        wake_lane(job)


def retry(job: Job) -> None:
    row = Job.objects.filter(pk=job.pk, state__in=(Job.State.FAILED, Job.State.CANCELLED))
    _queue_again(job, row, attempts=0, error="", stage="", done=0, finished=None)


def _queue_again(job: Job, row: QuerySet[Job], **changes: object) -> None:
    if row.update(state=Job.State.QUEUED, claim=None, heard=timezone.now(), **changes):
        announce(job)
