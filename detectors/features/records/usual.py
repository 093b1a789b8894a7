"""What is usual in a column of the baseline, and the sentence that sets a value against it."""

import math

import polars as pl

from detectors.core.archive import Tree
from detectors.features.normalisation import tally

KEPT_VALUES = 5_000
USUAL = (0.05, 0.95)
RARE_SHARE = 0.02
IN_COMPANY = "odd beside the record's other values"


def usual_in(column: pl.Series) -> Tree:
    if column.dtype != pl.String:
        return {"range": [column.drop_nans().quantile(share) for share in USUAL]}
    counts = tally(column)
    return {
        "counts": dict(counts.head(KEPT_VALUES).rows()),
        "records": len(column),
        "complete": len(counts) <= KEPT_VALUES,
    }


def sentence(name: str, value: str | float | None, usual: Tree) -> tuple[str, bool]:
    """The sentence, and whether the value is unusual by itself rather than beside the record's others."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return f"{name} was blank, which is {IN_COMPANY}.", False
    if isinstance(value, str):
        text, by_itself = against_values(value, usual)
        return f"{name} was “{value}”, {text}.", by_itself
    low, high = usual["range"]
    if low is None:
        return f"{name} was {number(value)}; it is usually blank.", True
    usually = number(low) if low == high else f"{number(low)} to {number(high)}"
    if low <= value <= high:
        return f"{name} was {number(value)}, which is {IN_COMPANY}, though usual overall is {usually}.", False
    return f"{name} was {number(value)}; usual is {usually}.", True


def against_values(value: str, usual: Tree) -> tuple[str, bool]:
    counts, records = usual["counts"], usual["records"]
    if not counts:
        return "but it is usually blank", True
    seen = counts.get(value, 0)
    if seen > max(RARE_SHARE * records, 1):
        return f"which is {IN_COMPANY}, though {seen / records:.0%} of all records have it", False
    unseen = "never seen before" if usual["complete"] else "seldom or never seen before"
    how_often = f"seen in {seen:,} of {records:,} records" if seen else unseen
    commonest, count = next(iter(counts.items()))
    return f"{how_often}; the commonest is “{commonest}”, in {count:,}", True


def number(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"
