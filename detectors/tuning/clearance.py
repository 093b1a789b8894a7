"""How far an item that was found expected vouches for another: never for a different thing, or a far larger one."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from detectors.core.points import Floats
from detectors.core.schema import FEATURE

# Each pair is where a clearance begins to fade, and where nothing is left of it.
ANGLE_DEGREES = (35, 60)
TIMES_THE_SCORE = (1.3, 1.8)
TIMES_THE_SIZE = (2, 4)
ORDINARY_QUANTILE = 0.95
ORDINARY_SCORE = 2


class Clearance:
    def __init__(self, items: pl.DataFrame, scores: Floats, points: Floats) -> None:
        """`points` are centred, so that each one's direction is the way in which its item is strange."""
        self.directions = (points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-12)).astype(np.float32)
        self.scores = np.maximum(scores, ORDINARY_SCORE)
        sizes = items.select(pl.col("events"), pl.selectors.starts_with(FEATURE)).cast(pl.Float32).fill_null(0)
        self.sizes = np.abs(np.nan_to_num(sizes.to_numpy()))
        sample = self.sizes[:: len(scores) // 2000 + 1]
        self.sizes = np.maximum(
            self.sizes, np.maximum(np.quantile(sample, ORDINARY_QUANTILE, axis=0), self.sizes.std(axis=0) + 1e-9)
        )

    def cover(self, rows: NDArray[np.intp], cleared: NDArray[np.intp]) -> Floats:
        """From 0 to 1, for each of `rows` and the cleared item beside it."""
        cosines = np.einsum("ij,ij->i", self.directions[rows], self.directions[cleared])
        angle = np.degrees(np.arccos(cosines.clip(-1, 1)))
        return (
            np.interp(angle, ANGLE_DEGREES, (1, 0))
            * np.interp(self.scores[rows] / self.scores[cleared], TIMES_THE_SCORE, (1, 0))
            * np.interp((self.sizes[rows] / self.sizes[cleared]).max(axis=1), TIMES_THE_SIZE, (1, 0))
        )
