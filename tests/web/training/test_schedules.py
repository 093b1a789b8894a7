from datetime import timedelta

import pytest
from django.utils import timezone
from django_celery_beat.models import CrontabSchedule, PeriodicTask

from geoanomaly_web.celery import app
from geoanomaly_web.sources.models import Source
from geoanomaly_web.training.models import Schedule
from geoanomaly_web.training.scheduler import Scheduler
from geoanomaly_web.training.schedules import NIGHTLY, next_run, set_schedule
from tests.support.sources import feed, fitted_source, tiny_log


@pytest.fixture
def source(workspace):
    return Source.objects.create(workspace=workspace, name="ours", mapping={"timezone": "Asia/Tokyo"})


def test_nightly_retraining_starts_with_the_second_upload_unless_someone_chose(workspace):
    source = fitted_source(workspace, tiny_log())
    assert not Schedule.objects.exists()
    feed(source, tiny_log(["di"]))
    assert Schedule.objects.get().cron == NIGHTLY
    set_schedule(source, "", None, None)
    feed(source, tiny_log(["ed"]))
    assert not PeriodicTask.objects.exists()


def test_a_cron_line_runs_in_the_sources_zone(source, analyst):
    for cron in ("0 9 * * *", "15  6 * * 1-5"):
        analyst.post(f"/sources/{source.pk}/models/", {"preset": "cron", "cron": cron, "span_days": 30})
    schedule = Schedule.objects.get()
    moment = next_run(schedule)
    assert (f"{moment:%H:%M %z}", moment.weekday() < 5, schedule.span_days) == ("06:15 +0900", True, 30)
    assert f"{moment:%Y-%m-%d} 06:15" in analyst.get(f"/sources/{source.pk}/models/").text
    assert PeriodicTask.objects.count() == CrontabSchedule.objects.count() == 1


@pytest.mark.parametrize("cron", ["", "daily", "61 * * * *", "* * * * * *", "0 0 31 2 *", "*/0 * * * *"])
def test_a_cron_line_that_never_runs_is_refused(source, analyst, cron):
    assert "not a cron line" in analyst.post(f"/sources/{source.pk}/models/", {"preset": "cron", "cron": cron}).text
    assert not Schedule.objects.exists()


def test_runs_that_were_missed_are_made_up_once_at_any_hour(source):
    far_hour = (timezone.now().hour + 9 + 12) % 24
    task = set_schedule(source, f"0 {far_hour} * * *", None, None).task
    PeriodicTask.objects.update(last_run_at=timezone.now() - timedelta(days=3))
    entry = Scheduler(app, lazy=True).all_as_schedule()[task.name]
    assert entry.is_due().is_due
    assert not next(entry).is_due().is_due
