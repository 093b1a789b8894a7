from typing import Self

import numpy as np

from detectors.algorithms.arrays import batches, bounded, by_batch, dense, explanation, weights_of
from detectors.algorithms.base import Detector
from detectors.core.points import Floats, Points

SMALLEST_VARIANCE = 1e-200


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

    def refitted(self, points: Points) -> Self:
        # The height of the peak shifts every figure alike: a fold's own would blur the comparison.
        other = super().refitted(points)
        other.fitted["peak"] = self.fitted["peak"]
        return other


def deviations(values: Floats, mean: Floats, variance: Floats) -> Floats:
    return bounded((values - mean) / np.sqrt(variance))


def squared_deviations(points: Points, mean: Floats, variance: Floats) -> Floats:
    if isinstance(points, np.ndarray):
        return by_batch(lambda batch: np.einsum("ij,ij->i", away := deviations(batch, mean, variance), away), points)
    at_zero = deviations(np.zeros_like(mean), mean, variance) ** 2
    change, held = points.astype(np.float64), points.indices
    change.data = deviations(bounded(points.data), mean[held], variance[held]) ** 2 - at_zero[held]
    return at_zero.sum() + change.sum(axis=1)


def mean_and_squares(points: Points, weights: Floats) -> tuple[Floats, Floats]:
    """Each column's mean, and its sum of squared differences from that: exactly 0 where it is constant."""
    total, columns = weights.sum(), points.shape[1]
    first = dense(points[[weights.argmax()]])[0]
    if isinstance(points, np.ndarray):
        mean = first + sum(weights[rows] @ (batch - first) for rows, batch in batches(points)) / total
        return mean, sum((weights[rows] @ (batch - mean) ** 2 for rows, batch in batches(points)), np.zeros(columns))
    held, values, shares = points.indices, bounded(points.data), np.repeat(weights, np.diff(points.indptr))
    has_zeros = np.bincount(held, shares > 0, columns) < np.count_nonzero(weights)
    zeros = has_zeros * np.maximum(total - np.bincount(held, shares, columns), 0)
    mean = first + (np.bincount(held, shares * (values - first[held]), columns) - zeros * first) / total
    return mean, np.bincount(held, shares * (values - mean[held]) ** 2, columns) + zeros * mean**2
