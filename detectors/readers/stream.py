"""One pass over a log: bounded frames of events, and a receipt that accounts for every record."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar

import polars as pl

from detectors.core.errors import InputError
from detectors.core.progress import Progress
from detectors.core.schema import FIELD
from detectors.core.words import Kind
from detectors.readers import limits
from detectors.readers.batches import Batches
from detectors.readers.clock import Clock, Span
from detectors.readers.containers import Contents
from detectors.readers.distinct import Distinct
from detectors.readers.events import events_of, excerpt
from detectors.readers.mapping import Mapping, Reread
from detectors.readers.parsers.base import fault
from detectors.readers.plan import Plan
from detectors.readers.receipt import Receipt, Reject

Result = TypeVar("Result")
REJECTS_KEPT = 100
WORKERS = 2


class EventStream:
    """Iterate once. The frames have `member` and `digest` in place of an id: see `identity.with_ids`."""

    def __init__(self, contents: Contents, clock: Clock, progress: Progress, evidence: bool = True) -> None:
        self.contents, self.clock, self.progress, self.evidence = contents, clock, progress, evidence
        self.batches = Batches(contents, clock.mapping)
        self.receipt = Receipt()
        self.distinct = {"entity": Distinct("entities", limits.ENTITIES), "action": Distinct("actions", limits.ACTIONS)}
        self.has_ids = False
        self.categorical = pl.Categorical(pl.Categories.random())
        self.flaws, self.first_flaw = 0, ""

    def __iter__(self) -> Iterator[pl.DataFrame]:
        with ThreadPoolExecutor(WORKERS) as pool:
            ahead: deque[tuple[Future[pl.DataFrame], Plan]] = deque()
            for records, plan in self.batches:
                self.has_ids = plan.layout.format.has_ids
                ahead.append((pool.submit(self.events_of, records, plan), plan))
                while len(ahead) > WORKERS or (ahead and ahead[0][0].done()):
                    work, plan = ahead.popleft()
                    yield self.settled(work.result(), plan)
            for work, plan in ahead:
                yield self.settled(work.result(), plan)
        self.close()

    def events_of(self, records: pl.DataFrame, plan: Plan) -> pl.DataFrame:
        events = events_of(records, plan, self.needs_digests)
        if self.evidence or plan.kind is not Kind.ACTIVITY:
            return events
        texts = pl.selectors.string() & (pl.selectors.by_name("entity", "action") | pl.selectors.starts_with(FIELD))
        return events.with_columns(column.cast(self.categorical) for column in events.select(texts))

    @property
    def needs_digests(self) -> bool:
        return self.evidence or self.has_ids or not self.contents.single

    def settled(self, events: pl.DataFrame, plan: Plan) -> pl.DataFrame:
        """What must be done in order: times, row numbers and the tally."""
        self.progress("Reading", self.contents.done)
        receipt, written = self.receipt, events["time"]
        events = events.with_columns(
            time=self.clock.read(written, plan.layout.format.utc), row=pl.int_range(pl.len()) + receipt.read
        )
        if plan.kind is Kind.ACTIVITY and events["time"].has_nulls():
            reason = pl.format("The time '{}' cannot be read", excerpt(written)).fill_null("There is no time")
            events = events.with_columns(
                fault(pl.col("time").is_null() & (written.is_not_null() | plan.layout.plain), reason)
            )
        receipt.read += len(events)
        if rejected := events["problem"].count():
            receipt.rejected += rejected
            shown = events.drop_nulls("problem").head(REJECTS_KEPT - len(receipt.rejects))
            receipt.rejects += [
                Reject(*row) for row in shown.select("line", "problem", pl.col("raw").str.head(300), "file").rows()
            ]
            events = events.filter(pl.col("problem").is_null())
        if count := events["flaw"].count():
            self.flaws += count
            self.first_flaw = self.first_flaw or "line {}: {}".format(*events.drop_nulls("flaw")["line", "flaw"].row(0))
        self.tally(events)
        return events.drop("file", "line", "problem", "flaw", *([] if self.evidence else ["raw"])).rechunk()

    def tally(self, events: pl.DataFrame) -> None:
        receipt = self.receipt
        context = int((events["weight"] == 0).sum())
        receipt.skipped += context
        receipt.accepted += len(events) - context
        moments: list[Any] = [
            each for each in (receipt.first, receipt.last, events["time"].min(), events["time"].max()) if each
        ]
        receipt.first, receipt.last = min(moments, default=None), max(moments, default=None)
        for column, distinct in self.distinct.items():
            distinct.add(events[column])

    def nothing_read(self) -> InputError:
        unread, names = self.batches.unread, ", ".join(label for _, label, _ in self.contents.files[:3])
        return InputError(
            f"{unread[0].reason}." if unread else f"{names or 'The folder'} is empty: it holds no records."
        )

    def close(self, whole: bool = True) -> None:
        receipt, plan, unread = self.receipt, self.batches.main, self.batches.unread
        if not plan:
            raise self.nothing_read()
        if receipt.rejected == receipt.read:
            first = receipt.rejects[0]
            raise InputError(f"No record of {first.file} could be read. Line {first.line}: {first.reason}.")
        if whole:
            self.clock.require_certainty()
        if whole and plan.kind is Kind.ACTIVITY and not receipt.first and not self.clock.mapping.kind:
            raise Reread(kind=Kind.RECORDS)
        if whole and not receipt.accepted and plan.layout.format.standby and not self.clock.mapping.entity:
            raise Reread(entity=plan.layout.format.standby)
        receipt.format, receipt.kind = plan.layout.format.name, plan.kind
        receipt.mapping = replace(plan.mapping, day_first=self.clock.day_first)
        counts = {column: distinct.count() for column, distinct in self.distinct.items()}
        receipt.entities, receipt.entity_noun = counts["entity"], plan.noun
        notes = [note for each in self.batches.plans.values() if isinstance(each, Plan) for note in each.notes]
        if plan.mapping.entity and plan.mapping.entity == plan.layout.format.standby:
            notes.append(f"The log has nothing else to score, so its records were scored by {plan.mapping.entity}.")
        if plan.kind is not plan.layout.format.kind and not (plan.layout.plain or receipt.first):
            notes.append("The log has no times, so each of its records is scored by itself.")
        if self.flaws:
            notes.append(f"Numbers that could not be read were left empty ({self.flaws:,}), as on {self.first_flaw}.")
        notes += [f"{reject.file} was not read in full. {reject.reason}." for reject in unread[:5]]
        receipt.assumptions = list(dict.fromkeys([*self.clock.assumptions.values(), *notes]))
        receipt.read += len(unread)
        receipt.rejected += len(unread)
        receipt.rejects += unread[:REJECTS_KEPT]


def consume(
    consumer: Callable[[EventStream], Result],
    paths: Sequence[Path],
    mapping: Mapping,
    progress: Progress,
    evidence: bool = True,
    name: str | None = None,
    known: Span | None = None,
) -> Result:
    """Give a log's stream to a consumer, and a fresh one whenever the log disproves an assumption."""
    years_back = 0
    while True:
        contents = Contents(paths, name)
        # Some archivers and builds set every file's date to 1970 or 1980.
        written = datetime.fromtimestamp(contents.modified, UTC) if contents.modified > 1e9 else datetime.now(UTC)
        try:
            return consumer(EventStream(contents, Clock(mapping, written, known, years_back), progress, evidence))
        except Reread as reread:
            years_back = reread.corrections.pop("years_back", years_back)
            mapping = replace(mapping, **reread.corrections)
