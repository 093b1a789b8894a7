from functools import cached_property
from typing import Self

import numpy as np

from detectors.algorithms.arrays import LARGEST, dense, explanation, packed, row_runs, unpacked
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
        others = self.fitted["counts"][clusters] - 1
        # Without itself, a founder that nothing else is near would have no cluster.
        alone = np.flatnonzero(others == 0)
        if len(self.fitted["counts"]) > 1:
            distances[alone] = self.index.nearest(distinct.points[alone], 2)[0][:, 1]
        return self.figure(others, distances)[distinct.of_row]

    def raw(self, points: Points) -> Floats:
        distances, clusters = self.nearest_centres(points)
        inside = distances <= self.fitted["width"] * ROUNDING
        return self.figure(self.fitted["counts"][clusters] * inside, distances)

    def held_out_raw(self, points: Points, raw: Floats) -> Floats:
        """A founder that leaves no other point uncovered would, if it came last, be outside every cluster."""
        if len(self.fitted["counts"]) == 1:
            return raw
        distinct = Distinct.among(points)
        distances, clusters = self.index.nearest(distinct.points, 2)
        in_one_only = distances[:, 1] > self.fitted["width"] * ROUNDING
        dependants = np.bincount(clusters[:, 0], distinct.weights * in_one_only)
        outside = in_one_only & (dependants[clusters[:, 0]] == 1)
        return np.where(outside[distinct.of_row], self.figure(np.zeros(1), distances[distinct.of_row, 1]), raw)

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
        return self.nearest_centres(points)[1]

    def cluster_raw(self) -> Floats:
        """Each cluster's figure, as its founder has it."""
        return self.figure(np.maximum(self.fitted["counts"] - 1, 0), np.zeros(1))

    def learn(self, distinct: Distinct) -> tuple[Floats, np.ndarray]:
        """Find the clusters. Returns each distinct point's distance to its centre, and its cluster."""
        _, points, weights = distinct.sample(len(distinct.weights))  # all that weigh anything
        width = self.settings["width"] or distinct.spread(NEAR_PAIRS)
        centres = points[founders(points, np.arange(len(weights)), width * ROUNDING)]
        counts = np.zeros(centres.shape[0])
        for rows in row_runs(points):
            counts += index_of(points[rows], weights[rows]).count_within(centres, width * ROUNDING)
        self.fitted = {"width": width, "centres": packed(centres), "counts": counts, "total": weights.sum()}
        vars(self).pop("index", None)

        distances, clusters = (column[:, 0] for column in self.index.nearest(points, 1))
        sizes = np.bincount(clusters, weights, len(counts))
        by_count = np.argsort(-counts, kind="stable")
        last_dense = by_count[np.searchsorted(sizes[by_count].cumsum(), DENSE_SHARE * sizes.sum())]
        self.fitted |= {"sizes": sizes, "dense": counts >= counts[last_dense]}
        return distances, clusters

    def nearest_centres(self, points: Points) -> tuple[Floats, np.ndarray]:
        distinct = Distinct.among(points)
        distances, clusters = self.index.nearest(distinct.points, 1)
        return distances[distinct.of_row, 0], clusters[distinct.of_row, 0]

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
