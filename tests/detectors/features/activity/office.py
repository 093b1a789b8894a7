"""A small, steady office to stage incidents in."""

from datetime import UTC, datetime, timedelta
from functools import cache

import numpy as np
import polars as pl

from detectors import pipeline
from detectors.core.labels import NO_LABELS
from detectors.core.recipe import Recipe
from detectors.core.schema import EVENT_SCHEMA, LABEL_SCHEMA

MONDAY = datetime(2026, 3, 2, tzinfo=UTC)
BERLIN = {"country": "DE", "latitude": 52.5, "longitude": 13.4}
SYDNEY = {"country": "AU", "latitude": -33.9, "longitude": 151.2}
TEXTS, NUMBERS = ("address", "account", "host", "country", "resource"), ("bytes", "latitude", "longitude")
SCHEMA = {
    **{name: EVENT_SCHEMA[name] for name in ("time", "entity", "action", "failed", "weight", "sensitive")},
    **{f"f:{name}": pl.String for name in TEXTS},
    **{f"f:{name}": pl.Float64 for name in NUMBERS},
}
WORK = (["read", "edit", "download"], ["build", "deploy", "download"])


def at(day, hour=0.0):
    return MONDAY + timedelta(days=day, hours=hour)


def _row(user, action, time, failed=False, sensitive=False, weight=1, **fields):
    own = {"address": f"10.0.0.{sum(user.encode()) % 250}", "host": f"pc-{user}", "bytes": 1000.0, **BERLIN}
    if action == "login":
        own["account"] = user
    row = {"time": time, "entity": user, "action": action, "failed": failed, "weight": weight, "sensitive": sensitive}
    return row | {f"f:{name}": value for name, value in (own | fields).items()}


def does(user, action, day, hour=10.0, times=1, **fields):
    """So many of an action, five seconds apart, from the user's own desk unless `fields` say otherwise."""
    moments = [at(day, hour) + timedelta(seconds=5 * step) for step in range(times)]
    return pl.DataFrame([_row(user, action, moment, **fields) for moment in moments], SCHEMA)


@cache
def office(users=12, days=28, seed=0):
    """Even users do one sort of work and odd users another, on weekdays from 09:00 to 17:00."""
    rng, rows = np.random.default_rng(seed), []
    for day in (day for day in range(days) if day % 7 < 5):
        for number in range(users):
            user = f"u{number}"
            rows += [_row(user, "login", at(day, 9), failed=True)] * (rng.random() < 0.1)
            rows.append(_row(user, "login", at(day, 9.01)))
            for hour in rng.uniform(9.1, 17, rng.poisson(30)):
                action = str(rng.choice(WORK[number % 2], p=[0.6, 0.3, 0.1]))
                rows.append(_row(user, action, at(day, hour), bytes=round(rng.lognormal(7, 0.5))))
    return pl.DataFrame(rows, SCHEMA).sort("time", maintain_order=True)


def label(user, day, hour, verdict):
    return pl.DataFrame([{"entity": user, "start": at(day, hour), "verdict": verdict}], LABEL_SCHEMA)


class Scan:
    """A fit on some events; by default the office's as well."""

    def __init__(self, *frames, base=None, labels=NO_LABELS, **recipe):
        self.events = pl.concat([office() if base is None else base, *frames]).sort("time", maintain_order=True)
        scored = pipeline.fit(self.events, Recipe(**recipe), labels)
        self.model, self.items = scored.model, scored.items
        self.flagged = self.items.filter(pl.col("score") >= self.model.default_threshold)

    def item(self, user, day, hour=10):
        item = self.items.filter(entity=user, start=at(day, hour))
        assert item.height == 1
        return item

    def raw(self, *key):
        return self.item(*key)["raw"].item()

    def is_flagged(self, *key):
        return self.item(*key)["score"].item() >= self.model.default_threshold

    def reasons(self, *key):
        return {reason.signal: reason for reason in reversed(pipeline.explain(self.model, self.item(*key))[0])}

    def lines(self, reason):
        return self.events.filter(reason.selector.expression(self.events.schema))

    def alarms(self):
        """The entities of the items that would stand out in any log."""
        return set(self.items.filter(pl.col("raw") > 4)["entity"])
