"""Each source's retraining schedule, kept as a periodic task of django-celery-beat."""

import json
from datetime import datetime

from celery.schedules import crontab
from django.db import transaction
from django.utils import timezone
from django_celery_beat.models import CrontabSchedule, PeriodicTask

from detectors.core.errors import InputError
from geoanomaly_web.accounts import audit
from geoanomaly_web.accounts.models import User
from geoanomaly_web.sources.models import Source
from geoanomaly_web.training.models import Schedule

NIGHTLY = "30 3 * * *"  # clocks change before this hour
PRESETS = {"": "Never", "0 * * * *": "Hourly", NIGHTLY: "Nightly", "30 3 * * 1": "Weekly, on Monday"}
CRON_FIELDS = ("minute", "hour", "day_of_month", "month_of_year", "day_of_week")


@transaction.atomic
def set_schedule(source: Source, cron: str, span_days: int | None, user: User | None) -> Schedule:
    """A blank cron line is never; no span is all that the source holds."""
    cron = cron and checked_cron(cron)
    schedule, _ = Schedule.objects.update_or_create(source=source, defaults={"cron": cron, "span_days": span_days})
    register(schedule)
    span = f"the last {span_days} days" if span_days else "all events"
    text = f"Set {source} to be retrained {PRESETS.get(cron, f'at {cron}').lower()}, on {span}"
    audit.record(source.workspace, user, audit.Topic.MODEL, text)
    return schedule


def start_nightly(source: Source) -> None:
    """The default for a source that keeps getting logs, unless someone has chosen already."""
    if not Schedule.objects.filter(source=source).exists():
        set_schedule(source, NIGHTLY, None, None)


def checked_cron(cron: str) -> str:
    cron = " ".join(cron.split())
    try:
        # Asking for the next run also finds dates that never come, such as 31 February.
        crontab.from_string(cron).remaining_estimate(timezone.now())
    except Exception:  # Celery's parser has no one type for its complaints
        raise InputError(
            f"{cron!r} is not a cron line that ever runs. It takes five fields: "
            "minute, hour, day of the month, month and day of the week, such as 30 3 * * 1-5."
        ) from None
    return cron


def register(schedule: Schedule) -> None:
    """Tell the scheduler, in the source's zone as it now is. Each task has a crontab row of its own."""
    unregister(schedule.source)
    schedule.task = None
    if schedule.cron:
        times = dict(zip(CRON_FIELDS, schedule.cron.split(), strict=True))
        schedule.task = PeriodicTask.objects.create(
            name=f"retrain source {schedule.source_id}",
            task="retrain on schedule",
            args=json.dumps([schedule.source_id]),
            crontab=CrontabSchedule.objects.create(timezone=schedule.source.timezone, **times),
            last_run_at=timezone.now(),
        )
    schedule.save(update_fields=["task"])


def unregister(source: Source) -> None:
    CrontabSchedule.objects.filter(periodictask__retraining__source=source).delete()


def next_run(schedule: Schedule) -> datetime | None:
    if not schedule.task:
        return None
    times = schedule.task.crontab.schedule
    now, wait, _ = times.remaining_delta(times.now())
    return now + wait
