"""Tables that name their columns in a comment, and may do so again further down: W3C (IIS) and Zeek."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from detectors.readers.columns import OWN
from detectors.readers.containers import Member
from detectors.readers.parsers.base import Parser, distinct_names, fault
from detectors.readers.parsers.text import lines

FIELDS = r"(?i)^#fields:?\s+(.*\S)"


@dataclass(frozen=True)
class Directives(Parser):
    format = "csv"
    tabs: bool = False

    def records(self, member: Member) -> Iterator[pl.DataFrame]:
        fields = " ".join(self.names)
        for frame in lines(member):
            comment = pl.col("raw").str.starts_with("#")
            declared = pl.when(comment).then("raw").str.extract(FIELDS)
            frame = frame.with_columns(fields=declared.forward_fill().fill_null(pl.lit(fields)))
            fields = frame["fields"][-1] if len(frame) else fields
            yield frame.filter(~comment)

    def split(self, records: pl.DataFrame, wanted: Sequence[str]) -> pl.DataFrame:
        raw = pl.col("raw")
        cells = raw.str.split("\t") if self.tabs else raw.str.extract_all(r'"[^"]*"|[^ \t]+')
        numbered = records.with_columns(cells=cells).with_row_index("position")
        layouts = [
            self.split_alike(rows, distinct_names(fields.split()), wanted)
            for (fields,), rows in numbered.partition_by("fields", as_dict=True).items()
        ]
        table = layouts[0] if len(layouts) == 1 else pl.concat(layouts, how="diagonal").sort("position")
        return table.drop("position", "cells")

    def split_alike(self, rows: pl.DataFrame, names: Sequence[str], wanted: Sequence[str]) -> pl.DataFrame:
        cells = pl.col("cells").list
        reason = pl.format(f"The row has {{}} cells where the header has {len(names)}", cells.len())
        columns = {OWN + name: cells.get(at, null_on_oob=True) for at, name in enumerate(names) if name in wanted}
        return rows.with_columns(fault(cells.len() != len(names), reason), **columns)


def recognise(head: str) -> Directives | None:
    found = re.search(FIELDS, head, re.MULTILINE) if head.lstrip().startswith("#") else None
    return found and Directives(distinct_names(found[1].split()), tabs="\t" in found[1])
