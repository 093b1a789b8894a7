"""What is usual in a column, overall and among similar records, and the sentence that sets a value against it."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import polars as pl

from detectors.core.archive import Tree
from detectors.features.normalisation import tally

KEPT_VALUES = 5_000
UNUSUAL_SHARE = 0.05  # at each end of a number's range
RARE_SHARE = 0.02
# Gives the column's values in the records that are most like this one in all other columns.
Similar = Callable[[], list[Any]]


def usual_in(column: pl.Series) -> Tree:
    if column.dtype != pl.String:
        known = column.drop_nans()
        # Rounding inward keeps the extremes of a short column from passing for usual.
        ends = known.quantile(UNUSUAL_SHARE, "higher"), known.quantile(1 - UNUSUAL_SHARE, "lower")
        return {"range": sorted(end for end in ends if end is not None)}
    counts = tally(column)
    return {
        "counts": dict(counts.head(KEPT_VALUES).rows()),
        "records": len(column),
        "complete": len(counts) <= KEPT_VALUES,
    }


def sentence(name: str, value: Any, usual: Tree, similar: Similar) -> str | None:
    """None if the value is usual both overall and among similar records."""
    if "counts" in usual:
        comparison = against_categories(value, usual, similar)
    else:
        comparison = None if value is None else against_numbers(value, usual["range"], similar)
    return comparison and f"{name} was {shown(value)}{comparison}"


def against_numbers(value: float, overall: list[float], similar: Similar) -> str | None:
    if not overall:
        return "; it is usually blank"
    low, high = overall
    if not far_from(value, low, high) and (theirs := sorted(each for each in similar() if each is not None)):
        least, most = theirs[len(theirs) // 10], theirs[-1 - len(theirs) // 10]
        if far_from(value, least, most):
            return f"; the records most like it have {span(least, most)}"
    return None if within(value, low, high) else f"; usual is {span(low, high)}"


def against_prediction(value: float | None, predicted: list[float]) -> str | None:
    if value is None or not predicted or within(value, *predicted):
        return None
    return f"; the other columns suggest {span(*predicted)}"


def within(value: float, low: float, high: float) -> bool:
    return low <= value <= high or shown(value) in (shown(low), shown(high))


def far_from(value: float, low: float, high: float) -> bool:
    """Outside the range by more than its width, or by more than half of the bound that it passes."""
    below, above = (min(high - low, abs(bound) / 2) for bound in (low, high))
    return not low - below <= value <= high + above and shown(value) not in (shown(low), shown(high))


def against_categories(value: str | None, usual: Tree, similar: Similar) -> str | None:
    counts, records = usual["counts"], usual["records"]
    if not counts:
        return None if value is None else "; it is usually blank"
    commonest, most = next(iter(counts.items()))
    seen = counts.get(value, 0)
    if value is not None and not seen:
        return f", {'never' if usual['complete'] else 'seldom or never'} seen before; the commonest is “{commonest}”"
    is_minor = 0 < seen <= most / 2
    overall = f", seen in {seen:,} of {records:,} records; the commonest is “{commonest}”, in {most:,}"
    if is_minor and seen <= max(RARE_SHARE * records, 1):
        return overall
    for typical, count in Counter(theirs := similar()).most_common(1):
        if typical != value and count > len(theirs) / 2:
            return f"; the records most like it have {'none' if typical is None else shown(typical)}"
    return overall if is_minor else None


def span(low: float, high: float) -> str:
    return " to ".join(dict.fromkeys([shown(low), shown(high)]))


def shown(value: str | float | None) -> str:
    if value is None:
        return "blank"
    if isinstance(value, str):
        return f"“{value}”"
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"
