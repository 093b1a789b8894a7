from typing import Self

import numpy as np

from detectors.algorithms.arrays import explanation, packed, unpacked
from detectors.algorithms.base import Detector
from detectors.algorithms.distinct import Distinct
from detectors.algorithms.neighbours.pairwise import Pairwise
from detectors.algorithms.rbf import Rbf, likeness
from detectors.algorithms.svm_solver import solve
from detectors.core.parameters import Parameter
from detectors.core.points import Floats, Points

NU = 0.2
SAMPLE = 10_000
# With settings that were asked for, the fit is exact until support vectors times points pass this.
MOST_PAIRS = 4_000_000_000


class Svm(Detector):
    """Draws a boundary around most points under an RBF kernel. `raw` is minus the decision function."""

    name = "svm"
    parameters = (
        Parameter("nu", float, f"The largest share of items outside the boundary. By default {NU}.", at_most=1),
        Parameter("gamma", float, "How tightly the boundary follows the items. By default from their spread."),
    )

    def fit(self, points: Points, weights: Floats | None = None) -> Self:
        self.learn(Distinct.among(points, weights))
        return self

    def fit_raw(self, points: Points) -> Floats:
        distinct = Distinct.among(points)
        alphas = self.learn(distinct)
        # A sampled point stands for many, but only its true weight should vouch for itself.
        own = np.minimum(alphas, distinct.weights)
        self.left_out = (own / distinct.weights)[distinct.of_row]
        return (self.decide(distinct.points) + alphas - own)[distinct.of_row]

    def raw(self, points: Points) -> Floats:
        distinct = Distinct.among(points)
        return self.decide(distinct.points)[distinct.of_row]

    def held_out_raw(self, points: Points, raw: Floats) -> Floats:
        """Without a point, the kernel sum at its place would lack its own term."""
        return raw + self.left_out

    def explain(self, points: Points) -> Points:
        """The squared gaps to the support vectors, each counted as much as it vouches for the point."""
        vectors, alphas = Pairwise(unpacked(self.fitted["vectors"])), self.fitted["alphas"]

        def parts(batch: Floats) -> Floats:
            for rows, squared in vectors.tiles(batch):
                squared[(squared == 0) & squared.any(axis=1, keepdims=True)] = np.inf  # the point itself
                pull = alphas * likeness(squared - squared.min(axis=1, keepdims=True), self.fitted["gamma"])
                batch[rows] = (batch[rows] - pull / pull.sum(axis=1, keepdims=True) @ vectors.points) ** 2
            return batch

        return explanation(parts, points)

    def learn(self, distinct: Distinct) -> Floats:
        """Find the boundary. Returns each distinct point's α."""
        nu, count = self.settings["nu"] or NU, len(distinct.weights)
        gamma = self.settings["gamma"] or 1 / distinct.spread(0.5) ** 2
        asked = any(self.settings.values())
        most = min(int((MOST_PAIRS / nu) ** 0.5), max(int(2 * MOST_PAIRS / nu / count), SAMPLE)) if asked else SAMPLE
        sample, alphas = distinct.thinned(most), np.zeros(count)
        alphas[sample > 0], boundary = solve(distinct.points[sample > 0], sample[sample > 0], nu, gamma)
        vectors = distinct.points[alphas > 0]
        self.fitted = {
            "nu": nu,
            "gamma": gamma,
            "boundary": boundary,
            "vectors": packed(vectors),
            "alphas": alphas[alphas > 0],
        }
        if count > most:
            self.fitted["notes"] = [
                f"The boundary was fitted on a weighted sample of {most:,} of the {count:,} distinct items."
            ]
        return alphas

    def decide(self, points: Points) -> Floats:
        vectors = unpacked(self.fitted["vectors"])
        return self.fitted["boundary"] - Rbf(points, self.fitted["gamma"], around=vectors).sums(
            vectors, self.fitted["alphas"]
        )
