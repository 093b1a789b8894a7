"""Logs repeat themselves: equal points become one point with a weight, and too many points become a sample."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from detectors.algorithms.arrays import row_runs, weights_of
from detectors.algorithms.neighbours.pairwise import Pairwise
from detectors.core.kernels import kernel
from detectors.core.points import Floats, Points

GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ over the golden ratio: multiplying by it scatters bits well


@dataclass(frozen=True)
class Distinct:
    source: Points
    rows: np.ndarray  # where each distinct point first appears
    weights: Floats
    of_row: np.ndarray  # which distinct point each row is

    @classmethod
    def among(cls, points: Points, weights: Floats | None = None) -> Self:
        count = points.shape[0]
        if isinstance(points, np.ndarray):
            values, columns, edges = points, np.empty(0, np.int32), np.arange(count + 1) * points.shape[1]
        else:
            points = points if points.has_sorted_indices else points.sorted_indices()
            values, columns, edges = points.data, points.indices.astype(np.int32, copy=False), points.indptr
        values = np.require(values, np.result_type(values, np.float32), ["C", "W"]).ravel()
        first, table = np.empty(count, np.int64), np.full(3 * count + 1, -1)
        first_equal(Rows(values.view(np.int32), values.itemsize // 4, columns, edges.astype(np.int64)), table, first)
        is_first = first == np.arange(count)
        of_row = (is_first.cumsum() - 1)[first]
        summed = np.bincount(of_row, weights_of(points, weights)).astype(np.float64, copy=False)
        return cls(points, np.flatnonzero(is_first), summed, of_row)

    def points(self, which: np.ndarray | slice) -> Points:
        return self.source[self.rows[which]]

    def each(self, figures: Callable[[Points], np.ndarray]) -> np.ndarray:
        """The figures of every distinct point, without a copy of them all."""
        return np.concatenate([figures(self.points(some)) for some in row_runs(self.rows)])

    def thinned(self, most: int) -> Floats:
        """The weights of a fair sample of at most so many points; 0 for the others.

        A point heavier than the average member is always in, as it is; the light ones share the rest of the weight.
        """
        weights = self.weights
        if np.count_nonzero(weights) <= most:
            return weights
        heaviest = np.sort(weights)[::-1][:most]
        shares = (weights.sum() - heaviest.cumsum() + heaviest) / np.arange(most, 0, -1)
        share = shares[np.argmax(heaviest <= shares)]
        light = np.random.default_rng(0).permutation(np.flatnonzero(weights <= share))
        sample = weights.copy()
        sample[light] = share * np.diff(np.rint(weights[light].cumsum() / share), prepend=0)
        return sample

    def sample(self, most: int) -> tuple[np.ndarray, Points, Floats]:
        """Which points are in the fair sample, those points, and their weights there."""
        weights = self.thinned(most)
        chosen = weights > 0
        return chosen, self.points(chosen), weights[chosen]

    def notes_on_sample(self, most: int) -> list[str]:
        count = np.count_nonzero(self.weights)
        note = f"The detector was fitted on a weighted sample of {most:,} of the {count:,} distinct items."
        return [note] if count > most else []

    def spread(self, share: float) -> float:
        """The distance within which this share of the pairs of unequal points lie; 1 if there is no such pair."""
        _, points, weights = self.sample(512)
        squared = Pairwise(points).squared(points)
        apart = squared > 1e-200
        if not apart.any():
            return 1.0
        pairs = np.outer(weights, weights)[apart]
        return float(np.quantile(squared[apart], share, method="inverted_cdf", weights=pairs)) ** 0.5


class Rows(NamedTuple):
    words: np.ndarray  # the bits of the values
    words_a_value: int
    columns: np.ndarray  # of each value; empty for dense points
    edges: np.ndarray  # where each row's values begin


@kernel()
def first_equal(rows: Rows, table: np.ndarray, first: np.ndarray) -> None:
    """For each row, the first row equal to it. `table` is an empty hash table."""
    for row in range(len(first)):
        words, columns = parts_of(rows, row)
        slot = np.int64((mixed(words) + mixed(columns) * GOLDEN) >> np.uint64(32)) % len(table)
        while table[slot] >= 0:
            other_words, other_columns = parts_of(rows, table[slot])
            if equal(words, other_words) and equal(columns, other_columns):
                break
            slot = (slot + 1) % len(table)
        if table[slot] < 0:
            table[slot] = row
        first[row] = table[slot]


@kernel()
def parts_of(rows: Rows, row: int) -> tuple[np.ndarray, np.ndarray]:
    start, stop = rows.edges[row], rows.edges[row + 1]
    return rows.words[start * rows.words_a_value : stop * rows.words_a_value], rows.columns[start:stop]


@kernel()
def mixed(words: np.ndarray) -> np.uint64:
    total = np.uint64(0)
    for at in range(len(words)):
        word = (np.uint64(words[at]) + np.uint64(at + 1) * GOLDEN) * GOLDEN
        total += (word ^ word >> np.uint64(29)) * GOLDEN
    return total


@kernel()
def equal(a: np.ndarray, b: np.ndarray) -> bool:
    differences = len(a) != len(b)
    for at in range(min(len(a), len(b))):
        differences |= a[at] != b[at]
    return not differences
