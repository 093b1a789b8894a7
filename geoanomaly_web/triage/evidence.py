"""The raw lines behind a case. A worked case has its own copy, which outlasts retention and withdrawal."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import polars as pl

from detectors.core.files import written_aside
from detectors.core.labels import INSTANT
from detectors.core.progress import Progress, silent
from detectors.core.reasons import Selector
from detectors.core.words import Kind
from geoanomaly_web.sources.models import Source
from geoanomaly_web.triage.findings import Finding, loaded
from geoanomaly_web.triage.members import members_in
from geoanomaly_web.triage.models import Case

MOST_LINES_KEPT = 200_000
MOST_SPANS = 20


@dataclass(frozen=True)
class Evidence:
    """Of a case, or of an item that has none."""

    source: Source
    findings: list[Finding]
    members: pl.DataFrame
    copy: Path | None = None

    @classmethod
    def of(cls, case: Case) -> Self:
        members = members_in(case.entity, case.findings.members)
        return cls(case.source, loaded(case.findings.reasons), members, case.lines_file if case.lines_kept else None)

    def selectors(self, reason: int | None) -> list[Selector]:
        """What one reason counted; or else all of that, and everything in the items."""
        if reason is not None:
            return [self.findings[reason].reason.selector]
        return [*(finding.reason.selector for finding in self.findings), *self._items()]

    def lines(self, reason: int | None = None) -> "Lines":
        return Lines(self.source, self.selectors(reason), self.copy)

    def _items(self) -> list[Selector]:
        first = self.members.row(0, named=True)
        own = {} if first["entity"] is None else {"entity": [first["entity"]]}
        if first["record"] is not None:
            return [Selector(values={**own, "id": self.members["record"].to_list()})]
        if self.source.kind == Kind.TRACES:
            return [Selector(values=own)]
        windows = self.members.sort("start")
        runs = windows.group_by((pl.col("start") != pl.col("end").shift()).fill_null(True).cum_sum().alias("run"))
        spans = runs.agg(pl.min("start"), pl.max("end"))
        if spans.height > MOST_SPANS:
            spans = spans.select(pl.min("start"), pl.max("end"))
        return [Selector(start, end, own) for start, end in spans.select("start", "end").iter_rows()]


@dataclass(frozen=True)
class Lines:
    """The events that any of the selectors picks, in time order; from the copy, if there is one."""

    source: Source
    selectors: Sequence[Selector]
    copy: Path | None = None

    def __len__(self) -> int:
        return len(self._times)

    def __getitem__(self, part: slice) -> pl.DataFrame:
        """Only the stretch of time that the slice covers is read with its text."""
        selectors, skipped, times = self.selectors, part.start or 0, self._times[part]
        if len(times) and not times.has_nulls():
            start, end = times[0], times[-1] + INSTANT
            selectors = [replace(s, start=max(s.start or start, start), end=min(s.end or end, end)) for s in selectors]
            skipped -= self._times.search_sorted(start, side="left")
        return self._events(selectors).sort("time", "row").slice(skipped, len(times)).collect()

    @cached_property
    def _times(self) -> pl.Series:
        return self._events(self.selectors).select("time").collect().to_series().sort()

    def _events(self, selectors: Sequence[Selector]) -> pl.LazyFrame:
        if not self.copy:
            return self.source.store.snapshot().selected(selectors, raw=True)
        events = pl.scan_parquet(self.copy, glob=False)
        return events.filter(pl.any_horizontal(each.expression(events.collect_schema()) for each in selectors))


def keep_lines(source: Source, progress: Progress = silent) -> None:
    waiting = list(source.cases.filter(worked=True, lines_kept=False).values_list("pk", flat=True))
    for done, pk in enumerate(waiting):
        progress("Copying raw lines", done / len(waiting))
        case = source.cases.select_related("findings").get(pk=pk)
        write_lines(case.lines_file, Evidence.of(case).lines()[:MOST_LINES_KEPT])
        source.cases.filter(pk=pk).update(lines_kept=True)


def write_lines(path: Path, lines: pl.DataFrame) -> None:
    with written_aside(path) as aside:
        lines.write_parquet(aside)
