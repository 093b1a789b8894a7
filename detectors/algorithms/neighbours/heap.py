"""A query's nearest points so far, as a heap with the farthest on top.

An entry is one integer: the bits of a squared distance, with the last of them replaced by the point's place.
Such integers sort as their distances do.
"""

import numpy as np

from detectors.core.kernels import kernel

PLACE_BITS = 28
PLACE = (1 << PLACE_BITS) - 1


@kernel(forceinline=True)
def entry_of(squared: float, place: int) -> int:
    return np.float64(squared).view(np.int64) & ~PLACE | place  # type: ignore[return-value]


@kernel(forceinline=True)
def squared_of(entry: int) -> float:
    return np.int64(entry & ~PLACE).view(np.float64)


@kernel(forceinline=True)
def offer(heap: np.ndarray, size: int, spare: float, entry: int, weights: np.ndarray) -> tuple[int, float]:
    """Take a point if it is needed, and drop those that no longer are.

    `spare` is the weight held beyond what is wanted, so negative at first. Returns the new size and spare weight.
    """
    if spare >= 0 and entry > heap[0]:
        return size, spare
    spare += weight_of(entry, weights)
    if size and entry < heap[0] and spare >= weight_of(heap[0], weights):
        spare -= weight_of(heap[0], weights)
        replace_top(heap, size, entry)
    else:
        push(heap, size, entry)
        size += 1
    while size > 1 and spare >= weight_of(heap[0], weights):
        size, spare = size - 1, spare - weight_of(heap[0], weights)
        replace_top(heap, size, heap[size])
    return size, spare


@kernel(forceinline=True)
def weight_of(entry: int, weights: np.ndarray) -> float:
    return weights[entry & PLACE]


@kernel(forceinline=True)
def push(heap: np.ndarray, size: int, entry: int) -> None:
    at = size
    while at and heap[(at - 1) >> 1] < entry:
        heap[at] = heap[(at - 1) >> 1]
        at = (at - 1) >> 1
    heap[at] = entry


@kernel(forceinline=True)
def replace_top(heap: np.ndarray, size: int, entry: int) -> None:
    heap[size] = -1  # stands in for a missing second child
    at, child = 0, 1
    while child < size:
        # Unsigned indices spare the check for counting from the end.
        child += heap[np.uint64(child + 1)] > heap[np.uint64(child)]
        if heap[np.uint64(child)] <= entry:
            break
        heap[np.uint64(at)] = heap[np.uint64(child)]
        at, child = child, 2 * child + 1
    heap[np.uint64(at)] = entry
