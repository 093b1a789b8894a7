from __future__ import annotations

import numpy as np

from detectors.algorithms.neighbours.pairwise import Pairwise
from detectors.core.points import Floats, Points


class SparseIndex:
    """The answers of `DenseIndex` for sparse points of many columns, in which no box could rule much out."""

    def __init__(self, points: Points, weights: Floats) -> None:
        self.points, self.weights, self.pairwise = points, weights, Pairwise(points)

    def distance_sums(self, queries: Points | None, k: Floats | float) -> Floats:
        wanted = np.full(self.or_own(queries).shape[0], k, float)
        needed = points_needed(wanted.max(initial=0), self.weights)

        def sums(rows: slice, squared: Floats) -> Floats:
            distances, indices = closest(squared, needed)
            return (distances * counted(self.weights[indices], wanted[rows, None])).sum(axis=1)

        return self.pairwise.map(sums, self.or_own(queries))

    def count_within(self, queries: Points | None, radius: float) -> Floats:
        return self.pairwise.map(lambda _, squared: (squared <= radius * radius) @ self.weights, self.or_own(queries))

    def nearest(self, queries: Points | None, k: int) -> tuple[Floats, np.ndarray]:
        both = self.pairwise.map(lambda _, squared: np.hstack(closest(squared, k)), self.or_own(queries))
        return both[:, :k], both[:, k:].astype(int)

    def or_own(self, queries: Points | None) -> Points:
        return self.points if queries is None else queries


def closest(squared: Floats, k: int) -> tuple[Floats, np.ndarray]:
    indices = squared.argpartition(k - 1, axis=1)[:, :k]
    indices = np.take_along_axis(indices, np.take_along_axis(squared, indices, 1).argsort(axis=1), 1)
    return np.sqrt(np.take_along_axis(squared, indices, 1)), indices


def points_needed(k: float, weights: Floats) -> int:
    """How many points are sure to weigh k together."""
    return min(int(np.searchsorted(np.sort(weights).cumsum(), k)) + 1, len(weights))


def counted(weights: Floats, k: Floats | float) -> Floats:
    """How much of each neighbour, nearest first, is among the first k."""
    return np.diff(np.minimum(weights.cumsum(axis=-1), k), prepend=0)
