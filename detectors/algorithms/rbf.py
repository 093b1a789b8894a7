from __future__ import annotations

from itertools import product

import numpy as np

from detectors.algorithms.arrays import BATCH_CELLS, batches, middle_of, row_runs
from detectors.algorithms.neighbours.pairwise import Pairwise, squared_lengths
from detectors.core.points import Floats, Points
from detectors.core.threads import in_parallel

# Up to this γ·|x - centre|², float32 dot products give the kernel to five digits.
NEAR = 64
# Below this exponent the kernel is nothing, and float32 would turn slow.
FLOOR = -60
TILE = 512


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

    def lifted(self, points: Points) -> Floats:
        """Rows of (x, 1, |x|²), scaled so that one matrix product gives the exponents."""
        lifted = np.ones((points.shape[0], points.shape[1] + 2), np.float32)
        for rows, batch in batches(points):
            batch -= self.centre
            batch *= np.sqrt(self.gamma)
            np.clip(batch, -1e9, 1e9, out=lifted[rows, :-2])
        lifted[:, -1] = squared_lengths(lifted[:, :-2])
        return lifted

    def sums(self, sources: Points, weights: Floats) -> Floats:
        sums: Floats = np.zeros(self.points.shape[0])
        single = weights.astype(np.float32)
        if len(weights) and len(self.far) < len(sums):
            sums = self.near_sums(self.lifted(sources), single)
        if len(weights) and len(self.far):
            far = self.points if len(self.far) == len(sums) else self.points[self.far]
            sums[self.far] = Pairwise(sources).map(lambda _, squared: likeness(squared, self.gamma) @ single, far)
        return sums

    def near_sums(self, lifted: Floats, weights: Floats) -> Floats:
        right = np.column_stack([2 * lifted[:, :-2], -lifted[:, -1], -lifted[:, -2]])
        sums, runs = np.zeros(len(self.left)), row_runs(self.left, BATCH_CELLS // min(len(right), TILE))

        def some(start: int, stop: int) -> None:
            for rows, sources in product(runs[start:stop], row_runs(right, TILE)):
                sums[rows] += kernel_of(self.left[rows] @ right[sources].T) @ weights[sources]

        in_parallel(some, len(runs))
        return sums

    def from_some(self, rows: np.ndarray, weights: Floats) -> Floats:
        return self.sums(self.points[rows], weights)

    def among(self, rows: np.ndarray) -> Floats:
        return likeness(Pairwise(self.points[rows]).squared(self.points[rows]), self.gamma)


def likeness(squared: Floats, gamma: float) -> Floats:
    return kernel_of(np.multiply(np.minimum(squared, -FLOOR / gamma), -gamma, out=np.empty(squared.shape, np.float32)))


def kernel_of(exponents: Floats) -> Floats:
    return np.exp(np.clip(exponents, FLOOR, 0, out=exponents), out=exponents)
