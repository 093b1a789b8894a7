from typing import Any, Self, cast

import numpy as np

from detectors.algorithms.arrays import batches, bounded, by_batch, dense, explanation, row_runs, weights_of
from detectors.algorithms.base import Detector
from detectors.core.points import Floats, Points
from detectors.core.threads import side_by_side

SMALLEST_VARIANCE = 1e-200
SPARSE_ROWS = 8192  # at a time, since each value is copied several times


class Gaussian(Detector):
    """A bell curve for each feature. `raw` is minus the logarithm of the product of their densities."""

    name = "gaussian"

    def fit(self, points: Points, weights: Floats | None = None) -> Self:
        weights = weights_of(points, weights)
        total = weights.sum()
        mean, squares = mean_and_squares(points, weights)
        # A feature that never varied gets the variance that one item off by one unit would have given it.
        unit = np.where(mean == 0, 1, np.minimum(np.abs(mean), 1))
        variance = np.where(squares > 0, squares / (total - 1 if total > 1 else total), unit**2 / total)
        variance = np.maximum(variance, SMALLEST_VARIANCE)
        self.fitted = {"mean": mean, "variance": variance, "peak": np.log(2 * np.pi * variance).sum() / 2}
        return self

    def raw(self, points: Points) -> Floats:
        return self.fitted["peak"] + squared_deviations(points, self.fitted["mean"], self.fitted["variance"]) / 2

    def explain(self, points: Points) -> Points:
        mean, variance = self.fitted["mean"], self.fitted["variance"]
        return explanation(lambda batch: deviations(batch, mean, variance) ** 2 / 2, points)

    def refitted(self, points: Points, weights: Floats) -> Self:
        # The height of the peak shifts every figure alike: a fold's own would blur the comparison.
        other = super().refitted(points, weights)
        other.fitted["peak"] = self.fitted["peak"]
        return other


def deviations(values: Floats, mean: Floats, variance: Floats) -> Floats:
    return bounded((values - mean) / np.sqrt(variance))


def squared_deviations(points: Points, mean: Floats, variance: Floats) -> Floats:
    if isinstance(points, np.ndarray):
        return by_batch(lambda batch: np.einsum("ij,ij->i", away := deviations(batch, mean, variance), away), points)
    at_zero = deviations(np.zeros_like(mean), mean, variance) ** 2

    def beyond_zeros(some: Any) -> Floats:
        change, held = some.astype(np.float64), some.indices
        change.data = deviations(bounded(some.data), mean[held], variance[held]) ** 2 - at_zero[held]
        return change.sum(axis=1)

    return at_zero.sum() + np.concatenate([beyond_zeros(points[rows]) for rows in row_runs(points, SPARSE_ROWS)])


def mean_and_squares(points: Points, weights: Floats) -> tuple[Floats, Floats]:
    """Each column's mean, and its sum of squared differences from that: exactly 0 where it is constant."""
    first = dense(points[[weights.argmax()]])[0]
    mean = first + summed_gaps(points, weights, first, 1) / weights.sum()
    return mean, summed_gaps(points, weights, mean, 2)


def summed_gaps(points: Points, weights: Floats, origin: Floats, power: int) -> Floats:
    """Each column's weighted sum of (value - origin) to that power."""
    if isinstance(points, np.ndarray):
        parts = (weights[rows] @ (batch - origin) ** power for rows, batch in batches(points))
        return sum(parts, np.zeros(len(origin)))

    def of_run(rows: slice) -> Floats:
        some, shares = cast(Any, points[rows]), weights[rows]
        gaps = (bounded(some.data) - origin[some.indices]) ** power
        some.data = np.ones(some.nnz)
        has_zeros = (shares > 0) @ some < np.count_nonzero(shares)
        zeros = has_zeros * np.maximum(shares.sum() - shares @ some, 0)
        some.data = gaps
        return shares @ some + zeros * (-origin) ** power

    return np.sum(side_by_side(of_run, row_runs(points, SPARSE_ROWS)), axis=0)
