"""Read logs into memory."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from detectors.core.progress import Progress, silent
from detectors.core.schema import EVENT_SCHEMA, FIELD
from detectors.readers.identity import with_ids
from detectors.readers.mapping import AUTOMATIC, Mapping
from detectors.readers.receipt import Receipt
from detectors.readers.stream import EventStream, consume


@dataclass(frozen=True)
class Reading:
    events: pl.DataFrame  # in file order; context has weight 0
    receipt: Receipt


def read(
    paths: str | Path | Iterable[str | Path],
    mapping: Mapping = AUTOMATIC,
    progress: Progress = silent,
    evidence: bool = True,
) -> Reading:
    """Without `evidence`, events have no `raw`, their ids do not last, and activity's texts are `Categorical`."""
    files = [Path(path) for path in ([paths] if isinstance(paths, str | Path) else paths)]
    return consume(collected, files, mapping, progress, evidence)


def collected(stream: EventStream) -> Reading:
    events = pl.concat(list(stream), how="diagonal")
    if stream.needs_digests:
        events = with_ids(events, stream.has_ids)
        if stream.has_ids or not stream.contents.single:
            new = events["id"].is_first_distinct()
            stream.receipt.count_duplicates(events["weight"].filter(~new))
            events = events.filter(new)
    else:
        events = events.with_columns(id=pl.col("row").cast(pl.UInt64))
    return Reading(in_order(events), stream.receipt)


def in_order(events: pl.DataFrame) -> pl.DataFrame:
    """The event's columns, without the reader's working ones."""
    fields = [name for name in events.columns if name.startswith(FIELD)]
    return events.select(*(name for name in EVENT_SCHEMA if name in events.columns), *fields)
