from __future__ import annotations

import numpy as np

from detectors.algorithms.neighbours import sweep, walk
from detectors.algorithms.neighbours.axes import Axes
from detectors.algorithms.neighbours.findings import HUGE, MARGIN, Findings, Side
from detectors.algorithms.neighbours.heap import PLACE
from detectors.algorithms.neighbours.lanes import LANES
from detectors.algorithms.neighbours.pairwise import squared_lengths
from detectors.algorithms.neighbours.sparse_index import points_needed
from detectors.algorithms.neighbours.tree import arrange, grow
from detectors.core.points import Floats, Points

# A sweep halves its work if every query can have a heap of its own within this many entries.
ROOMY = 20_000_000


class DenseIndex:
    """Exact answers about the neighbours of queries. Where `queries` is None, the points ask about themselves."""

    def __init__(self, points: Points, weights: Floats) -> None:
        points = plain(points)
        self.axes = Axes(points)
        placed = self.axes.place(points)
        self.tree = None if self.axes.turn is None else grow(placed)
        self.known = Side(points, placed, self.tree.order if self.tree else np.arange(len(points)))
        self.weights = weights[self.known.order]

    def distance_sums(self, queries: Points | None, k: Floats | float) -> Floats:
        """The sum of the distances to the nearest points that weigh k together; k may differ by query."""
        found = self.search(queries, k, self.weights)
        return by_row(found.spare, found)

    def count_within(self, queries: Points | None, radius: float) -> Floats:
        found = self.search(queries, 0, self.weights, within=min(radius * self.axes.scale, 1e150) ** 2)
        return by_row(found.spare, found)

    def nearest(self, queries: Points | None, k: int) -> tuple[Floats, np.ndarray]:
        """The distances and rows of the k nearest points, nearest first, whatever they weigh. There must be k."""
        found = self.search(queries, k, np.ones_like(self.weights), keep_heaps=True)
        entries = by_row(found.heaps[:, :k], found)
        entries.sort(axis=1)
        return np.sqrt((entries & ~PLACE).view(np.float64)) / self.axes.scale, self.known.order[entries & PLACE]

    def search(
        self, queries: Points | None, k: Floats | float, weights: Floats, within: float = -1.0, keep_heaps: bool = False
    ) -> Findings:
        asking, known = self.sides(queries)
        count, wanted = len(asking.order), np.full(len(asking.order), k, float)[asking.order]
        lengths = squared_lengths(asking.placed).astype(float)[asking.order] + 1 / HUGE
        blurs = np.where(lengths < HUGE, lengths * (walk.BLURRED if self.tree else sweep.BLURRED), np.inf)
        bounds = np.full(count + -count % LANES, -np.inf, np.float32)
        with np.errstate(over="ignore"):
            bounds[:count] = np.inf if within < 0 else within + MARGIN * (within + blurs)

        room = points_needed(wanted.max(initial=0), weights) + 4
        keep_heaps |= not self.tree and count * room < ROOMY
        rows = count if keep_heaps else LANES if self.tree else sweep.BLOCK
        heaps, wrap, sizes = np.empty((rows, room), np.int64), -1 if keep_heaps else rows - 1, np.zeros(count, np.int64)
        found = Findings(asking, known, weights, self.axes.scale, within, blurs, bounds, 0 - wanted, sizes, heaps, wrap)
        if self.tree:
            walk.walk(self.tree, found)
        else:
            sweep.sweep(found)
        return found

    def sides(self, queries: Points | None) -> tuple[Side, Side]:
        if queries is None:
            return self.known, self.known
        given = plain(queries)
        placed, kind = self.axes.place(given), np.result_type(given, self.known.given)
        order = arrange(placed)[0] if self.tree else np.arange(len(placed))
        known = self.known._replace(given=self.known.given.astype(kind, copy=False))
        return Side(given.astype(kind, copy=False), placed, order), known


def by_row(by_place: np.ndarray, found: Findings) -> np.ndarray:
    ordered = np.empty(by_place.shape, by_place.dtype)
    ordered[found.queries.order] = by_place
    return ordered


def plain(points: Points) -> Floats:
    """A writable row-major array of float32 or float64, the only two that the search is compiled for."""
    array = points if isinstance(points, np.ndarray) else points.toarray()
    if not array.shape[1]:
        array = np.zeros((len(array), 1), array.dtype)
    return np.require(array, np.float32 if array.dtype == np.float32 else np.float64, ["C", "W"])
