"""Queries on a store as it was at one moment."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import accumulate
from pathlib import Path

import polars as pl

from detectors.core.chunks import CHUNK_EVENTS
from detectors.core.reasons import Selector
from detectors.core.words import Kind
from detectors.store.catalogue import Catalogue, parts_of
from detectors.store.parts import DAY, Part, microseconds, moment_at, schema_of

SCORED = pl.col("weight") > 0


class Snapshot:
    def __init__(self, folder: Path, catalogue: Catalogue) -> None:
        self.folder, self.parts = folder, parts_of(catalogue)
        self.schema = schema_of(self.parts)
        self.kind = next((upload.kind for upload in catalogue.values()), Kind.ACTIVITY)
        starts = accumulate((upload.read for upload in catalogue.values()), initial=0)
        uploads = zip(catalogue.values(), starts, strict=False)
        self.first_row = {part.file: start for upload, start in uploads for part in upload.parts}

    def events(self, parts: Sequence[Part], condition: pl.Expr, raw: bool = False) -> pl.LazyFrame:
        """Each event once, as its earliest upload has it."""
        schema = {name: kind for name, kind in self.schema.items() if raw or name != "raw"}
        if not parts:
            return pl.LazyFrame(schema=schema)
        events = pl.concat(self.scan(part).filter(condition).select(*schema) for part in parts)
        return events.unique("id", keep="first", maintain_order=True) if overlap(parts) else events

    def scan(self, part: Part) -> pl.LazyFrame:
        fields = [name for name in self.schema if name.startswith("f:")]
        changes = [pl.lit(None, self.schema[name]).alias(name) for name in fields if name not in part.fields]
        changes += [
            pl.col(name).cast(pl.String) for name in fields if part.fields.get(name) and self.schema[name] == pl.String
        ]
        if start := self.first_row[part.file]:
            changes.append(pl.col("row") + start)
        return part.scan(self.folder).with_columns(changes)

    def selected(self, selectors: Sequence[Selector], raw: bool = False) -> pl.LazyFrame:
        parts = [part for part in self.parts if any(may_hold(part, each.start, each.end) for each in selectors)]
        conditions = [each.expression(self.schema) for each in selectors] or [pl.lit(False)]
        return self.events(parts, bounds_of(selectors) & pl.any_horizontal(conditions), raw)

    def daily(self) -> Counter[int]:
        """Events by day. Only parts that share events need to be read."""
        files = {file for part in self.parts for file in part.shares if file in self.first_row}
        shared = [part for part in self.parts if part.file in files or files.intersection(part.shares)]
        counts = stored_by_day([part for part in self.parts if part not in shared])
        for start, end in spans(shared):
            events = self.events([part for part in shared if may_hold(part, start, end)], SCORED & within(start, end))
            counts.update(dict(events.group_by(pl.col("time").to_physical() // DAY).len().collect().rows()))
        return counts


@dataclass(frozen=True)
class Chunks:
    """The scored events, without their text, in bounded frames. It can be iterated more than once.

    Events without a time count as the earliest.
    """

    snapshot: Snapshot
    since: datetime | None
    until: datetime | None

    def __iter__(self) -> Iterator[pl.DataFrame]:
        parts = [
            part
            for part in self.snapshot.parts
            if (part.timeless and not self.since) or may_hold(part, self.since, self.until)
        ]
        wanted = SCORED & within(self.since, self.until)
        if self.snapshot.kind == Kind.ACTIVITY:
            frames = self.by_days(parts, wanted)
        else:
            wanted |= SCORED & pl.col("time").is_null() & (self.since is None)
            frames = self.by_traces(parts, wanted) if self.snapshot.kind == Kind.TRACES else self.by_rows(parts, wanted)
        return (frame for frame in frames if len(frame))

    def by_days(self, parts: list[Part], wanted: pl.Expr) -> Iterator[pl.DataFrame]:
        for start, end in spans(parts):
            held = [part for part in parts if may_hold(part, start, end)]
            yield self.snapshot.events(held, wanted & within(start, end)).collect().sort("time", maintain_order=True)

    def by_rows(self, parts: list[Part], wanted: pl.Expr) -> Iterator[pl.DataFrame]:
        for position, part in enumerate(parts):
            sharing = [other for other in parts[:position] if other.file in part.shares or part.file in other.shares]
            events = self.snapshot.events([part], wanted)
            for other in sharing:
                events = events.join(other.scan(self.snapshot.folder).select("id"), on="id", how="anti")
            yield events.sort("row").collect()

    def by_traces(self, parts: list[Part], wanted: pl.Expr) -> Iterator[pl.DataFrame]:
        events = self.snapshot.events(parts, wanted)
        traces = events.group_by("entity").agg(pl.len(), pl.min("row")).sort("row").collect()
        for _, group in traces.group_by(pl.col("len").cast(pl.Int64).cum_sum() // CHUNK_EVENTS, maintain_order=True):
            yield (
                self.snapshot.events(parts, wanted & pl.col("entity").is_in(group["entity"].implode()))
                .sort("row")
                .collect()
            )


def overlap(parts: Sequence[Part]) -> bool:
    files = {part.file for part in parts}
    return any(files.intersection(part.shares) for part in parts)


def may_hold(part: Part, start: datetime | None, end: datetime | None) -> bool:
    return not (start or end) or part.touches(*(microseconds(edge) if edge else None for edge in (start, end)))


def within(start: datetime | None, end: datetime | None) -> pl.Expr:
    """The condition on `day` says nothing new, but it is what lets polars skip most of a part."""
    condition = pl.lit(True)
    if start:
        condition &= (pl.col("day") >= microseconds(start) // DAY) & (pl.col("time") >= moment_at(microseconds(start)))
    if end:
        condition &= (pl.col("day") <= (microseconds(end) - 1) // DAY) & (pl.col("time") < moment_at(microseconds(end)))
    return condition


def bounds_of(selectors: Sequence[Selector]) -> pl.Expr:
    starts, ends = [each.start for each in selectors], [each.end for each in selectors]
    start = min(filter(None, starts), default=None) if all(starts) else None
    return within(start, max(filter(None, ends), default=None) if all(ends) else None)


def stored_by_day(parts: Sequence[Part]) -> Counter[int]:
    counts: Counter[int] = Counter()
    for part in parts:
        counts.update(dict(part.days))  # type: ignore[arg-type]
    return counts


def spans(parts: Sequence[Part]) -> Iterator[tuple[datetime, datetime]]:
    """Runs of whole days that hold about a chunk of events each."""
    days = sorted(stored_by_day(parts).items())
    start, size = None, 0
    for position, (day, count) in enumerate(days, 1):
        start, size = day if start is None else start, size + count
        if position == len(days) or size + days[position][1] > CHUNK_EVENTS:
            yield moment_at(start * DAY), moment_at((day + 1) * DAY)
            start, size = None, 0
