"""A threshold's trial on items that the fit has not seen, for when there are no labels."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from detectors import pipeline
from detectors.core.errors import InputError
from detectors.core.labels import in_baseline
from detectors.core.progress import Progress, silent
from detectors.model import Model

SLICES = 50  # 10,000 of 500,000 items
# A small log is cut into fewer slices, so that each holds something to judge.
FEWEST_SLICES, FEWEST_ITEMS = 5, 200
MOST_KEPT = 500


def slices_in(count: int) -> int:
    return min(max(count // FEWEST_ITEMS, FEWEST_SLICES), SLICES)


def slice_of(count: int, number: int) -> NDArray[np.bool_]:
    """Which items are in a slice, counted from 1. None is in two slices until all have had their turn."""
    lap, place = divmod(number - 1, slices_in(count))
    return np.random.default_rng(lap).permutation(count) % slices_in(count) == place


def held_out(
    model: Model, items: pl.DataFrame, labels: pl.DataFrame, number: int, progress: Progress = silent
) -> tuple[int, pl.DataFrame]:
    """A slice's size and its strangest items, with the score and `reason` that a fit on all the others gives them."""
    if items.height < FEWEST_SLICES:
        raise InputError(f"A hold-out review takes at least {FEWEST_SLICES} items, and this log has {items.height}.")
    inside = slice_of(items.height, number)
    scored = pipeline.refit(model, items, in_baseline(items, labels).to_numpy() & ~inside, progress)
    best = scored.items.filter(inside).sort("score", descending=True, maintain_order=True).head(MOST_KEPT)
    reasons = [first.text for first, *_ in pipeline.explain(scored.model, best)]
    return int(inside.sum()), best.with_columns(reason=pl.Series(reasons))


def around(ranked: pl.DataFrame, threshold: float, each_side: int) -> pl.DataFrame:
    """Of items in falling order of score, those just above the threshold and those just below."""
    flagged = int((ranked["score"] >= threshold).sum())
    return ranked[max(flagged - each_side, 0) : flagged + each_side]
