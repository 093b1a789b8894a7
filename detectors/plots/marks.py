"""The items that plots draw one by one: the strangest, in order, so that a threshold flags the first few."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from detectors.core.archive import Tree

MOST_MARKS = 1500
KEYS = ("entity", "start", "record", "row", "score")


def strangest(items: pl.LazyFrame) -> NDArray[np.intp]:
    """The positions of the highest scores, highest first."""
    ranked = items.select("score").with_row_index("item").top_k(MOST_MARKS, by=["score", "item"], reverse=[False, True])
    return ranked.sort("score", "item", descending=[True, False]).collect()["item"].to_numpy().astype(np.intp)


def rows_at(items: pl.LazyFrame, positions: NDArray[np.intp]) -> pl.DataFrame:
    """These items in this order, without holding the others in memory."""
    wanted = np.unique(positions)
    found = items.with_row_index("item").filter(pl.col("item").is_in(wanted.tolist())).drop("item")
    return found.collect(engine="streaming")[wanted.searchsorted(positions)]


def marks_of(items: pl.DataFrame) -> Tree:
    """What names and opens each item. A record's id is text, since JavaScript would round it."""
    start = pl.col("start").dt.to_string("%Y-%m-%dT%H:%M:%S%.fZ")
    return items.select("entity", start, pl.col("record").cast(pl.String), "row", "score").to_dict(as_series=False)


def spread_over(count: int, most: int) -> NDArray[np.intp]:
    """A fair sample of positions, the same on every run."""
    return np.sort(np.random.default_rng(0).choice(count, min(count, most), replace=False))
