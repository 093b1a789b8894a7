"""Label sets as tables: the key columns of a scores file, and a verdict."""

from os import PathLike
from pathlib import Path

import polars as pl

from detectors.core.errors import InputError
from detectors.core.schema import LABEL_SCHEMA
from detectors.core.sheets import Target, from_cells, write_table
from detectors.core.words import Verdict
from detectors.readers.columns import key_of
from detectors.readers.events import entity_name
from detectors.readers.tables import read_table, read_times

# A spreadsheet would round an id of twenty digits, unless it is text.
RECORD_MARK = "#"
OTHER_NAMES = {"entity": ("user", "trace"), "start": ("time", "hour"), "verdict": ("label",)}
VERDICTS = {key_of(verdict): verdict.value for verdict in Verdict}
EXPECTATIONS = {
    "start": "a time such as 2026-03-31 14:00",
    "end": "a time such as 2026-03-31 15:00",
    "record": "a record's id, with all its digits",
    "row": "a whole number",
    "verdict": f"one of {', '.join(Verdict)}",
}


def read_labels(path: str | PathLike[str], timezone: str = "UTC", verdict: str | None = None) -> pl.DataFrame:
    """Rows without a verdict are given `verdict` or else passed over, so a scores file can be filled in by hand."""
    name = Path(path).name
    texts = _label_columns(read_table(Path(path)), name, needs_verdict=verdict is None)
    texts = texts.with_columns(pl.col("verdict").fill_null(pl.lit(verdict, pl.String))).drop_nulls("verdict")
    labels = texts.with_columns(
        from_cells(pl.col("entity")),
        pl.col("record").str.strip_prefix(RECORD_MARK).cast(pl.UInt64, strict=False),
        pl.col("row").str.extract(r"^(\d+)(?:[.,]00?)?$").cast(pl.Int64, strict=False),
        pl.col("verdict").str.to_lowercase().str.replace_all(r"[\W_]", "").replace_strict(VERDICTS, default=None),
    )
    # Read as one column, so that each settles the other's order of day and month.
    times = read_times(pl.concat([texts["start"], texts["end"]]), timezone)
    labels = labels.with_columns(start=times[: texts.height], end=times[texts.height :]).cast(LABEL_SCHEMA)
    for column, expected in EXPECTATIONS.items():
        if len(unread := texts[column].filter(labels[column].is_null()).drop_nulls()):
            raise InputError(f"{name}: the {column} {unread[0][:80]!r} is not {expected}.")
    faults = {
        "names no entity, row or record": pl.all_horizontal(pl.col("entity", "row", "record").is_null()),
        "ends before it starts": pl.col("end") < pl.col("start"),
        "has an end but no start": pl.col("end").is_not_null() & pl.col("start").is_null(),
    }
    for fault, condition in faults.items():
        if (faulty := labels.with_row_index("number", 1).filter(condition)).height:
            raise InputError(f"{name}: label {faulty['number'][0]} {fault}.")
    return labels


def _label_columns(table: pl.DataFrame, name: str, needs_verdict: bool) -> pl.DataFrame:
    """The columns of a label set, as text, with null for whatever is blank or absent."""
    own = {key_of(column.name): column.cast(pl.String).str.strip_chars().replace("", None) for column in table}
    found = {
        column: next((own[key] for key in (column, *OTHER_NAMES.get(column, ())) if key in own), None)
        for column in LABEL_SCHEMA
    }
    if needs_verdict and found["verdict"] is None:
        raise InputError(f"{name} has no verdict column: its columns are {', '.join(table.columns[:12])}.")
    blank = pl.Series(dtype=pl.String).clear(table.height)
    return pl.DataFrame({column: blank if texts is None else texts for column, texts in found.items()})


def spelt_as(entities: pl.Series, labels: pl.DataFrame) -> pl.DataFrame:
    r"""The labels, with each name that the log lacks, such as CORP\Alice, changed to the log's own spelling of it."""
    if labels.is_empty():
        return labels
    name = pl.col("entity")
    known = entities.drop_nulls().unique().sort().to_frame("entity").with_columns(key=entity_name(name))
    spellings = known.drop_nulls().unique("key", keep="none")
    respelt = entity_name(name).replace_strict(spellings["key"], spellings["entity"], default=name)
    return labels.with_columns(pl.when(name.is_in(known["entity"].implode())).then(name).otherwise(respelt))


def write_labels(labels: pl.DataFrame, file: Target) -> None:
    write_table(labels.with_columns(record=RECORD_MARK + pl.col("record").cast(pl.String)), file)
