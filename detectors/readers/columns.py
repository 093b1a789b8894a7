"""Expressions over a log's own columns, from which the formats are declared."""

import re
from collections.abc import Callable
from typing import Any

import polars as pl

# The prefix keeps a log's names from clashing with ours, or from being read by polars as patterns.
OWN = "c:"
NOTHING = pl.lit(None, pl.String)
PLACEHOLDERS = ["", "-", "--", "?", "n/a", "#n/a", "null", "(null)", "<null>", "nan", "(empty)", "[]", "{}"]

BLANKS = " \t\r\n\0␀\xa0\u200b\u202f\u3000\ufeff"

NUL_PICTURE = "␀"  # stands for NUL, the one character that PostgreSQL refuses

Source = str | pl.Expr


def col(source: Source) -> pl.Expr:
    """A column as text; all null where the log lacks it. Letter case and punctuation in its name do not matter."""
    return pl.col(OWN + source) if isinstance(source, str) else source


def first(*sources: Source) -> pl.Expr:
    """The first of these that says something."""
    return pl.coalesce(col(source).replace([*PLACEHOLDERS, "N/A"], None) for source in sources)


def part(source: Source, pattern: str) -> pl.Expr:
    """What the pattern's first group matches."""
    return col(source).str.extract(pattern)


def has(source: Source, pattern: str) -> pl.Expr:
    return col(source).str.contains(pattern)


def named(source: Source, names: dict[str, str]) -> pl.Expr:
    """The name of each code; null for a code that has none."""
    return col(source).replace_strict(names, default=None, return_dtype=pl.String)


def joined(*sources: Source, between: str = " ") -> pl.Expr:
    text = pl.concat_str(map(col, sources), separator=between, ignore_nulls=True)
    return pl.when(text != "").then(text)


def number(source: Source) -> pl.Expr:
    return col(source).cast(pl.Float64, strict=False)


def words(source: Source) -> pl.Expr:
    """FileDeleted, file_deleted and file.deleted all read "file deleted"."""

    def spaced(text: pl.Expr) -> pl.Expr:
        text = text.str.replace_all(r"([a-z0-9])([A-Z])", "$1 $2").str.replace_all(r"([A-Z])([A-Z][a-z]{2})", "$1 $2")
        return text.str.replace_all(r"[\s._-]+", " ").str.strip_chars().str.to_lowercase()

    return col(source).map_batches(lambda values: per_value(values, spaced), pl.String)


def with_outcome(action: pl.Expr, failed: pl.Expr) -> pl.Expr:
    """A failure is an action of its own."""
    return pl.when(failed & ~action.str.contains("fail")).then("failed " + action).otherwise(action)


def address_of(source: Source) -> pl.Expr:
    """An address without the port, brackets or IPv6 dress that some logs put on it."""

    def bare(text: pl.Expr) -> pl.Expr:
        return text.str.replace(r"^\[(.*)\](:\d+)?$", "$1").str.replace(r"^(?:::ffff:)?(\d+(?:\.\d+){3})(:\d+)?$", "$1")

    return col(source).map_batches(lambda values: per_value(values, bare), pl.String)


def without_nul(text: pl.Expr) -> pl.Expr:
    return text.str.replace_all("\0", NUL_PICTURE, literal=True)


def tidy(text: pl.Expr) -> pl.Expr:
    text = text.str.strip_chars(BLANKS)
    return pl.when(~text.str.to_lowercase().is_in(PLACEHOLDERS)).then(text)


def per_value(values: pl.Series, change: Callable[[pl.Expr], pl.Expr], fold_case: bool = False) -> pl.Series:
    """Logs repeat themselves, so work on text is done once for each distinct value.

    With `fold_case`, results that differ only in letter case all take their commonest spelling.
    """
    old = values.unique(maintain_order=True)  # which is the quicker way for text
    new = old.to_frame("old").select(change(pl.col("old"))).to_series()
    if fold_case and new.str.to_lowercase().n_unique() < new.n_unique():
        counts = values.rename("old").value_counts().with_columns(new=change(pl.col("old")))
        counts = counts.sort("count", "new", descending=True)
        old, new = counts.select("old", pl.first("new").over(pl.col("new").str.to_lowercase()))
    if new.dtype != old.dtype:
        if not new.count():
            return pl.repeat(None, len(values), dtype=new.dtype, eager=True)
        return values.replace_strict(old, new, return_dtype=new.dtype)
    changed = old.ne_missing(new)
    return values.replace(old.filter(changed), new.filter(changed)) if changed.any() else values


def worked_out(table: pl.DataFrame, columns: dict[str, Any]) -> pl.DataFrame:
    """As `with_columns`, but what several expressions share is worked out once."""
    return table.lazy().with_columns(**columns).collect(engine="in-memory")


def key_of(name: str) -> str:
    """What the spellings of one name share: eventTime, "Event time" and event_time."""
    return re.sub(r"[\W_]+", "", name).casefold()
