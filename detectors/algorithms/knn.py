from functools import cached_property
from typing import Self

import numpy as np

from detectors.algorithms.arrays import dense, explanation, packed, row_runs, unpacked
from detectors.algorithms.base import Detector
from detectors.algorithms.distinct import Distinct
from detectors.algorithms.neighbours import Index, index_of
from detectors.algorithms.neighbours.sparse_index import counted, points_needed
from detectors.core.parameters import Parameter
from detectors.core.points import Floats, Points

# Attacks come in clumps, and a clump smaller than k cannot hide its members.
SHARE, FEWEST = 0.02, 5
# With k a share of the points, a sample has the same neighbourhoods. Its size keeps the pairs to compare within this.
PAIRS, SMALLEST_SAMPLE, LARGEST_SAMPLE = 1_000_000_000, 1024, 8192
# A k that was asked for is exact until all points together have this many neighbours.
MOST_NEIGHBOURS = 500_000_000


class Knn(Detector):
    """`raw` is the sum of the distances to the k nearest other points."""

    name = "knn"
    parameters = (Parameter("k", int, "How many neighbours to measure the distance to. By default 2% of the items."),)

    def fit(self, points: Points, weights: Floats | None = None) -> Self:
        self.learn(Distinct.among(points, weights))
        return self

    def fit_raw(self, points: Points) -> Floats:
        distinct = Distinct.among(points)
        chosen = self.learn(distinct)
        # A point's twins are its nearest neighbours. It meets itself too, with the weight it has in the sample.
        wanted = np.maximum(self.fitted["k"] - (distinct.weights - 1), 0)
        wanted[chosen] += self.fitted["weights"]
        wanted = np.maximum(wanted, 1)
        if chosen.all():
            return self.index.distance_sums(None, wanted)[distinct.of_row]
        sums = [self.index.distance_sums(distinct.points(some), wanted[some]) for some in row_runs(wanted)]
        return np.concatenate(sums)[distinct.of_row]

    def raw(self, points: Points) -> Floats:
        distinct = Distinct.among(points)
        return distinct.each(lambda some: self.index.distance_sums(some, self.fitted["k"]))[distinct.of_row]

    def held_out_raw(self, points: Points, raw: Floats) -> Floats:
        return raw

    def explain(self, points: Points) -> Points:
        """Each neighbour's distance, shared among the coordinates as their squared gaps are."""
        known, weights = unpacked(self.fitted["points"]), self.fitted["weights"]
        k = self.fitted["k"] + weights.min()  # a fitted point finds itself first

        def parts(batch: Floats) -> Floats:
            for point, indices in zip(batch, self.index.nearest(batch, points_needed(k, weights))[1], strict=True):
                shares = counted(weights[indices], k)
                point[:] = shared_distances(point, known[indices[shares > 0]], shares[shares > 0])
            return batch

        return explanation(parts, points)

    def learn(self, distinct: Distinct) -> np.ndarray:
        """Keep the distinct points or a sample of them. Returns which were kept."""
        total, count = distinct.weights.sum(), len(distinct.weights)
        asked = self.settings["k"]
        k = max(min(asked or max(round(SHARE * total), FEWEST), int(total) - 1), 1)
        enough = min(max(PAIRS // count, SMALLEST_SAMPLE), LARGEST_SAMPLE)
        most = MOST_NEIGHBOURS // min(k, count) if asked else enough
        chosen, points, weights = distinct.sample(most)
        notes = distinct.notes_on_sample(most)
        if asked and asked > k:
            notes.append(f"k is {k:,}, not {asked:,}: there are no more other items.")
        self.fitted = {"k": k, "points": packed(points), "weights": weights, "notes": notes}
        vars(self).pop("index", None)
        return chosen

    @cached_property
    def index(self) -> Index:
        return index_of(unpacked(self.fitted["points"]), self.fitted["weights"])


def shared_distances(point: Floats, neighbours: Points, weights: Floats) -> Floats:
    used = slice(None) if isinstance(neighbours, np.ndarray) else np.union1d(neighbours.indices, point.nonzero()[0])
    squares = (dense(neighbours[:, used]) - point[used]) ** 2
    distances, parts = np.sqrt(squares.sum(axis=1)), np.zeros_like(point)
    parts[used] = weights / np.where(distances > 0, distances, np.inf) @ squares
    return parts
