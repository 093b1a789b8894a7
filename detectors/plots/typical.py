"""What sets a cluster's members apart from the other items, in a few words."""

import numpy as np
import polars as pl

from detectors.core.schema import FEATURE, FIELD

MOST_TRAITS = 3
LEAST_DIFFERENCE = 0.3  # standard deviations
LONGEST_TEXT = 50
# How much it sets the cluster apart, and the words for it.
Trait = tuple[float, str]


def typical_of(items: pl.DataFrame, members: np.ndarray, clusters: np.ndarray) -> list[list[str]]:
    """For each of `clusters`, its most telling traits. `members` is each item's cluster."""
    traits: dict[int, list[Trait]] = {int(cluster): [] for cluster in clusters}
    for column in items.select(pl.selectors.starts_with(FEATURE, FIELD)):
        if column.null_count() < len(column) and (column.dtype == pl.String or column.dtype.is_numeric()):
            table = pl.DataFrame({"cluster": members, "value": column}).drop_nulls()
            name = column.name.partition(":")[2][:LONGEST_TEXT]
            found = _commonest(table) if column.dtype == pl.String else _medians(table)
            for cluster, difference, words in found:
                if cluster in traits and difference >= LEAST_DIFFERENCE:
                    traits[cluster].append((difference, f"{name}: {words}"))
    return [[words for _, words in sorted(found, reverse=True)[:MOST_TRAITS]] for found in traits.values()]


def _medians(table: pl.DataFrame) -> list[tuple[int, float, str]]:
    # In logarithms, so that a few huge values do not hide every other difference.
    values = table["value"].cast(pl.Float64)
    usual, spread = float(np.median(values.to_numpy())), float(values.arcsinh().to_numpy().std()) or 1
    return [
        (cluster, abs(np.arcsinh(median) - np.arcsinh(usual)) / spread, f"{_short(median)} (usually {_short(usual)})")
        for cluster, median in table.group_by("cluster").median().iter_rows()
    ]


def _commonest(table: pl.DataFrame) -> list[tuple[int, float, str]]:
    count = pl.col("len")
    shares = table.group_by("cluster", "value").len()
    shares = shares.with_columns(
        here=count / count.sum().over("cluster"), usual=count.sum().over("value") / count.sum()
    )
    return [
        (cluster, (here - usual) / (np.sqrt(usual * (1 - usual)) or 1), f"{value[:LONGEST_TEXT]} ({usual:.1%} of all)")
        for cluster, value, _, here, usual in shares.filter(pl.col("here") > 0.5).iter_rows()
    ]


def _short(value: float) -> str:
    return f"{value:,.0f}" if 100 <= abs(value) < 1e12 else f"{value:.3g}"
