"""What is usual in a column of the baseline, and the sentence that sets a value against it."""

import polars as pl

from detectors.core.archive import Tree
from detectors.features.normalisation import tally

KEPT_VALUES = 10_000
USUAL = (0.05, 0.95)
RARE_SHARE = 0.02
IN_COMPANY = "common alone, but rare with this record's other values"


def usual_in(column: pl.Series) -> Tree:
    if column.dtype != pl.String:
        return {"range": [column.drop_nans().quantile(share) for share in USUAL]}
    counts = tally(column)
    return {"counts": counts.head(KEPT_VALUES), "records": len(column), "complete": len(counts) <= KEPT_VALUES}


def sentence(name: str, value: str | float | None, usual: Tree) -> str:
    if value is None:
        return f"{name} was blank, which is rare with this record's other values."
    if isinstance(value, str):
        return f"{name} was “{value}”: {against_values(value, usual)}."
    return f"{name} was {number(value)}: {against_range(value, *usual['range'])}."


def against_range(value: float, low: float | None, high: float | None) -> str:
    if low is None or high is None:
        return "it is usually blank"
    usually = number(low) if low == high else f"{number(low)} to {number(high)}"
    return f"{IN_COMPANY} (usually {usually})" if low <= value <= high else f"it is usually {usually}"


def against_values(value: str, usual: Tree) -> str:
    counts, records = usual["counts"], usual["records"]
    if counts.is_empty():
        return "it is usually blank"
    seen = counts.filter(pl.col("value") == value)["count"].sum()
    if seen > RARE_SHARE * records:
        return f"{IN_COMPANY} ({seen / records:.0%} of records have it)"
    how_often = f"seen in {seen:,} of {records:,} records" if seen else "never seen before"
    if not seen and not usual["complete"]:
        how_often = "seldom or never seen before"
    commonest, count = counts.row(0)
    return f"{how_often}; the commonest is “{commonest}”, in {count:,}"


def number(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"
