"""The readers' tolerance, for files that are not logs, such as label sets."""

from contextlib import suppress
from pathlib import Path

import polars as pl

from detectors.core.errors import InputError
from detectors.readers.batches import Batches, sample_of
from detectors.readers.clock import Clock
from detectors.readers.columns import OWN
from detectors.readers.containers import Contents
from detectors.readers.mapping import AUTOMATIC, Mapping, Reread
from detectors.readers.recognition import parser_of


def read_table(path: Path) -> pl.DataFrame:
    """A CSV, workbook, Parquet or JSON file with every column as text. Any row that cannot be read is an error."""
    tables = []
    for records, parser, _ in Batches(Contents([path]), AUTOMATIC).gathered():
        parser = parser.fitted(sample_of(records))
        table = parser.split(records, parser.names)
        if len(faulty := table.drop_nulls("problem")):
            raise InputError(f"{path.name}, line {faulty['line'][0]}: {faulty['problem'][0]}.")
        tables.append(pl.DataFrame({name: table[OWN + name] for name in parser.names}))
    if tables:
        return pl.concat(tables, how="diagonal")
    for member in Contents([path]):
        if member.head.strip():
            return pl.DataFrame(schema=dict.fromkeys(parser_of(member, AUTOMATIC).names, pl.String))
    raise InputError(f"{path.name} is empty.")


def read_times(texts: pl.Series, timezone: str = "UTC") -> pl.Series:
    """In UTC; null where a text is no time. Dates whose day and month cannot be told apart are an error."""
    with suppress(Reread):
        times = (clock := Clock(Mapping(timezone=timezone))).read(texts)
        clock.require_certainty()
        return times
    raise InputError("The dates contradict each other, or lack a year: write them like 2026-03-31 14:00.")
