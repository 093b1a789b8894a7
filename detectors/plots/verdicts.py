"""What each threshold makes of the items that have a verdict."""

import numpy as np
import polars as pl

from detectors.core.archive import Tree
from detectors.core.words import Verdict
from detectors.plots.ladder import SCORES
from detectors.plots.marks import MOST_MARKS


def verdict_ladder(judged: pl.DataFrame) -> Tree:
    """How many malicious and expected items a threshold flags: those of the first step at or above it."""
    steps = np.union1d([0, *SCORES], judged["score"].top_k(MOST_MARKS).to_numpy())

    def flagged(verdict: Verdict) -> np.ndarray:
        scores = np.sort(judged.filter(verdict=verdict.value)["score"].to_numpy())
        return len(scores) - scores.searchsorted(steps)

    return {"steps": steps, "malicious": flagged(Verdict.MALICIOUS), "expected": flagged(Verdict.EXPECTED)}
