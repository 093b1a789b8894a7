from typing import Any

from celery import signals
from django.conf import settings

from geoanomaly_web.celery import app, every
from geoanomaly_web.jobs import presence, recovery, running

run_job = app.task(name="run job")(running.run_job)
sweep = every(settings.JOB_SILENCE.total_seconds() / 3, "sweep jobs")(recovery.sweep)


@signals.worker_ready.connect
def announce_worker(sender: Any, **_: Any) -> None:
    presence.stay_present(" ".join(sorted(sender.app.amqp.queues.consume_from)))


@signals.beat_init.connect
def announce_scheduler(**_: Any) -> None:
    presence.stay_present(presence.SCHEDULER)
