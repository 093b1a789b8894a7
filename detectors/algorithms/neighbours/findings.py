"""What a search asks and what it has found so far, however it comes by its candidates.

Candidates come with float32 distances, which are quick but blur points that are far from the centre and near each
other. So float32 only rules points out, with a margin; a distance that it cannot vouch for is worked out again.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from detectors.algorithms.arrays import LARGEST
from detectors.algorithms.neighbours.heap import entry_of, offer, squared_of, weight_of
from detectors.core.kernels import kernel

HUGE = 1e30  # a squared distance above this may come from clipped coordinates
MARGIN = 2.0**-12

# The callers own every array, so counting references to them would be wasted work.
search_kernel = partial(kernel, error_model="numpy", _nrt=False)


class Side(NamedTuple):
    """The queries or the known points. A place is a position in `order`."""

    given: np.ndarray
    placed: np.ndarray  # float32, on the index's axes
    order: np.ndarray  # the row of those two at each place


class Findings(NamedTuple):
    """The arrays have an element for each place among the queries, but `weights` for each among the known."""

    queries: Side
    known: Side
    weights: np.ndarray
    scale: float  # what the index's axes multiply lengths by
    within: float  # if not negative, just count the weight within this squared distance
    blurs: np.ndarray  # the squared distance below which float32 is not trusted
    bounds: np.ndarray  # the squared distance beyond which a point is of no interest
    spare: np.ndarray  # the weight found less the weight wanted; in the end, the answer
    sizes: np.ndarray
    heaps: np.ndarray
    wrap: int  # a query's heap is at `place & wrap`, so that finished queries can hand theirs on

    def for_a_thread(self) -> "Findings":
        """Heaps that are handed on must be one thread's alone."""
        return self._replace(heaps=self.heaps.copy()) if self.wrap > 0 else self


@search_kernel(forceinline=True)
def consider(found: Findings, query: int, place: int, squared: float) -> None:
    blur, counting = found.blurs[query], found.within >= 0
    if not blur < squared < HUGE or (counting and found.within <= squared + MARGIN * (squared + blur)):
        a, b = found.queries.given[found.queries.order[query]], found.known.given[found.known.order[place]]
        squared = exactly(a, b) * found.scale**2
    if counting:
        found.spare[query] += found.weights[place] * (squared <= found.within)
        return
    heap = found.heaps[query & found.wrap]
    size, spare = offer(heap, found.sizes[query], found.spare[query], entry_of(squared, place), found.weights)
    found.sizes[query], found.spare[query] = size, spare
    if spare >= 0:
        farthest = squared_of(heap[0])
        found.bounds[query] = farthest + MARGIN * (farthest + blur) if farthest else -np.inf


@search_kernel(fastmath=True)
def exactly(a: np.ndarray, b: np.ndarray) -> float:
    squared = 0.0
    for axis in range(len(a)):
        gap = min(max(a[axis], -LARGEST), LARGEST) - min(max(b[axis], -LARGEST), LARGEST)
        squared += gap * gap
    return squared


@search_kernel()
def conclude(found: Findings, start: int, stop: int) -> None:
    """Turn these queries' heaps into sums of distances. Of the farthest point, only the weight wanted counts."""
    for query in range(start, stop if found.within < 0 else start):
        heap = found.heaps[query & found.wrap]
        total = -max(found.spare[query], 0) * np.sqrt(squared_of(heap[0]))
        for at in range(found.sizes[query]):
            total += weight_of(heap[at], found.weights) * np.sqrt(squared_of(heap[at]))
        found.spare[query] = total / found.scale
