"""A part is one Parquet file of an upload's events, sorted by day and entity so that one entity's are found fast."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Self

import polars as pl

from detectors.core.files import written_aside
from detectors.core.schema import EVENT_SCHEMA, FIELD

DAY = 86_400_000_000  # in microseconds, as all times here are
ROW_GROUP = 16_384
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def microseconds(moment: datetime) -> int:
    return (moment - EPOCH) // timedelta(microseconds=1)


def moment_at(time: int) -> datetime:
    return EPOCH + timedelta(microseconds=time)


@dataclass
class Part:
    file: str
    first: int | None
    last: int | None
    timeless: bool  # some events have no time
    events: int  # without context
    days: list[list[int]]  # pairs of a day and its events
    fields: dict[str, bool]  # whether each is a number
    rows: list[int]  # the first and the last
    shares: list[str] = field(default_factory=list)  # the parts, written earlier, that hold some of its events too

    @classmethod
    def write(cls, folder: Path, events: pl.DataFrame, shares: Sequence[str] = (), file: str = "") -> Self:
        """`events` must be sorted, and have their `day`."""
        file = file or new_name()
        with written_aside(folder / file) as aside:
            # Polars tries a dictionary on all text that is not in a struct, which is wasted on raw lines.
            events.with_columns(pl.struct("raw")).write_parquet(aside, compression="lz4", row_group_size=ROW_GROUP)
        times, scored = events["time"].to_physical(), events["day"].filter(events["weight"] > 0)
        days = [[day, count] for count, day in scored.drop_nulls().rle().struct.unnest().rows()]
        fields = {name: kind == pl.Float64 for name, kind in events.schema.items() if name.startswith(FIELD)}
        first, last, low, high = pl.select(
            a=times.min(), b=times.max(), c=events["row"].min(), d=events["row"].max()
        ).row(0)
        return cls(file, first, last, times.has_nulls(), len(scored), days, fields, [low, high], list(shares))

    def touches(self, start: int | None, end: int | None) -> bool:
        """Whether it may hold events from `start` to just before `end`."""
        if self.first is None or self.last is None:
            return False
        return (start is None or self.last >= start) and (end is None or self.first < end)

    def scan(self, folder: Path) -> pl.LazyFrame:
        stored = pl.scan_parquet(folder / self.file, glob=False, hive_partitioning=False)
        return stored.with_columns(pl.col("raw").struct.field("raw"))


def new_name() -> str:
    return f"{uuid.uuid4().hex}.parquet"


def by_day_and_entity(events: pl.DataFrame) -> pl.DataFrame:
    """One whole number sorts several times as fast as a day and a text."""
    events = events.with_columns(day=(pl.col("time").to_physical() // DAY).cast(pl.Int32))
    names = events["entity"].unique().drop_nulls().sort()
    rank = events["entity"].cast(pl.Enum(names)).to_physical().cast(pl.UInt64).fill_null(len(names))
    group = (events["day"].fill_null(-1) + 1).cast(pl.UInt64) * (len(names) + 1) + rank
    keys = (group * len(events) + pl.int_range(len(events), dtype=pl.UInt64, eager=True)).to_numpy(writable=True)
    keys.sort()
    return events[keys % len(events)]


def schema_of(parts: Sequence[Part]) -> pl.Schema:
    """A field that is text in any part is text in all."""
    numeric: dict[str, bool] = {}
    for part in parts:
        for name, is_number in part.fields.items():
            numeric[name] = numeric.get(name, True) and is_number
    return pl.Schema({**EVENT_SCHEMA, **{name: pl.Float64 if each else pl.String for name, each in numeric.items()}})
