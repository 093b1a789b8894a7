"""Write one upload's stream as parts, and find which of its events were known already."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from detectors.readers.identity import with_ids
from detectors.readers.receipt import Receipt
from detectors.readers.stream import EventStream
from detectors.store.parts import DAY, Part, by_day_and_entity, moment_at, new_name

PART_BYTES = 64 << 20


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
        own = self.alike(events, self.parts)
        events = with_ids(events, self.stream.has_ids, pl.concat(own.values()) if own else None)
        file, shares = new_name(), []
        known = pl.repeat(False, len(events), eager=True)
        if self.stream.has_ids or not self.stream.contents.single:
            known = ~events["id"].is_first_distinct()
            shares += [file] * known.any()
        later = self.alike(events, self.later)
        for other, alike in (own | self.alike(events, self.earlier) | later).items():
            if (shared := events["id"].is_in(alike["id"].implode())).any():
                shares.append(other)
                known = known if other in later else known | shared
        self.duplicates.count_duplicates(events["weight"].filter(known))
        new = events["time"].to_physical().filter(~known & (events["weight"] > 0))
        self.first_new = pl.select(pl.min_horizontal(pl.lit(new).min(), pl.lit(self.first_new, pl.Int64))).item()
        self.parts.append(Part.write(self.folder, by_day_and_entity(events.drop("digest")), shares, file))

    def alike(self, events: pl.DataFrame, parts: list[Part]) -> dict[str, pl.DataFrame]:
        """From each part, the events with the same record as one of these. Only the same span can hold any."""
        times, found = events["time"].to_physical(), {}
        first, last = pl.select(first=times.min(), last=times.max()).row(0)
        for part in parts:
            if (part.timeless and times.has_nulls()) or (first is not None and part.touches(first, last + 1)):
                scan = part.scan(self.folder)
                if not times.has_nulls():
                    scan = scan.filter(
                        pl.col("day").is_between(first // DAY, last // DAY), pl.col("time") >= moment_at(first)
                    )
                keys = scan.select("row", "id", "member", digest=pl.col("id") - pl.col("copy")).collect()
                # In a log that is in order, few events are as early as the end of another part.
                near = events["digest"].filter((times <= part.last).fill_null(True)) if part.last else events["digest"]
                if len(keys := keys.filter(pl.col("digest").is_in(near.implode()))):
                    found[part.file] = keys.sort("row")
        return found
