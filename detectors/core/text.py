"""Attackers write the logs: these keep their text from acting on a spreadsheet or a terminal."""

import re

import polars as pl

GUARD = "'"
# The guard is guarded too, so that taking one off always gives back the original.
FORMULA = r"^ *[=+\-@\t\r\n']"
NEGATIVE_NUMBER = r"^-[0-9]+(\.[0-9]+)?$"


def cell(text: str) -> str:
    """Text that a spreadsheet shows instead of running."""
    return GUARD + text if re.match(FORMULA, text) and not re.fullmatch(NEGATIVE_NUMBER, text) else text


def cells(column: pl.Expr) -> pl.Expr:
    """`cell` for a whole column."""
    return pl.when(_is_formula(column)).then(GUARD + column).otherwise(column).name.keep()


def from_cells(column: pl.Expr) -> pl.Expr:
    """The text that `cells` was given."""
    bare = column.str.strip_prefix(GUARD)
    return pl.when(_is_formula(bare)).then(bare).otherwise(column).name.keep()


def _is_formula(column: pl.Expr) -> pl.Expr:
    return column.str.contains(FORMULA) & ~column.str.contains(NEGATIVE_NUMBER)


def printable(text: str) -> str:
    """Text on one line, with escapes, direction marks and other invisible characters spelt out."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
