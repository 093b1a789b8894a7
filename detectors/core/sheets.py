"""Frames as CSV that is safe to open in a spreadsheet."""

from os import PathLike
from pathlib import Path
from typing import IO

import polars as pl

from detectors.core.text import FORMULA, GUARD, NEGATIVE_NUMBER

Target = str | PathLike[str] | IO[bytes] | IO[str]
ISO_UTC = "%Y-%m-%dT%H:%M:%S%.fZ"


def write_table(table: pl.DataFrame, file: Target) -> None:
    """At full precision, with times in ISO 8601."""
    target = Path(file) if isinstance(file, PathLike) else file
    table.with_columns(cells(pl.col(pl.String))).write_csv(target, datetime_format=ISO_UTC)


def cells(column: pl.Expr) -> pl.Expr:
    """`text.cell` for a whole column."""
    return pl.when(_is_formula(column)).then(GUARD + column).otherwise(column).name.keep()


def from_cells(column: pl.Expr) -> pl.Expr:
    """The text that `cells` was given."""
    bare = column.str.strip_prefix(GUARD)
    return pl.when(_is_formula(bare)).then(bare).otherwise(column).name.keep()


def _is_formula(column: pl.Expr) -> pl.Expr:
    return column.str.contains(FORMULA) & ~column.str.contains(NEGATIVE_NUMBER)
