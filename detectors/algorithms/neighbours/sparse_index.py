from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from detectors.algorithms.neighbours.pairwise import Pairwise
from detectors.core.points import Floats, Points


class SparseIndex:
    """The answers of `DenseIndex` for sparse points of many columns, in which no box could rule much out."""

    def __init__(self, points: Points, weights: Floats) -> None:
        self.points, self.weights, self.pairwise = points, weights, Pairwise(points)

    def distance_sums(self, queries: Points | None, k: Floats | float) -> Floats:
        wanted = np.full(self.or_own(queries).shape[0], k, float)
        sums = np.empty(len(wanted))
        for rows, distances, indices in self.closest(queries, points_needed(wanted.max(initial=0), self.weights)):
            sums[rows] = (distances * counted(self.weights[indices], wanted[rows, None])).sum(axis=1)
        return sums

    def count_within(self, queries: Points | None, radius: float) -> Floats:
        counts = np.empty(self.or_own(queries).shape[0])
        for rows, squared in self.pairwise.tiles(self.or_own(queries)):
            counts[rows] = (squared <= radius * radius) @ self.weights
        return counts

    def nearest(self, queries: Points | None, k: int) -> tuple[Floats, np.ndarray]:
        shape = (self.or_own(queries).shape[0], k)
        distances, indices = np.empty(shape), np.empty(shape, np.int64)
        for rows, some_distances, some_indices in self.closest(queries, k):
            distances[rows], indices[rows] = some_distances, some_indices
        return distances, indices

    def closest(self, queries: Points | None, k: int) -> Iterator[tuple[slice, Floats, np.ndarray]]:
        for rows, squared in self.pairwise.tiles(self.or_own(queries)):
            indices = squared.argmin(axis=1, keepdims=True) if k == 1 else squared.argpartition(k - 1, axis=1)[:, :k]
            chosen = np.take_along_axis(squared, indices, axis=1)
            order = chosen.argsort(axis=1)
            yield rows, np.sqrt(np.take_along_axis(chosen, order, 1)), np.take_along_axis(indices, order, 1)

    def or_own(self, queries: Points | None) -> Points:
        return self.points if queries is None else queries


def points_needed(k: float, weights: Floats) -> int:
    """How many points are sure to weigh k together."""
    return min(int(np.searchsorted(np.sort(weights).cumsum(), k)) + 1, len(weights))


def counted(weights: Floats, k: Floats | float) -> Floats:
    """How much of each neighbour, nearest first, is among the first k."""
    return np.diff(np.minimum(weights.cumsum(axis=-1), k), prepend=0)
