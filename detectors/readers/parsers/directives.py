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
LOG_DATE = "log date"  # a column for the last #Date, which is all the date that some logs have


@dataclass(frozen=True)
class Directives(Parser):
    format = "csv"
    tabs: bool = False

    def records(self, member: Member) -> Iterator[pl.DataFrame]:
        patterns = {"fields": FIELDS, "date": r"^#Date: *(\S+)"}
        said: dict[str, str | None] = {"fields": " ".join(self.names), "date": None}
        comment = pl.col("raw").str.starts_with("#")
        for frame in filter(len, lines(member)):
            frame = frame.with_columns(
                pl.when(comment)
                .then("raw")
                .str.extract(pattern)
                .forward_fill()
                .fill_null(pl.lit(said[name], pl.String))
                .alias(name)
                for name, pattern in patterns.items()
            )
            said = {name: frame[name][-1] for name in said}
            yield frame.filter(~comment)

    def split(self, records: pl.DataFrame, wanted: Sequence[str]) -> pl.DataFrame:
        numbered = records.rename({"date": OWN + LOG_DATE}).with_row_index("position")
        layouts = [
            self.split_alike(rows, distinct_names(fields.split()), wanted)
            for (fields,), rows in numbered.partition_by("fields", as_dict=True).items()
        ]
        table = layouts[0] if len(layouts) == 1 else pl.concat(layouts, how="diagonal").sort("position")
        return table.drop("position")

    def split_alike(self, rows: pl.DataFrame, names: Sequence[str], wanted: Sequence[str]) -> pl.DataFrame:
        split = rows["raw"].str.split("\t" if self.tabs else " ")
        # Blanks get doubled or swapped for tabs, and some servers quote. IIS does not: there a quote is only text.
        for cell in (r"[^ \t]+", r'"[^"]*"|[^ \t]+'):
            if not (fits := split.list.len() == len(names)).all():
                split = split.zip_with(fits, rows["raw"].set(fits, None).str.extract_all(cell))
        cells = pl.lit(split).list
        reason = pl.format(f"The row has {{}} cells where the header has {len(names)}", cells.len())
        columns = {OWN + name: cells.get(at, null_on_oob=True) for at, name in enumerate(names) if name in wanted}
        return rows.with_columns(fault(cells.len() != len(names), reason), **columns)


def recognise(head: str) -> Directives | None:
    if not (found := re.search(FIELDS, head, re.MULTILINE)):
        return None
    names, first_line = distinct_names(found[1].split()), head.lstrip().partition("\n")[0]
    # The tail of a log begins with rows.
    if first_line.startswith("#") or len(first_line.split()) == len(names):
        return Directives(names, tabs="\t" in found[1])
    return None
