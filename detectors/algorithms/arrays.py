"""Treat dense and sparse points alike, in bounded memory."""

from collections.abc import Callable, Iterator

import numpy as np

from detectors.core.archive import Tree
from detectors.core.errors import InputError
from detectors.core.points import Floats, Points

# Values are held within this, so that sums of their squares stay finite.
LARGEST = 1e100
BATCH_CELLS = 1 << 18
BULK_ROWS = 65_536  # for work that needs a copy of its rows, but not the cache
# A sparse explanation keeps this many coordinates of each point.
EXPLAINED = 32


def is_sparse(points: Points) -> bool:
    return not isinstance(points, np.ndarray)


def bounded(values: Floats) -> Floats:
    clipped = np.clip(values, -LARGEST, LARGEST, dtype=np.float64)
    if np.isnan(clipped.sum()):
        raise InputError("A point holds NaN: fill in missing values, or let a feature map make the points.")
    return clipped


def dense(points: Points) -> Floats:
    """A float64 copy."""
    return bounded(points if isinstance(points, np.ndarray) else points.toarray())


def row_runs(points: Points, size: int = BULK_ROWS) -> list[slice]:
    """The rows, so many at a time; always at least one run."""
    count = points.shape[0]
    return [slice(start, min(start + size, count)) for start in range(0, max(count, 1), size)]


def batches(points: Points) -> Iterator[tuple[slice, Floats]]:
    """The rows as dense copies that fit in the processor's cache."""
    for rows in row_runs(points, max(BATCH_CELLS // max(points.shape[1], 1), 16)):
        yield rows, dense(points[rows])


def by_batch(figures: Callable[[Floats], Floats], points: Points) -> Floats:
    return np.concatenate([figures(batch) for _, batch in batches(points)])


def explanation(parts: Callable[[Floats], Floats], points: Points) -> Points:
    """Apply `parts` to dense batches; for sparse points, keep only each row's largest."""
    if not is_sparse(points):
        return by_batch(parts, points)
    from scipy.sparse import csr_array, vstack

    def largest(values: Floats) -> Floats:
        if values.shape[1] > EXPLAINED:
            np.put_along_axis(values, np.argpartition(-values, EXPLAINED)[:, EXPLAINED:], 0, axis=1)
        return values

    return vstack([csr_array(largest(parts(batch))) for _, batch in batches(points)], format="csr")


def weights_of(points: Points, weights: Floats | None) -> Floats:
    return np.ones(points.shape[0]) if weights is None else np.asarray(weights, dtype=np.float64)


def evenly(points: Points, most: int) -> Points:
    """At most so many rows, from all over."""
    count = points.shape[0]
    return points if count <= most else points[np.linspace(0, count - 1, most).astype(int)]


def middle_of(points: Points) -> Floats:
    """About each column's median, as a value that occurs in it, so that whole numbers stay whole around it."""
    return np.sort(sample := dense(evenly(points, 255)), axis=0)[len(sample) // 2]


def packed(points: Points) -> Tree:
    """Points as plain arrays, which can be saved."""
    if isinstance(points, np.ndarray):
        return {"dense": points}
    return {"parts": [points.data, points.indices, points.indptr], "shape": list(points.shape)}


def unpacked(tree: Tree) -> Points:
    if "dense" in tree:
        return tree["dense"]
    from scipy.sparse import csr_array

    return csr_array(tuple(tree["parts"]), shape=tuple(tree["shape"]))
