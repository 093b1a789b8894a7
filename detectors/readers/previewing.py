"""Show what a mapping makes of a log's first records, at once."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import polars as pl

from detectors.core.errors import InputError
from detectors.core.progress import silent
from detectors.core.schema import EVENT_SCHEMA
from detectors.readers.batches import Batches, sample_of
from detectors.readers.containers import Contents
from detectors.readers.events import events_of
from detectors.readers.identity import with_ids
from detectors.readers.mapping import AUTOMATIC, Mapping
from detectors.readers.plan import Plan, plan_for
from detectors.readers.reading import in_order
from detectors.readers.recognition import layout_of
from detectors.readers.stream import EventStream, consume

ROWS = 20


@dataclass
class Preview:
    mapping: Mapping  # as resolved
    columns: dict[str, str] = field(default_factory=dict)  # name → "time", "entity", "action" or one of ROLES
    rows: pl.DataFrame = field(default_factory=pl.DataFrame)  # as text, under the names in `columns`
    events: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=EVENT_SCHEMA))  # of those rows
    problem: str | None = None
    assumptions: list[str] = field(default_factory=list)


def preview(path: str | Path, mapping: Mapping = AUTOMATIC) -> Preview:
    try:
        return consume(previewed, [Path(path)], mapping, silent)
    except InputError as error:
        shown = Preview(mapping, problem=str(error))
    # Show the columns all the same, or else the bare lines, so that the user can correct the mapping.
    for fallback in (Mapping(pattern=mapping.pattern), AUTOMATIC, Mapping(pattern="(?P<line>.+)")):
        with suppress(InputError, StopIteration):
            records, parser, _ = next(Batches(Contents([Path(path)]), fallback).gathered())
            sample = sample_of(records)
            plan = plan_for(layout_of(parser, sample, fallback), sample, fallback)
            return replace(shown, columns=plan.roles, rows=rows_of(records.head(ROWS), plan))
    return shown


def previewed(stream: EventStream) -> Preview:
    batches = iter(stream.batches)
    records, plan = next(batches, (None, None))
    if records is None or plan is None:
        raise stream.nothing_read()
    whole = len(records) <= 20_000 and next(batches, None) is None
    head = records if whole else records.head(2_000)
    events = with_ids(stream.settled(events_of(head, plan, hashed=True), plan), plan.layout.format.has_ids)
    stream.close(whole)
    # Context says little about a mapping, so scored events are shown first.
    events = events.sort(pl.col("weight") == 0, maintain_order=True).head(ROWS).sort("row")
    receipt = stream.receipt
    return Preview(
        receipt.mapping, plan.roles, rows_of(head[events["row"]], plan), in_order(events), None, receipt.assumptions
    )


def rows_of(records: pl.DataFrame, plan: Plan) -> pl.DataFrame:
    _, texts = plan.table(records, plan.roles)
    return pl.DataFrame(texts)
