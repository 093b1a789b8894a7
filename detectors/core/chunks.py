"""A log held in memory, in the shape that the store gives its chunks."""

from itertools import pairwise

import polars as pl

from detectors.core.schema import Events
from detectors.core.words import Kind

CHUNK_EVENTS = 800_000


def as_chunks(events: pl.DataFrame | Events, kind: Kind) -> Events:
    """Without context and raw text. Activity is put in time order and cut at midnights; other kinds are not."""
    if not isinstance(events, pl.DataFrame):
        return events
    events = events.drop("raw", strict=False)
    if events["weight"].min() == 0:
        events = events.filter(pl.col("weight") > 0)
    if kind != Kind.ACTIVITY:
        return [events]
    events = in_order(events, "time")
    time, cuts = events["time"], [0]
    while events.height - cuts[-1] > CHUNK_EVENTS:
        # As many whole days as fit, and at least one.
        days = time.gather([cuts[-1], cuts[-1] + CHUNK_EVENTS]).dt.truncate("1d")
        cuts.append(max(*time.search_sorted(days.dt.offset_by(pl.Series(["1d", "0d"])), side="left"), cuts[-1] + 1))
    return [events[start:stop] for start, stop in pairwise([*cuts, events.height]) if start < stop]


def in_order(frame: pl.DataFrame, column: str) -> pl.DataFrame:
    """A stable sort that makes no copy of a frame that is in order already."""
    return frame if frame[column].is_sorted() else frame.sort(column, maintain_order=True)
