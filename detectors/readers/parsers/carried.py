"""A log carried in one column of another, as in Splunk's `_raw` or Microsoft 365's `AuditData`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import polars as pl

from detectors.readers.columns import OWN
from detectors.readers.containers import Member
from detectors.readers.parsers.base import Parser
from detectors.readers.parsers.json_lines import JsonLines


@dataclass(frozen=True)
class Carried(Parser):
    format = "csv"
    outer: Parser = field(default_factory=JsonLines)
    column: str = ""
    inner: Parser = field(default_factory=JsonLines)

    def records(self, member: Member) -> Iterator[pl.DataFrame]:
        return self.outer.records(member)

    def split(self, records: pl.DataFrame, wanted: Sequence[str]) -> pl.DataFrame:
        outside = [name for name in wanted if name in self.outer.names and name not in self.inner.names]
        table = self.outer.split(records, [*outside, self.column])
        table = table.with_columns(raw=pl.col(OWN + self.column).fill_null("").str.strip_chars())
        return self.inner.split(table, [name for name in wanted if name not in outside])
