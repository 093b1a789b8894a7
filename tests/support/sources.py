"""Sources for tests, made the way that users make them."""

from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
from django.core.files import File
from django.core.files.base import ContentFile

from detectors.core.recipe import Recipe
from detectors.demo import generate
from geoanomaly_web.sources.signals import source_alert
from geoanomaly_web.sources.uploads import add_upload
from geoanomaly_web.training.adoption import adopt
from geoanomaly_web.training.results import scan_items
from geoanomaly_web.training.tasks import fit_candidate
from tests.support.jobs import run_jobs


@cache
def small_organisation():
    return generate(users=20, days=14, seed=1)


def csv_file(events, name="activity.csv"):
    return ContentFile(events.write_csv().encode(), name)


def feed(source, events, name="more.csv", may_fail=False):
    """Upload a frame of events to the source, and run the jobs."""
    upload = add_upload(source.workspace, csv_file(events, name), None, source)
    run_jobs(may_fail)
    source.refresh_from_db()
    upload.refresh_from_db()
    return upload


def fitted_source(workspace, log=None, recipe=None):
    """A source with an active model and its cases. `log` is a path or a frame; `recipe` a Recipe or its JSON."""
    if isinstance(log, str | Path):
        with Path(log).open("rb") as file:
            source = add_upload(workspace, File(file), None).source
    else:
        source = add_upload(workspace, csv_file(small_organisation().events if log is None else log), None).source
    run_jobs()
    source.refresh_from_db()
    if recipe:
        adopt(fitted_candidate(source, recipe), None)
        run_jobs()
    return source


def fitted_candidate(source, recipe):
    job = fit_candidate.enqueue(source, "Trial", recipe=recipe.to_json() if isinstance(recipe, Recipe) else recipe)
    run_jobs()
    job.refresh_from_db()
    return source.trained_models.get(pk=job.result["model"])


def between(events, first_day, last_day):
    """The events from the start of one day of the log to the start of another; days count from 0, and may be split."""
    start = events["time"].min().replace(hour=0, minute=0, second=0, microsecond=0)
    return events.filter(pl.col("time").is_between(start + timedelta(first_day), start + timedelta(last_day), "left"))


def tiny_log(users=("ann", "bob", "cy"), days=3, start=datetime(2026, 3, 2, tzinfo=UTC)):
    """Each user reads once in each of eight hours a day."""
    hours = [start + timedelta(day, hours=hour) for day in range(days) for hour in range(9, 17)]
    return pl.DataFrame([{"time": hour, "user": user, "action": "read"} for hour in hours for user in users])


def text_file(text, name):
    return ContentFile(text.encode() if isinstance(text, str) else text, name)


def drop(client, *files, source=None, may_fail=False, **fields):
    """Upload as the page does, run the jobs, and give the page of receipts."""
    answer = client.post("/sources/upload/", {"files": files, "source": source.pk if source else "", **fields})
    assert answer.status_code == 302, answer.text
    run_jobs(may_fail)
    return client.get(answer.url)


def items_of(source):
    return scan_items(source.active_model).collect()


@contextmanager
def alerts_sent():
    """A list that gathers each alert's title and text."""
    alerts = []

    def listen(title, text, **_):
        alerts.append((title, text))

    source_alert.connect(listen)
    try:
        yield alerts
    finally:
        source_alert.disconnect(listen)


def office_log(days):
    """Twenty users who read a few times in each working hour."""
    hours = tiny_log([f"user{number}" for number in range(20)], days)
    return hours[np.repeat(np.arange(hours.height), np.random.default_rng(0).integers(1, 5, hours.height))]


def exports(log, day, users=None):
    """Thirty exports: by these users in one hour of that day of the log, or else by everyone in every hour."""
    hours = between(log, day, day + 1).unique(maintain_order=True).with_columns(action=pl.lit("export"))
    return pl.concat([hours.filter(pl.col("user").is_in(users)).unique("user", keep="last") if users else hours] * 30)
