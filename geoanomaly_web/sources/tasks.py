"""The engine is imported inside each job, so that a page can queue one without loading it."""

from datetime import timedelta
from importlib import import_module
from typing import Any

from celery import signals
from django.utils import timezone

from geoanomaly_web.celery import every
from geoanomaly_web.jobs.kinds import QUICK, job
from geoanomaly_web.jobs.models import Job
from geoanomaly_web.jobs.running import Run
from geoanomaly_web.sources import alerts, demo, watching
from geoanomaly_web.sources.models import Source
from geoanomaly_web.sources.staging import clear_leftovers

HOUR = timedelta(hours=1)


def update(run: Run) -> None:
    from geoanomaly_web.sources.reading import update_source

    update_source(run)


read_uploads = job("read uploads")(update)
withdraw_upload = job("withdraw upload")(update)
take_files = job("take watched files", QUICK, lane="folder")(watching.take_files)
notice_silence = every(300, "notice silent feeds")(alerts.notice_silence)


@job("generate demo")
def generate_demo(run: Run) -> None:
    demo.write_demo(run)
    update(run)


@job("read again")
def read_again(run: Run, mapping: dict[str, Any]) -> None:
    from geoanomaly_web.sources.remapping import apply_mapping

    apply_mapping(run, mapping)
    update(run)


@job("expire events")
def expire_events(run: Run) -> None:
    from geoanomaly_web.sources.forgetting import expire

    expire(run)


@job("erase entity")
def erase_entity(run: Run, entity: str) -> None:
    from geoanomaly_web.sources.forgetting import erase

    erase(run, entity)


@every(10, "watch folders")
def watch_folders() -> None:
    for source in Source.objects.exclude(watch_pattern=""):
        # A failure is notified, so it is not repeated more than hourly unless someone retries.
        looks = source.jobs.filter(kind=take_files.name)
        held = looks.filter(state=Job.State.FAILED, finished__gt=timezone.now() - HOUR)
        if not (held | looks.filter(state__in=Job.UNFINISHED)).exists() and watching.due_files(source):
            take_files.enqueue(source, "Taking files from the watched folder")


@every(HOUR.total_seconds(), "remove old data")
def remove_old_data() -> None:
    from geoanomaly_web.sources.removal import expire_if_due

    for source in Source.objects.exclude(retention_days=None):
        expire_if_due(source)
    clear_leftovers()


@signals.worker_process_init.connect
def warm_up(**_: Any) -> None:
    """Load the engine now, so that the first upload does not wait for it."""
    for module in ("geoanomaly_web.sources.reading", "detectors.store", "detectors.algorithms.auto_activity"):
        import_module(module)
