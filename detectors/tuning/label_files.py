"""Label sets as CSV: the key columns of a scores file, and a verdict."""

from os import PathLike
from typing import IO

import polars as pl

from detectors.core.schema import LABEL_SCHEMA, TIME
from detectors.core.text import cells, from_cells

ISO_UTC = "%Y-%m-%dT%H:%M:%S%.fZ"


def read_labels(path: str | PathLike[str], timezone: str = "UTC", verdict: str | None = None) -> pl.DataFrame:
    table = pl.read_csv(str(path), infer_schema=False)
    table = table.with_columns(pl.lit(None, pl.String).alias(name) for name in LABEL_SCHEMA if name not in table)
    table = table.with_columns(pl.col("verdict").fill_null(pl.lit(verdict)))
    times = pl.col("start", "end").str.to_datetime(time_zone="UTC").cast(TIME)
    return table.with_columns(times, from_cells(pl.col("entity"))).select(LABEL_SCHEMA.names()).cast(LABEL_SCHEMA)


def write_table(table: pl.DataFrame, file: str | PathLike[str] | IO[bytes] | IO[str]) -> None:
    """CSV at full precision, with times in ISO 8601 and text that is safe in a spreadsheet."""
    table.with_columns(cells(pl.col(pl.String))).write_csv(file, datetime_format=ISO_UTC)


def write_labels(labels: pl.DataFrame, file: str | PathLike[str] | IO[bytes] | IO[str]) -> None:
    write_table(labels, file)


def spelt_as(entities: pl.Series, labels: pl.DataFrame) -> pl.DataFrame:
    """The labels, with a name that the log spells only in another case changed to the log's spelling."""
    if labels.is_empty():
        return labels
    known = entities.drop_nulls().unique().sort()
    spellings = dict(zip(known.str.to_lowercase(), known, strict=True))
    name = pl.col("entity")
    respelt = name.str.to_lowercase().replace_strict(spellings, default=name, return_dtype=pl.String)
    return labels.with_columns(pl.when(name.is_in(known.implode())).then(name).otherwise(respelt))
