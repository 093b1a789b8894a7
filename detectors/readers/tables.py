"""The readers' tolerance, for label sets, and for files that are still growing."""

from codecs import BOM_UTF8
from contextlib import suppress
from pathlib import Path

import polars as pl

from detectors.core.errors import InputError
from detectors.readers.batches import SAMPLE_ROWS
from detectors.readers.clock import Clock
from detectors.readers.columns import OWN
from detectors.readers.containers import Contents
from detectors.readers.mapping import AUTOMATIC, Mapping, Reread
from detectors.readers.parsers import UnknownTextError
from detectors.readers.parsers.base import distinct_names
from detectors.readers.parsers.delimited import Delimited
from detectors.readers.parsers.directives import Directives
from detectors.readers.parsers.json_documents import PrefixedLines
from detectors.readers.parsers.json_lines import JsonLines
from detectors.readers.parsers.pattern import Pattern
from detectors.readers.parsers.text import decoder_for, encoding_of
from detectors.readers.recognition import parser_of


def read_table(path: Path) -> pl.DataFrame:
    """A CSV, workbook, Parquet or JSON file with every column as text. Any row that cannot be read is an error."""
    tables = []
    for member in Contents([path]):
        try:
            parser = parser_of(member, AUTOMATIC)
        except UnknownTextError:
            header = decoder_for(member.head).decode(member.head).partition("\n")[0]
            parser = Delimited(distinct_names([header.strip().strip('"')]), preamble=1)
        for records in filter(len, parser.records(member)):
            parser = parser.fitted(records.head(SAMPLE_ROWS))
            table = parser.split(records, parser.names)
            if len(faulty := table.drop_nulls("problem")):
                raise InputError(f"{path.name}, line {faulty['line'][0]}: {faulty['problem'][0]}.")
            tables.append(pl.DataFrame({name: table[OWN + name] for name in parser.names}))
        tables.append(pl.DataFrame(schema=dict.fromkeys(parser.names, pl.String)))
    if not tables:
        raise InputError(f"{path.name} is empty.")
    return pl.concat(tables, how="diagonal")


def repeated_head(path: Path) -> bytes | None:
    """For following a growing file: what each later piece, cut at a line end, needs before it to be read alone.

    None if the file can only be read whole.
    """
    for member in Contents([path]):
        if not member.on_disk or not encoding_of(member.head).startswith("utf-8"):
            break
        try:
            parser = parser_of(member, AUTOMATIC)
        except UnknownTextError:
            return b""
        except InputError:
            break
        lines = member.head.splitlines(keepends=True)
        if isinstance(parser, Delimited):
            return b"".join(lines[: parser.preamble])
        if isinstance(parser, Directives):
            return b"".join(line for line in lines[:10] if line.lstrip(BOM_UTF8).startswith(b"#"))
        return b"" if type(parser) in (JsonLines, PrefixedLines, Pattern) else None
    return None


def read_times(texts: pl.Series, timezone: str = "UTC") -> pl.Series:
    """In UTC; null where a text is no time. Dates whose day and month cannot be told apart are an error."""
    with suppress(Reread):
        times = (clock := Clock(Mapping(timezone=timezone))).read(texts)
        clock.require_certainty()
        return times
    raise InputError("The dates contradict each other, or lack a year: write them like 2026-03-31 14:00.")
