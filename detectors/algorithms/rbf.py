from __future__ import annotations

import numpy as np

from detectors.algorithms.arrays import BATCH_CELLS, batches, dense, middle_of
from detectors.algorithms.neighbours.pairwise import Pairwise, squared_lengths
from detectors.core.points import Floats, Points

# Up to this γ·|x - centre|², float32 dot products give the kernel to five digits.
NEAR = 64
# Below this exponent the kernel is nothing, and float32 would turn slow.
FLOOR = -60


class Rbf:
    """Weighted sums of the kernel exp(-γ·|x - y|²) at some fixed points x."""

    def __init__(self, points: Points, gamma: float, around: Points | None = None) -> None:
        """Points are centred on the middle of `around`, or else on their own."""
        self.points, self.gamma = points, gamma
        self.far = np.arange(points.shape[0])
        if isinstance(points, np.ndarray):
            self.centre = middle_of(points if around is None else around)
            self.left = self.lifted(points)
            self.far = np.flatnonzero(self.left[:, -1] > NEAR)

    def lifted(self, points: Floats) -> Floats:
        """Rows of (x, 1, |x|²), scaled so that one matrix product gives the exponents."""
        lifted = np.ones((len(points), points.shape[1] + 2), np.float32)
        for rows, batch in batches(points):
            lifted[rows, :-2] = np.clip((batch - self.centre) * np.sqrt(self.gamma), -1e9, 1e9)
        lifted[:, -1] = squared_lengths(lifted[:, :-2])
        return lifted

    def sums(self, sources: Points, weights: Floats) -> Floats:
        sums = np.zeros(self.points.shape[0])
        if len(self.far) < len(sums):
            lifted, single = self.lifted(dense(sources)), weights.astype(np.float32)
            right = np.column_stack([2 * lifted[:, :-2], -lifted[:, -1], -lifted[:, -2]])
            for first in range(0, len(single), width := 512):
                some = slice(first, first + width)
                for start in range(0, len(sums), size := BATCH_CELLS // len(single[some])):
                    tile = self.left[start : start + size] @ right[some].T
                    sums[start : start + size] += np.exp(np.clip(tile, FLOOR, 0, out=tile), out=tile) @ single[some]
        if len(self.far) and len(weights):
            for rows, squared in Pairwise(sources).tiles(self.points[self.far]):
                sums[self.far[rows]] = likeness(squared, self.gamma) @ weights
        return sums

    def from_some(self, rows: np.ndarray, weights: Floats) -> Floats:
        return self.sums(self.points[rows], weights)

    def among(self, rows: np.ndarray) -> Floats:
        return likeness(Pairwise(self.points[rows]).squared(self.points[rows]), self.gamma)


def likeness(squared: Floats, gamma: float) -> Floats:
    return np.exp(-gamma * np.minimum(squared, -FLOOR / gamma))
