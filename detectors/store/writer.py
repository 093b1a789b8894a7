"""Write one upload's stream as parts, and find which of its events were known already."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from detectors.readers.identity import NO_COPIES, with_ids
from detectors.readers.receipt import Receipt
from detectors.readers.stream import EventStream
from detectors.store.parts import DAY, Part, by_day_and_entity, moment_at, new_name

PART_BYTES = 48 << 20


@dataclass
class Writer:
    """Every event is written, known or not, so that withdrawing one upload takes nothing from another."""

    folder: Path
    earlier: list[Part]  # of the uploads before this one, whose events make duplicates of ours
    later: list[Part]
    stream: EventStream
    parts: list[Part] = field(default_factory=list)
    first_new: int | None = None
    duplicates: Receipt = field(default_factory=Receipt)  # its own tally, since the stream runs in another thread

    def write(self) -> Receipt:
        with ThreadPoolExecutor(1) as pool:
            writing: Future[None] | None = None
            for events in self.gathered():
                if writing:
                    writing.result()
                writing = pool.submit(self.write_part, events)
            if writing:
                writing.result()
        receipt = self.stream.receipt
        receipt.duplicates += self.duplicates.duplicates
        receipt.accepted += self.duplicates.accepted
        receipt.skipped += self.duplicates.skipped
        return receipt

    def gathered(self) -> Iterator[pl.DataFrame]:
        held, size = list[pl.DataFrame](), 0.0
        for events in self.stream:
            held.append(events)
            size += events.estimated_size() + 16 * len(events) * events.dtypes.count(pl.String())
            if size >= PART_BYTES:
                yield pl.concat(held, how="diagonal")
                held, size = [], 0
        if size:
            yield pl.concat(held, how="diagonal")

    def write_part(self, events: pl.DataFrame) -> None:
        events = with_ids(events, self.stream.has_ids, self.copies_so_far(events))
        file, shares = new_name(), []
        known, before = pl.repeat(False, len(events), eager=True), self.earlier
        if self.stream.has_ids or not self.stream.contents.single:
            known, before = ~events["id"].is_first_distinct(), self.parts + self.earlier
            shares += [file] * known.any()
        for part, alike in self.alike(events, before + self.later):
            ids = alike.select("id").collect().to_series()
            if len(ids) and (shared := events["id"].is_in(ids.implode())).any():
                shares.append(part.file)
                known = known if part in self.later else known | shared
        self.duplicates.count_duplicates(events["weight"].filter(known))
        new = events["time"].to_physical().filter(~known & (events["weight"] > 0))
        self.first_new = pl.select(pl.min_horizontal(pl.lit(new).min(), pl.lit(self.first_new, pl.Int64))).item()
        self.parts.append(Part.write(self.folder, by_day_and_entity(events.drop("digest")), shares, file))

    def copies_so_far(self, events: pl.DataFrame) -> pl.DataFrame:
        """How often the file that these events go on with has had each of their records."""
        counts = NO_COPIES
        for _, alike in self.alike(events, [] if self.stream.has_ids else self.parts):
            found = alike.filter(member=events["member"][0]).select("digest", copies=pl.col("copy") + 1)
            counts = pl.concat([counts, found.collect()]).group_by("digest").max()
        return counts

    def alike(self, events: pl.DataFrame, parts: list[Part]) -> Iterator[tuple[Part, pl.LazyFrame]]:
        """From each part, the events with the same record as one of these. Only the same span can hold any."""
        times = events["time"].to_physical()
        first, last = pl.select(first=times.min(), last=times.max()).row(0)
        for part in parts:
            if (part.timeless and times.has_nulls()) or (first is not None and part.touches(first, last + 1)):
                scan = part.scan(self.folder)
                if not times.has_nulls():
                    scan = scan.filter(
                        pl.col("day").is_between(first // DAY, last // DAY), pl.col("time") >= moment_at(first)
                    )
                # In a log that is in order, few events are as early as the end of another part.
                near = events["digest"].filter((times <= part.last).fill_null(True)) if part.last else events["digest"]
                keys = scan.with_columns(digest=pl.col("id") - pl.col("copy"))
                yield part, keys.filter(pl.col("digest").is_in(near.implode()))
