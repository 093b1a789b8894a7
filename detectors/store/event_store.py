from datetime import datetime
from pathlib import Path

import polars as pl

from detectors.core.progress import Progress, silent
from detectors.core.reasons import Selector
from detectors.core.schema import ACCOUNT, ADDRESS, Events
from detectors.readers.mapping import AUTOMATIC, Mapping
from detectors.readers.receipt import Receipt
from detectors.readers.stream import EventStream, consume
from detectors.store.catalogue import Upload, changing, load, parts_of
from detectors.store.parts import Part, microseconds, moment_at
from detectors.store.snapshot import Chunks, Snapshot
from detectors.store.writer import Writer


def naming(entity: str) -> pl.Expr:
    """Whether an event's raw text holds this name as a whole word."""
    return pl.col("raw").str.contains(rf"(?i)(^|[^\w.-]){pl.escape_regex(entity)}($|[^\w-])")


class EventStore:
    """One source's events. An event that several uploads hold counts once, and stays while any of them does."""

    def __init__(self, folder: Path) -> None:
        self.folder = Path(folder)

    def add(
        self,
        upload: str,
        path: Path,
        mapping: Mapping = AUTOMATIC,
        progress: Progress = silent,
        name: str | None = None,
    ) -> Receipt:
        """Read a file in bounded memory, all or nothing. An upload that is added again keeps its place."""
        with changing(self.folder) as catalogue:
            names = list(catalogue)
            place = names.index(upload) if upload in catalogue else len(names)
            earlier, later = (
                parts_of({key: catalogue[key] for key in keys}) for keys in (names[:place], names[place + 1 :])
            )

            def write(stream: EventStream) -> Receipt:
                writer = Writer(self.folder, earlier, later, stream)
                receipt = writer.write()
                catalogue[upload] = Upload(receipt.kind, receipt.read, writer.parts, writer.first_new)
                return receipt

            first, last = span_of(earlier)
            known = (first, last) if first and last else None
            return consume(write, [Path(path)], mapping, progress, name=name, known=known)

    def withdraw(self, upload: str) -> None:
        with changing(self.folder) as catalogue:
            catalogue.pop(upload, None)

    def uploads(self) -> list[str]:
        return list(load(self.folder))

    def span(self, upload: str | None = None) -> tuple[datetime | None, datetime | None]:
        return span_of(parts_of({key: each for key, each in load(self.folder).items() if upload in (None, key)}))

    def first_new(self, upload: str) -> datetime | None:
        """The time from which an upload changed the log, when it was added; None if it brought no dated event."""
        time = load(self.folder)[upload].first_new
        return None if time is None else moment_at(time)

    def chunks(self, since: datetime | None = None, until: datetime | None = None) -> Events:
        """Activity comes in time order; records and traces in the order of their rows, and no trace is cut."""
        return Chunks(self.snapshot(), since, until)

    def select(self, *selectors: Selector, limit: int = 200, offset: int = 0) -> pl.DataFrame:
        """The events that any selector picks, with their text, in time order."""
        return self.snapshot().selected(selectors, raw=True).sort("time", "row").slice(offset, limit).collect()

    def count(self, *selectors: Selector) -> int:
        return self.snapshot().selected(selectors).select(pl.len()).collect().item()

    def summary(self, selector: Selector, by: list[str]) -> pl.DataFrame:
        """How often, and from when to when, each combination of values occurs; the commonest first."""
        snapshot = self.snapshot()
        keys = [pl.col(name) if name in snapshot.schema else pl.lit(None, pl.String).alias(name) for name in by]
        groups = snapshot.selected([selector]).filter(pl.col("weight") > 0).with_columns(keys).group_by(by)
        totals = groups.agg(events=pl.col("weight").cast(pl.Int64).sum(), first=pl.min("time"), last=pl.max("time"))
        return totals.sort("events", *by, descending=[True] + [False] * len(by)).collect()

    def daily(self) -> pl.DataFrame:
        days = sorted(self.snapshot().daily().items())
        return pl.DataFrame(days, schema={"day": pl.Int32, "events": pl.Int64}, orient="row").cast({"day": pl.Date})

    def erase(self, entity: str) -> int:
        """Remove an entity's events, attempts on or from it, and the context that names it."""
        involved = pl.any_horizontal(pl.selectors.by_name("entity", ACCOUNT, ADDRESS, require_all=False) == entity)
        return self.remove(involved | ((pl.col("weight") == 0) & naming(entity)))

    def drop_before(self, moment: datetime) -> int:
        return self.remove(pl.col("time") < moment_at(microseconds(moment)))

    def remove(self, condition: pl.Expr) -> int:
        """Rewrite the parts that hold such events; gives how many stored events went."""
        removed, renamed = 0, {}
        with changing(self.folder) as catalogue:
            for upload in catalogue.values():
                for position, part in reversed(list(enumerate(upload.parts))):
                    if not (count := part.scan(self.folder).filter(condition).select(pl.len()).collect().item()):
                        continue
                    removed += count
                    if len(kept := part.scan(self.folder).remove(condition).collect()):
                        upload.parts[position] = Part.write(self.folder, kept, part.shares)
                        renamed[part.file] = upload.parts[position].file
                    else:
                        del upload.parts[position]
            for part in parts_of(catalogue):
                part.shares = [renamed.get(file, file) for file in part.shares]
        return removed

    def snapshot(self) -> Snapshot:
        return Snapshot(self.folder, load(self.folder))


def span_of(parts: list[Part]) -> tuple[datetime | None, datetime | None]:
    moments = [moment_at(time) for part in parts for time in (part.first, part.last) if time is not None]
    return min(moments, default=None), max(moments, default=None)
