"""A small office in which a few people do one plain thing wrong, and ways to look at its cases."""

from datetime import timedelta

import polars as pl

from geoanomaly_web.triage import verdicts
from geoanomaly_web.triage.cases import sync_cases
from tests.support.jobs import run_jobs
from tests.support.sources import between, office_log

DAYS = 10


def office(days=DAYS):
    return office_log(days).with_columns(host=pl.col("user") + "-pc")


def burst(user, day, hour=16, action="export", times=40, host="shared-pc"):
    """So many of an action in one hour of a day of the office's log."""
    start = office_log(1)["time"].min().replace(hour=hour) + timedelta(day)
    moments = [start + timedelta(seconds=second) for second in range(times)]
    return pl.DataFrame({"time": moments, "user": user, "action": action, "host": host})


def office_with(*bursts, days=DAYS):
    return pl.concat([office(days), *bursts]).sort("time", maintain_order=True)


def three_incidents():
    return office_with(burst("user1", 7, times=90), burst("user2", 8, action="delete", times=60), burst("user3", 9))


def office_day(day):
    return between(office(day + 1), day, day + 1)


def case_of(source, entity, **conditions):
    """Above the line, unless a status is asked for."""
    cases = source.cases if "status" in conditions else source.cases.exclude(status__in=["gone", "below"])
    return cases.get(entity=entity, **conditions)


def open_entities(source):
    return sorted(source.cases.filter(status="open").values_list("entity", flat=True))


def judged(source, entity, verdict, client=None, **options):
    """The entity's open case, after the verdict and the jobs that it queues."""
    case = case_of(source, entity, status="open")
    verdicts.judge([case], verdict, client and client.user, **options)
    run_jobs()
    return source.cases.get(pk=case.pk)


def move_threshold(source, score):
    source.threshold = score
    source.save(update_fields=["threshold"])
    sync_cases(source)
