from functools import cached_property
from typing import Self

import numpy as np

from detectors.algorithms.arrays import BULK_ROWS, LARGEST, dense, explanation, is_sparse, packed, row_runs, unpacked
from detectors.algorithms.base import Detector
from detectors.algorithms.distinct import Distinct
from detectors.algorithms.neighbours import Index, index_of
from detectors.algorithms.neighbours.pairwise import Pairwise
from detectors.core.parameters import Parameter
from detectors.core.points import Floats, Points

NEAR_PAIRS = 1 / 3  # by default, this share of all pairs of unequal points are within the width
DENSE_SHARE = 0.95  # the largest clusters are dense until they hold this share of the items
# So that a point exactly `width` away is within it, however its distance is rounded.
ROUNDING = 1 + 1e-6
STEEPNESS = 4.5  # that of a bell curve for which the width is three standard deviations
SPARSE_ROWS = 8192  # at a time: their index holds several dense copies of the common columns
FEW = 256  # rows, among which the pass is made one by one


class Cluster(Detector):
    """One pass: a point founds a cluster unless an earlier centre is within `width`. Its cluster is the nearest.

    `raw` grows as the number of other points within `width` of that centre falls; distance breaks ties.
    """

    name = "cluster"
    parameters = (Parameter("width", float, "The radius of a cluster. By default it is taken from the data."),)

    def fit(self, points: Points, weights: Floats | None = None) -> Self:
        self.learn(Distinct.among(points, weights))
        return self

    def fit_raw(self, points: Points) -> Floats:
        distinct = Distinct.among(points)
        distances, clusters = self.learn(distinct)
        others = self.fitted["counts"][clusters[:, 0]] - 1
        # Without itself, a founder that nothing else is near would have no cluster.
        return self.figure(others, np.where(others > 0, distances[:, 0], distances[:, -1]))[distinct.of_row]

    def raw(self, points: Points) -> Floats:
        distinct = Distinct.among(points)
        distances, clusters = (only[distinct.of_row, 0] for only in self.nearest_centres(distinct))
        return self.figure(self.fitted["counts"][clusters] * self.is_within(distances), distances)

    def held_out_raw(self, points: Points, raw: Floats) -> Floats:
        """A founder that leaves no other point uncovered would, if it came last, be outside every cluster."""
        distinct = Distinct.among(points)
        distances, clusters = self.nearest_centres(distinct)
        in_one_only = ~self.is_within(distances[:, -1])
        dependants = np.bincount(clusters[:, 0], distinct.weights * in_one_only)
        outside = in_one_only & (dependants[clusters[:, 0]] == 1)
        return np.where(outside[distinct.of_row], self.figure(np.zeros(1), distances[distinct.of_row, -1]), raw)

    def explain(self, points: Points) -> Points:
        """The squared gaps to the nearest centre of a dense cluster, other than the point itself."""
        centres = unpacked(self.fitted["centres"])[self.fitted["dense"]]
        index = index_of(centres)

        def parts(batch: Floats) -> Floats:
            distances, indices = index.nearest(batch, min(2, centres.shape[0]))
            return (batch - dense(centres[np.where(distances[:, 0] > 0, indices[:, 0], indices[:, -1])])) ** 2

        return explanation(parts, points)

    def assign(self, points: Points) -> np.ndarray:
        """The cluster whose centre is nearest to each point."""
        distinct = Distinct.among(points)
        return self.nearest_centres(distinct)[1][distinct.of_row, 0]

    def cluster_raw(self) -> Floats:
        """Each cluster's figure, as its founder has it."""
        return self.figure(np.maximum(self.fitted["counts"] - 1, 0), np.zeros(1))

    def learn(self, distinct: Distinct) -> tuple[Floats, np.ndarray]:
        """Find the clusters. Returns each distinct point's two nearest centres."""
        weights, counted = distinct.weights, np.flatnonzero(distinct.weights)
        width = self.settings["width"] or distinct.spread(NEAR_PAIRS)
        centres = distinct.source[founders(distinct.source, distinct.rows[counted], width * ROUNDING)]
        counts = np.zeros(centres.shape[0])
        for some in (counted[run] for run in row_runs(counted, SPARSE_ROWS if is_sparse(centres) else BULK_ROWS)):
            counts += index_of(distinct.points(some), weights[some]).count_within(centres, width * ROUNDING)
        self.fitted = {"width": width, "centres": packed(centres), "counts": counts, "total": weights.sum()}
        vars(self).pop("index", None)

        distances, clusters = self.nearest_centres(distinct)
        sizes = np.bincount(clusters[:, 0], weights, len(counts))
        by_count = np.argsort(-counts, kind="stable")
        last_dense = by_count[np.searchsorted(sizes[by_count].cumsum(), DENSE_SHARE * sizes.sum())]
        self.fitted |= {"sizes": sizes, "dense": counts >= counts[last_dense]}
        return distances, clusters

    def nearest_centres(self, distinct: Distinct) -> tuple[Floats, np.ndarray]:
        """The distances to each distinct point's two nearest centres (or only one), and their clusters."""
        count = min(2, len(self.fitted["counts"]))
        distances, clusters = np.hsplit(distinct.each(lambda some: np.hstack(self.index.nearest(some, count))), 2)
        return distances, clusters.astype(int)

    def is_within(self, distances: Floats) -> np.ndarray:
        return distances <= self.fitted["width"] * ROUNDING

    def figure(self, others: Floats, distances: Floats) -> Floats:
        """Minus the logarithm of the share of points that are near; nearness to the centre adds less than one point.

        Outside every cluster the share falls off as a bell curve would, so a far point stands out without limit.
        """
        widths = distances / np.maximum(self.fitted["width"], distances / LARGEST)
        share = (others + 1 - np.minimum(widths, 1) / 2) / (self.fitted["total"] + 1)
        return STEEPNESS * np.maximum(widths**2 - 1, 0) - np.log(share)

    @cached_property
    def index(self) -> Index:
        return index_of(unpacked(self.fitted["centres"]))


def founders(points: Points, rows: np.ndarray, width: float) -> np.ndarray:
    """Those of the rows that one pass, in order, makes centres. The early centres rule out later rows in bulk."""
    if len(rows) > FEW:
        cut = max(len(rows) // 8, FEW)
        early, later = founders(points, rows[:cut], width), rows[cut:]
        index = index_of(points[early])
        covered = [index.count_within(points[later[some]], width) for some in row_runs(later)]
        return np.concatenate([early, founders(points, later[np.concatenate(covered) == 0], width)])
    is_centre = np.ones(len(rows), bool)
    if len(rows) > 1:
        apart = Pairwise(points[rows]).squared(points[rows]) > width * width
        for row in range(len(rows)):
            if is_centre[row]:
                is_centre[row + 1 :] &= apart[row, row + 1 :]
    return rows[is_centre]
