"""What each threshold would flag, on steps so fine that the slider needs no server."""

import math

import numpy as np
import polars as pl

from detectors.core.archive import Tree
from detectors.core.points import Floats
from detectors.plots.marks import KEYS, marks_of, rows_at, strangest
from detectors.tuning.cases import case_curve
from detectors.tuning.thresholds import days_of

HIGHEST_DRAWN = 12
SCORES = np.concatenate([np.arange(1, 100 * HIGHEST_DRAWN) / 100, np.arange(HIGHEST_DRAWN, 101)])
BARS_A_DECADE = 10


def ladder(items: pl.LazyFrame) -> Tree:
    """The cases and flagged items at a threshold are those of the first step at or above it.

    Counts change only at an item's score, and every mark's score is a step: so among the marks they are exact.
    """
    scores = np.sort(items.select("score").collect()["score"].to_numpy())
    marks = rows_at(items.select(KEYS), strangest(items))
    lowest = _lowest(len(scores))
    steps = np.union1d(SCORES, marks["score"].to_numpy())
    steps = steps[steps >= lowest]
    high = items.select("entity", "start", "score").filter(pl.col("score") >= lowest).collect()
    return {
        "items": len(scores),
        "days": days_of(items.select(pl.min("start"), end=pl.max_horizontal(pl.max("start"), pl.max("end"))).collect()),
        "steps": steps,
        "cases": case_curve(high, steps),
        "flagged": len(scores) - scores.searchsorted(steps),
        "marks": marks_of(marks),
        "histogram": _histogram(scores),
    }


def _lowest(count: int) -> float:
    """One in ten, but lower in a tiny log, and never so low that it flags over 100,000 items."""
    decades = math.log10(max(count, 1))
    return round(max(min(decades - 2, 1), decades - 5, 0.1), 1)


def _histogram(scores: Floats) -> Tree:
    """How many items have each score, and how many would by chance alone. The last bar holds all that are higher."""
    counts = np.bincount((scores.clip(0, HIGHEST_DRAWN) * BARS_A_DECADE).astype(int))
    edges = np.arange(len(counts) + 1) / BARS_A_DECADE
    return {"edges": edges, "counts": counts, "by_chance": -np.diff(len(scores) * 10.0**-edges)}
