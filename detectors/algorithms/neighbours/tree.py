"""A k-d tree whose leaves are tiles of 64 points, stored a coordinate at a time."""

from typing import NamedTuple

import numpy as np

from detectors.algorithms.neighbours.lanes import LANES
from detectors.core.kernels import kernel

# The axes are principal, so the first few hold most of any distance: only they are split on and boxed.
BOXED_AXES = 32
SAMPLED = 32


class Tree(NamedTuple):
    order: np.ndarray  # the point at each place
    tiles: np.ndarray  # [leaf, axis, lane]; NaN past the last point
    boxes: np.ndarray  # [node, axis, low or high]; the leaves come first
    forks: np.ndarray  # [node - leaves, (lower child, upper child, axis)]; the first is the root


def grow(points: np.ndarray) -> Tree:
    order, forks = arrange(points)
    leaves, axes = len(forks) + 1, points.shape[1]
    tree = Tree(order, aligned(leaves, axes), np.empty((2 * leaves - 1, min(axes, BOXED_AXES), 2), np.float32), forks)
    fill(tree, points)
    return tree


def arrange(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An order in which each run of 64 points lies close together, and the forks that lead to those runs."""
    order, forks = np.arange(len(points)), np.empty((max(len(points) - 1, 0) // LANES, 3), np.int64)
    split(points, order, forks, np.empty((len(forks) + 1, 2), np.int64), np.empty(len(points), np.float32))
    return order, forks


def aligned(leaves: int, axes: int) -> np.ndarray:
    """Tiles that start on a cache line, which doubles the speed of reading them."""
    room = np.full(leaves * axes * LANES + 16, np.nan, np.float32)
    start = -room.ctypes.data % 64 // 4
    return room[start : start + len(room) - 16].reshape(leaves, axes, LANES)


@kernel(error_model="numpy")
def split(points: np.ndarray, order: np.ndarray, forks: np.ndarray, spans: np.ndarray, values: np.ndarray) -> None:
    spans[0, 0], spans[0, 1], made = 0, len(points), 1
    for fork in range(len(forks)):
        start, stop = spans[fork, 0], spans[fork, 1]
        axis, mean = widest_axis(points, order, start, stop)
        below = 0
        for place in range(start, stop):
            values[place] = points[order[place], axis]
            below += values[place] < mean
        # Cutting near the mean parts clumps better than the median does; whole leaves waste no lanes.
        leaves = (stop - start + LANES - 1) // LANES
        least = max(1, leaves // 8)
        middle = start + LANES * min(max((below + LANES // 2) // LANES, least), leaves - least)
        select(values, order, start, stop - 1, middle)
        forks[fork, 2] = axis
        for side, (first, last) in enumerate(((start, middle), (middle, stop))):
            if last - first <= LANES:
                forks[fork, side] = first // LANES
            else:
                forks[fork, side], spans[made, 0], spans[made, 1] = len(forks) + 1 + made, first, last
                made += 1


@kernel(error_model="numpy")
def widest_axis(points: np.ndarray, order: np.ndarray, start: int, stop: int) -> tuple[int, float]:
    """The axis along which a sample of these points varies most, and its mean there."""
    best, best_mean, most = 0, 0.0, -1.0
    step = (stop - start) // SAMPLED
    for axis in range(min(points.shape[1], BOXED_AXES)):
        origin, total, squares = points[order[start], axis], 0.0, 0.0
        for number in range(SAMPLED):
            gap = np.float64(points[order[start + number * step], axis] - origin)
            total, squares = total + gap, squares + gap * gap
        if squares - total * total / SAMPLED > most:
            best, best_mean, most = axis, origin + total / SAMPLED, squares - total * total / SAMPLED
    return best, best_mean


@kernel(error_model="numpy")
def select(values: np.ndarray, order: np.ndarray, first: int, last: int, wanted: int) -> None:
    """Hoare's selection: afterwards no value before `wanted` is greater than any from it on."""
    while first < last:
        pivot, left, right = values[wanted], first, last
        while left <= right:
            while values[left] < pivot:
                left += 1
            while values[right] > pivot:
                right -= 1
            if left <= right:
                values[left], values[right] = values[right], values[left]
                order[left], order[right] = order[right], order[left]
                left, right = left + 1, right - 1
        if right < wanted:
            first = left
        if wanted < left:
            last = right


@kernel()
def fill(tree: Tree, points: np.ndarray) -> None:
    order, tiles, boxes, forks = tree
    for place in range(len(order)):
        for axis in range(points.shape[1]):
            tiles[place // LANES, axis, place % LANES] = points[order[place], axis]
    for leaf in range(len(tiles)):
        for axis in range(boxes.shape[1]):
            low = high = tiles[leaf, axis, 0]
            for lane in range(min(LANES, len(order) - leaf * LANES)):
                low, high = min(low, tiles[leaf, axis, lane]), max(high, tiles[leaf, axis, lane])
            boxes[leaf, axis, 0], boxes[leaf, axis, 1] = low, high
    for fork in range(len(forks) - 1, -1, -1):
        for axis in range(boxes.shape[1]):
            lower, upper = forks[fork, 0], forks[fork, 1]
            boxes[len(tiles) + fork, axis, 0] = min(boxes[lower, axis, 0], boxes[upper, axis, 0])
            boxes[len(tiles) + fork, axis, 1] = max(boxes[lower, axis, 1], boxes[upper, axis, 1])
