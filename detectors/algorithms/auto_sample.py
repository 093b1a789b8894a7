"""The default detectors for records and traces compare every item with a sample, a block at a time."""

from collections.abc import Callable

import numpy as np

from detectors.core.points import Floats, Points
from detectors.core.threads import in_parallel

BLOCK = 2048


def draw(weights: Floats, most: int) -> np.ndarray:
    """Rows in random order, each as often as its weight says; at most so many."""
    marks = int(np.ceil(weights.sum()))
    chosen = np.random.default_rng(0).choice(marks, min(most, marks), replace=False)
    return np.searchsorted(weights.cumsum(), chosen * (weights.sum() / marks), "right")


def in_blocks(figures: Callable[[Points], Floats], points: Points) -> Floats:
    """The figures of all rows, made on all cores and in bounded memory."""

    def of_rows(start: int, stop: int) -> Floats:
        firsts = range(start, max(stop, 1), BLOCK)
        return np.concatenate([figures(points[first : min(first + BLOCK, stop)]) for first in firsts])

    return np.concatenate(in_parallel(of_rows, points.shape[0], at_least=BLOCK))
