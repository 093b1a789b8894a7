"""Exact nearest neighbours and counts within a radius, under the Euclidean distance."""

from __future__ import annotations

import numpy as np

from detectors.algorithms.arrays import is_sparse, weights_of
from detectors.algorithms.neighbours.dense_index import DenseIndex
from detectors.algorithms.neighbours.sparse_index import SparseIndex
from detectors.core.points import Floats, Points

Index = DenseIndex | SparseIndex
# Sparse points with no more columns than this are searched as dense ones.
FEW_COLUMNS = 128


def index_of(points: Points, weights: Floats | None = None) -> Index:
    """There must be at least one point, and every weight must be above zero."""
    kind = SparseIndex if is_sparse(points) and points.shape[1] > FEW_COLUMNS else DenseIndex
    return kind(points, weights_of(points, weights))


def nearest(points: Points, k: int, queries: Points | None = None) -> tuple[Floats, np.ndarray]:
    """The distances to each query's k nearest points, nearest first, and those points' rows; fewer if there are fewer.

    Without queries, each point's nearest others: its equal twins count, and it does not.
    """
    count = points.shape[0]
    if queries is not None:
        return index_of(points).nearest(queries, min(k, count))
    k = min(k, count - 1)
    distances, indices = index_of(points).nearest(None, k + 1)
    is_other = indices != np.arange(count)[:, None]
    is_other[is_other.all(axis=1), -1] = False  # more than k twins came before the point itself
    return distances[is_other].reshape(count, k), indices[is_other].reshape(count, k)
