"""All distances between two sets of points, dense or sparse, from their dot products."""

from collections.abc import Callable

import numpy as np

from detectors.algorithms.arrays import BATCH_CELLS, bounded, dense, is_sparse, middle_of, row_runs
from detectors.core.points import Floats, Points
from detectors.core.threads import side_by_side

# Dot products cancel: a squared distance below this share of a squared length is worked out again from differences.
CANCELLED = 1e-8
# A sparse column that this share of the points use is multiplied faster as a dense one.
COMMON = 1 / 24


class Pairwise:
    def __init__(self, points: Points) -> None:
        self.points = in_float64(points, is_sparse(points))
        if not isinstance(self.points, np.ndarray):
            self.is_common = np.bincount(self.points.indices, minlength=points.shape[1]) > COMMON * points.shape[0]
            self.rare = self.points[:, ~self.is_common].T.tocsr()
        else:
            self.centre = middle_of(points)
        common, lengths = self.parts(self.points)
        self.right = np.vstack([-2 * common.T, np.ones(len(lengths)), lengths])

    def parts(self, points: Points) -> tuple[Floats, Floats]:
        """The coordinates that are multiplied densely, and each point's squared length."""
        if isinstance(points, np.ndarray):
            centred = points - self.centre
            return centred, squared_lengths(centred)
        return points[:, self.is_common].toarray(), squared_lengths(points)

    def map(self, figures: Callable[[slice, Floats], np.ndarray], queries: Points) -> np.ndarray:
        """Join what `figures` makes of some rows of the queries and their squared distances to every point."""
        runs = row_runs(queries, max(2 * BATCH_CELLS // max(self.right.shape), 32))
        return np.concatenate(side_by_side(lambda rows: figures(rows, self.squared(queries[rows])), runs))

    def squared(self, queries: Points) -> Floats:
        queries = in_float64(queries, is_sparse(self.points))
        common, lengths = self.parts(queries)
        squared = np.column_stack([common, lengths, np.ones(len(lengths))]) @ self.right
        if is_sparse(queries):
            dots = (queries[:, ~self.is_common] @ self.rare).tocoo()
            squared[dots.row, dots.col] -= 2 * dots.data
        unsure = np.flatnonzero(squared < CANCELLED * lengths[:, None])
        for some in row_runs(unsure, BATCH_CELLS // len(self.right) + 1) if len(unsure) else ():
            rows, columns = np.divmod(unsure[some], squared.shape[1])
            squared[rows, columns] = squared_lengths(queries[rows] - self.points[columns])
        return squared


def squared_lengths(points: Points) -> Floats:
    return np.einsum("ij,ij->i", points, points) if isinstance(points, np.ndarray) else (points * points).sum(axis=1)


def in_float64(points: Points, sparse: bool) -> Points:
    if not sparse:
        return dense(points)
    from scipy.sparse import csr_array

    points = csr_array(points)
    return csr_array((bounded(points.data), points.indices, points.indptr), shape=points.shape)
