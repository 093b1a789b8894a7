"""The nearest of a few thousand references by city-block distance, found by measuring them all."""

import numpy as np

from detectors.core.kernels import kernel
from detectors.core.points import Floats

ROWS_IN_CACHE = 64
SAME = 1e-5  # of a place's distance from the origin: float32's rounding, with room to spare


def nearest(places: Floats, references: Floats, count: int, named: int = 0) -> tuple[Floats, np.ndarray]:
    """The `count` smallest distances in order, and which references the first `named` of them lead to.

    One reference equal to the place is passed over, so that a record of the sample is measured as a new one would be.
    """
    count = min(count, len(references))
    distances, which = np.empty((len(places), count)), np.empty((len(places), named), np.intp)
    if not count:
        return distances, which
    columns, sizes = np.ascontiguousarray(references.T), np.abs(references).sum(axis=1)
    for start in range(0, len(places), ROWS_IN_CACHE):
        block = np.ascontiguousarray(places[start : start + ROWS_IN_CACHE])
        across, rows = np.tile(sizes, (len(block), 1)), np.arange(len(block))
        move_from_origin(block, columns, across)
        first = across.argmin(axis=1)
        is_own = across[rows, first] <= SAME * sizes[first]
        across[rows[is_own], first[is_own]] = np.inf
        distances[start + rows] = np.sort(np.partition(across, count - 1)[:, :count])
        for rank in range(named):
            which[start + rows, rank] = first = across.argmin(axis=1)
            across[rows, first] = np.inf
    return np.maximum(distances, 0), which


@kernel()
def move_from_origin(places: np.ndarray, columns: np.ndarray, across: np.ndarray) -> None:
    """Turn distances from the origin into distances from each place. Most of a record's coordinates are zero."""
    for row in range(len(places)):
        distances = across[row]
        for coordinate in range(len(columns)):
            own, theirs = places[row, coordinate], columns[coordinate]
            if own:
                for reference in range(len(distances)):
                    distances[reference] += abs(own - theirs[reference]) - abs(theirs[reference])
