"""Walk the tree with packets of 64 queries that lie close together, so that a tile is fetched once for them all."""

import numpy as np

from detectors.algorithms.neighbours.findings import Findings, conclude, consider, search_kernel
from detectors.algorithms.neighbours.lanes import (
    LANES,
    add_squared_gap,
    at_most,
    clamp,
    first_lane,
    load,
    spread,
    store,
)
from detectors.algorithms.neighbours.tree import BOXED_AXES, Tree
from detectors.core.threads import in_parallel

# Differences lose little in float32: only below this share of a query's squared length are they blurred.
BLURRED = 2.0**-16
# A tile is abandoned once all its points are too far, which is checked after every so many axes.
STRIDE = 16
DEEPEST = 256  # no fork is more lopsided than 1 to 15, so no tree comes near this


def walk(tree: Tree, found: Findings) -> None:
    def some(start: int, stop: int) -> None:
        own = found.for_a_thread()
        packet, centre = np.zeros((BOXED_AXES, LANES), np.float32), np.empty(BOXED_AXES)
        walk_packets(tree, own, start, stop, packet, centre, np.empty(DEEPEST, np.int64), np.empty(LANES, np.float32))

    in_parallel(some, len(found.bounds) // LANES, at_least=4)


@search_kernel()
def walk_packets(
    tree: Tree,
    found: Findings,
    start: int,
    stop: int,
    packet: np.ndarray,
    centre: np.ndarray,
    stack: np.ndarray,
    squares: np.ndarray,
) -> None:
    leaves, boxes = len(tree.tiles), tree.boxes
    for first in range(start * LANES, stop * LANES, LANES):
        count = min(LANES, len(found.queries.order) - first)
        for axis in range(boxes.shape[1]):
            centre[axis] = 0
            for lane in range(count):
                packet[axis, lane] = found.queries.placed[found.queries.order[first + lane], axis]
                centre[axis] += packet[axis, lane] / count
        stack[0], depth = leaves if leaves > 1 else 0, 1
        while depth:
            depth -= 1
            node, gaps = stack[depth], spread(0)
            for axis in range(boxes.shape[1]):
                lanes = load(packet, axis * LANES)
                in_box = clamp(lanes, spread(boxes[node, axis, 0]), spread(boxes[node, axis, 1]))
                gaps = add_squared_gap(gaps, lanes, in_box)
            interested = at_most(gaps, load(found.bounds, first))
            if interested and node >= leaves:
                fork = tree.forks[node - leaves]
                lower_first = 2 * centre[fork[2]] < boxes[fork[0], fork[2], 1] + boxes[fork[1], fork[2], 0]
                stack[depth], stack[depth + 1] = fork[int(lower_first)], fork[int(not lower_first)]
                depth += 2
                continue
            while interested:
                query = first + first_lane(interested)
                interested &= interested - 1
                point = found.queries.placed[found.queries.order[query]]
                near = near_lanes(tree.tiles[node], point, found.bounds[query], squares)
                while near:
                    consider(found, query, node * LANES + first_lane(near), np.float64(squares[first_lane(near)]))
                    near &= near - 1
        conclude(found, first, first + count)


@search_kernel(forceinline=True)
def near_lanes(tile: np.ndarray, point: np.ndarray, bound: float, squares: np.ndarray) -> int:
    """The mask of the tile's points that are within the bound. If there are any, `squares` gets the distances."""
    lanes, near = spread(0), 0
    for done in range(0, len(point), STRIDE):
        for axis in range(done, min(done + STRIDE, len(point))):
            lanes = add_squared_gap(lanes, spread(point[np.uint64(axis)]), load(tile, axis * LANES))
        near = at_most(lanes, spread(bound))
        if not near:
            return 0
    store(squares, 0, lanes)
    return near
