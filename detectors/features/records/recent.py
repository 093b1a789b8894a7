"""What an entity did in the minute up to each of its connections: floods and scans are ordinary one at a time."""

from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np
import polars as pl

from detectors.core.archive import Tree
from detectors.core.reasons import Selector
from detectors.core.schema import HOST

PORT = "f:port"
WINDOW = timedelta(minutes=1)
TICK = timedelta(microseconds=1)


@dataclass(frozen=True)
class Count:
    description: str
    column: str | None = None  # the event column that it needs
    distinct: bool = False  # count the column's values, rather than the events where it is true


COUNTS = {
    "records in a minute": Count("The entity's records in the minute up to this one"),
    "failures in a minute": Count("How many of them failed", "failed"),
    "hosts in a minute": Count("How many hosts they reached", HOST, distinct=True),
    "ports in a minute": Count("How many ports they reached", PORT, distinct=True),
}


def counts_possible(events: pl.DataFrame) -> list[str]:
    """The counts that these events have the columns for."""
    filled = {None} | {column.name for column in events if column.null_count() < len(column)}
    return [name for name, count in COUNTS.items() if {"time", "entity", count.column} <= filled]


def recent_counts(state: Tree, events: pl.DataFrame, names: list[str]) -> tuple[dict[str, pl.Series], Tree]:
    """Each count for each event, null without a time or an entity; and the last minute, for the next events."""
    if not names or events.is_empty():
        return {name: pl.Series(dtype=pl.Float64) for name in names}, state
    needed = events.select("entity", "time", *filter(None, (COUNTS[name].column for name in names)))
    known = pl.concat([state.get("last minute", needed.clear()), needed])
    ordered = known.with_row_index("place").drop_nulls(["entity", "time"]).sort("entity", "time")
    first, last = windows(ordered)
    counts = {}
    for name in names:
        values = np.full(len(known), np.nan)
        values[ordered["place"].to_numpy()] = running(COUNTS[name], ordered, first)[last]
        counts[name] = pl.Series(values[-len(events) :], nan_to_null=True)
    return counts, {"last minute": known.filter(pl.col("time") > pl.col("time").tail(len(events)).max() - WINDOW)}


def windows(ordered: pl.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The first and the last row of each row's window."""
    # On one clock where long pauses and changes of entity last just a window, one search serves all entities.
    pause = pl.when(pl.col("entity") == pl.col("entity").shift()).then(pl.col("time").diff().clip(None, WINDOW))
    clock = ordered.select(pause.otherwise(WINDOW).dt.total_microseconds().cum_sum()).to_series().to_numpy()
    return np.searchsorted(clock, clock - WINDOW // TICK, "right"), np.searchsorted(clock, clock, "right") - 1


def running(count: Count, ordered: pl.DataFrame, first: np.ndarray) -> np.ndarray:
    """A row counts from its own place until it leaves the window, or until its value comes again."""
    rows = np.arange(len(ordered))
    leaves, counted = np.searchsorted(first, rows, "right"), np.ones(len(rows), bool)
    if count.column and count.distinct:
        again = pl.col("index").shift(-1).over("entity", count.column).fill_null(pl.len())
        leaves = np.minimum(leaves, ordered.with_row_index().select(again).to_series().to_numpy())
        counted = ordered[count.column].is_not_null().to_numpy()
    elif count.column:
        counted = ordered[count.column].fill_null(False).to_numpy()
    return np.cumsum(counted - np.bincount(leaves[counted], minlength=len(rows) + 1)[:-1])


def counted_events(name: str, entity: str, moment: datetime) -> Selector:
    count = COUNTS[name]
    only = {count.column: [True]} if count.column and not count.distinct else {}
    return Selector(moment - WINDOW + TICK, moment + TICK, {"entity": [entity], **only})
