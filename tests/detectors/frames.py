"""Small frames of events, items and labels for the engine's tests."""

from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl

from detectors.core.schema import EVENT_SCHEMA, ITEM_SCHEMA, LABEL_SCHEMA

MONDAY = datetime(2025, 3, 3, tzinfo=UTC)


def hour(count):
    return None if count is None else MONDAY + timedelta(hours=float(count))


def windows(*rows):
    """Items from (entity, hour, score)."""
    return pl.DataFrame(
        [
            {"entity": entity, "start": hour(at), "end": hour(None if at is None else at + 1), "score": score}
            for entity, at, score in rows
        ],
        schema={**ITEM_SCHEMA, "score": pl.Float64},
    )


def labels_of(*rows):
    return pl.DataFrame(rows, schema=LABEL_SCHEMA)


def events_of(**columns):
    given = pl.DataFrame(columns).with_columns(id=pl.int_range(pl.len()), row=pl.int_range(pl.len()))
    defaults = {"weight": 1, "sensitive": False}
    missing = [pl.lit(defaults.get(name)).alias(name) for name in EVENT_SCHEMA if name not in given]
    return given.with_columns(missing).cast(dict(EVENT_SCHEMA))


def office(users=10, days=10, seed=0, burst=0):
    """People who sign in and read by day. With `burst`, user0 deletes that many times in hour 14 of the last day."""
    random = np.random.default_rng(seed)
    rows = [
        (hour(24 * day + at + random.random()), f"user{user}", action)
        for user in range(users)
        for day in range(days)
        for at in range(9, 17)
        for action, rate in (("login", 1), ("read", 4), ("delete", 0.3))
        for _ in range(random.poisson(rate))
    ]
    rows += [(hour(24 * days - 10 + random.random()), "user0", "delete") for _ in range(burst)]
    time, entity, action = zip(*rows, strict=True)
    return events_of(time=time, entity=entity, action=action)
