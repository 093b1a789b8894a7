"""Walk the tree with a packet of 64 queries that lie close together, so that each tile is fetched once for all.

Distances are float32 on rotated axes, which is fast but blurs points that are far from the centre and near each other.
So float32 only rules points out, with a margin; any distance that it cannot vouch for is worked out again in float64.
"""

from typing import NamedTuple

import numpy as np

from detectors.algorithms.arrays import LARGEST
from detectors.algorithms.neighbours.heap import entry_of, offer, squared_of, weight_of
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
from detectors.core.kernels import kernel

# A tile is abandoned once every one of its points is too far; that is checked after this many axes.
STRIDE = 16
DEEPEST = 256
# A squared distance is blurred below this share of the query's own squared length, and may be clipped above HUGE.
BLURRED, HUGE = 2.0**-16, 1e30
MARGIN = 2.0**-12


class Question(NamedTuple):
    queries: np.ndarray  # as given
    placed: np.ndarray  # on the tree's axes
    order: np.ndarray  # the query at each place; each run of 64 is a packet
    wanted: np.ndarray  # the weight of neighbours that each query needs
    within: float  # if not negative, just count the weight within this squared distance


class Known(NamedTuple):
    points: np.ndarray  # as given
    weights: np.ndarray  # by place in the tree
    scale: float  # what the tree's axes multiply lengths by


class Scratch(NamedTuple):
    packet: np.ndarray  # [axis, lane]
    centre: np.ndarray
    bounds: np.ndarray  # the squared distance beyond which each query has no interest
    blurs: np.ndarray
    spare: np.ndarray  # the weight found, less the weight wanted
    sizes: np.ndarray
    squares: np.ndarray
    stack: np.ndarray

    @classmethod
    def new(cls) -> "Scratch":
        single, double, whole = (np.empty((2, LANES), kind) for kind in (np.float32, np.float64, np.int64))
        packet = np.zeros((BOXED_AXES, LANES), np.float32)
        return cls(packet, np.empty(BOXED_AXES), single[0], *double, whole[0], single[1], np.empty(DEEPEST, np.int64))


@kernel(error_model="numpy", _nrt=False)
def search(
    tree: Tree,
    known: Known,
    question: Question,
    packets: tuple[int, int],
    work: Scratch,
    heaps: np.ndarray,
    answers: np.ndarray,
) -> None:
    """Answer some packets: each query's sum of distances or count, and its heap at its place modulo `len(heaps)`."""
    leaves, boxed = len(tree.tiles), tree.boxes.shape[1]
    for number in range(packets[0], packets[1]):
        first = number * LANES
        count = min(LANES, len(question.order) - first)
        begin(question, first, count, boxed, work)
        work.stack[0], depth = leaves if leaves > 1 else 0, 1
        while depth:
            depth -= 1
            node, gaps = work.stack[depth], spread(0)
            for axis in range(boxed):
                lanes = load(work.packet, axis * LANES)
                inside = clamp(lanes, spread(tree.boxes[node, axis, 0]), spread(tree.boxes[node, axis, 1]))
                gaps = add_squared_gap(gaps, lanes, inside)
            interested = at_most(gaps, load(work.bounds, 0))
            if interested and node >= leaves:
                lower, upper, axis = (
                    tree.forks[node - leaves, 0],
                    tree.forks[node - leaves, 1],
                    tree.forks[node - leaves, 2],
                )
                lower_first = 2 * work.centre[axis] < tree.boxes[lower, axis, 1] + tree.boxes[upper, axis, 0]
                work.stack[depth], work.stack[depth + 1] = (upper, lower) if lower_first else (lower, upper)
                depth += 2
            elif interested:
                visit(tree, known, question, first, node, interested, work, heaps)
        for lane in range(count):
            query, total = question.order[first + lane], work.spare[lane]
            if question.within < 0:
                row = first % len(heaps) + lane
                total = -max(total, 0) * np.sqrt(squared_of(heaps[row, 0]))
                for at in range(work.sizes[lane]):
                    total += weight_of(heaps[row, at], known.weights) * np.sqrt(squared_of(heaps[row, at]))
                total /= known.scale
            answers[query] = total


@kernel(forceinline=True, error_model="numpy", _nrt=False)
def begin(question: Question, first: int, count: int, boxed: int, work: Scratch) -> None:
    store(work.bounds, 0, spread(-1))
    for axis in range(boxed):
        total = 0.0
        for lane in range(count):
            work.packet[axis, lane] = question.placed[question.order[first + lane], axis]
            total += work.packet[axis, lane]
        work.centre[axis] = total / count
    for lane in range(count):
        length = 1 / HUGE
        for axis in range(question.placed.shape[1]):
            length += np.float64(question.placed[question.order[first + lane], axis]) ** 2
        work.blurs[lane] = length * BLURRED if length < HUGE else np.inf
        work.spare[lane], work.sizes[lane] = -question.wanted[question.order[first + lane]], 0
        work.bounds[lane] = np.inf if question.within < 0 else with_margin(question.within, work.blurs[lane])


@kernel(forceinline=True, error_model="numpy", _nrt=False)
def with_margin(squared: float, blur: float) -> float:
    return squared + MARGIN * (squared + blur)


@kernel(forceinline=True, error_model="numpy", _nrt=False)
def visit(
    tree: Tree,
    known: Known,
    question: Question,
    first: int,
    leaf: int,
    interested: int,
    work: Scratch,
    heaps: np.ndarray,
) -> None:
    axes, first_row = tree.tiles.shape[1], first % len(heaps)
    while interested:
        lane = first_lane(interested)
        interested &= interested - 1
        query, squares, near, done = np.uint64(question.order[first + lane]), spread(0), -1, 0
        while near and done < axes:
            for axis in range(done, min(done + STRIDE, axes)):
                value = spread(question.placed[query, np.uint64(axis)])
                squares = add_squared_gap(squares, value, load(tree.tiles, (leaf * axes + axis) * LANES))
            near, done = at_most(squares, spread(work.bounds[lane])), done + STRIDE
        if not near:
            continue
        store(work.squares, 0, squares)
        heap, size, spare = heaps[first_row + lane], work.sizes[lane], work.spare[lane]
        within, blur = question.within, work.blurs[lane]
        while near:
            at = first_lane(near)
            near &= near - 1
            place, squared = leaf * LANES + at, np.float64(work.squares[at])
            if not blur < squared < HUGE or 0 <= within <= with_margin(squared, blur):
                squared = exactly(question.queries, query, known.points, tree.order[place]) * known.scale**2
            if within < 0:
                size, spare = offer(heap, size, spare, entry_of(squared, place), known.weights)
            elif squared <= within:
                spare += known.weights[place]
        work.sizes[lane], work.spare[lane] = size, spare
        if within < 0 <= spare:
            farthest = squared_of(heap[0])
            work.bounds[lane] = with_margin(farthest, blur) if farthest else -1


@kernel(forceinline=True, error_model="numpy", _nrt=False)
def exactly(queries: np.ndarray, query: int, points: np.ndarray, point: int) -> float:
    squared = 0.0
    for axis in range(points.shape[1]):
        a, b = np.float64(queries[query, axis]), np.float64(points[point, axis])
        squared += (min(max(a, -LARGEST), LARGEST) - min(max(b, -LARGEST), LARGEST)) ** 2
    return squared
