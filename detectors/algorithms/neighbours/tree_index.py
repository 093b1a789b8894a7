from __future__ import annotations

import numpy as np

from detectors.algorithms.arrays import batches, dense, evenly, middle_of
from detectors.algorithms.neighbours.heap import PLACE
from detectors.algorithms.neighbours.lanes import LANES
from detectors.algorithms.neighbours.scan_index import points_needed
from detectors.algorithms.neighbours.search import Known, Question, Scratch, search
from detectors.algorithms.neighbours.tree import arrange, grow
from detectors.core.points import Floats, Points
from detectors.core.threads import in_parallel

# Squares of this can be summed in float32.
FARTHEST = 1e16
ROTATED_COLUMNS = 256


class Axes:
    """Centres points, scales them to about 1, and turns them so that the first axes hold most of their spread."""

    def __init__(self, points: Floats) -> None:
        sample = dense(evenly(points, 1024))
        self.centre = middle_of(sample)
        lengths = np.linalg.norm(sample - self.centre, axis=1)
        usual = np.quantile(lengths[lengths > 0], 0.9, method="lower") if lengths.any() else 1.0
        self.scale = 2.0 ** -max(round(np.log2(usual)), -100)
        # A few far points must not choose the axes.
        sample = (sample - self.centre) / np.maximum(lengths, usual)[:, None]
        sample -= sample.mean(axis=0)
        self.turn = np.linalg.eigh(-sample.T @ sample)[1] if points.shape[1] <= ROTATED_COLUMNS else None
        self.by_spread = np.argsort(-sample.var(axis=0), kind="stable")

    def place(self, points: Floats) -> Floats:
        placed = np.empty(points.shape, np.float32)
        for rows, batch in batches(points):
            batch -= self.centre
            batch *= self.scale
            turned = batch[:, self.by_spread] if self.turn is None else batch @ self.turn
            np.clip(turned, -FARTHEST, FARTHEST, out=placed[rows])
        return placed


class TreeIndex:
    """Exact answers about the neighbours of dense points. Where `queries` is None, the points ask about themselves."""

    def __init__(self, points: Points, weights: Floats) -> None:
        self.points, self.weights = plain(points), weights
        self.axes = Axes(self.points)
        self.placed = self.axes.place(self.points)
        self.tree = grow(self.placed)

    def distance_sums(self, queries: Points | None, k: Floats | float) -> Floats:
        return self.answer(self.question(queries, k), self.weights)[0]

    def count_within(self, queries: Points | None, radius: float) -> Floats:
        return self.answer(self.question(queries, 0, min(radius * self.axes.scale, 1e150) ** 2), self.weights)[0]

    def nearest(self, queries: Points | None, k: int) -> tuple[Floats, np.ndarray]:
        question = self.question(queries, k)
        heaps = self.answer(question, np.ones_like(self.weights), keep_heaps=True)[1][:, :k]
        entries = np.empty_like(heaps)
        entries[question.order] = heaps
        entries.sort(axis=1)
        return np.sqrt((entries & ~PLACE).view(np.float64)) / self.axes.scale, self.tree.order[entries & PLACE]

    def question(self, queries: Points | None, wanted: Floats | float, within: float = -1.0) -> Question:
        if queries is None:
            queries, placed, order = self.points, self.placed, self.tree.order
        else:
            queries = plain(queries)
            placed = self.axes.place(queries)
            order = arrange(placed)[0]
        return Question(queries, placed, order, np.full(len(order), wanted, np.float64), within)

    def answer(self, question: Question, weights: Floats, keep_heaps: bool = False) -> tuple[Floats, np.ndarray]:
        kind = np.result_type(self.points, question.queries)
        question = question._replace(queries=question.queries.astype(kind, copy=False))
        known = Known(self.points.astype(kind, copy=False), weights[self.tree.order], self.axes.scale)
        count = len(question.order)
        room = points_needed(question.wanted.max(initial=0), weights) + 4
        answers, kept = np.empty(count), np.empty((count * keep_heaps, room), np.int64)

        def some(start: int, stop: int) -> None:
            heaps = kept if keep_heaps else np.empty((LANES, room), np.int64)
            search(self.tree, known, question, (start, stop), Scratch.new(), heaps, answers)

        in_parallel(some, -(-count // LANES), at_least=4)
        return answers, kept


def plain(points: Points) -> Floats:
    """A writable row-major array of float32 or float64: the only two that the search is compiled for."""
    array = points if isinstance(points, np.ndarray) else points.toarray()
    return np.require(array, np.float32 if array.dtype == np.float32 else np.float64, "CW")
