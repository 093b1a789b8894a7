from typing import Self

import numpy as np

from detectors.algorithms.arrays import explanation, packed, unpacked
from detectors.algorithms.base import Detector
from detectors.algorithms.distinct import Distinct
from detectors.algorithms.neighbours.pairwise import Pairwise
from detectors.algorithms.rbf import Rbf, likeness
from detectors.algorithms.svm_solver import Solution, solve
from detectors.core.parameters import Parameter
from detectors.core.points import Floats, Points

NU = 0.2
# Scoring compares every point with every support vector. The sample's size keeps those pairs within this.
PAIRS, SMALLEST_SAMPLE, SAMPLE = 800_000_000, 4000, 10_000
# With settings that were asked for, the fit is exact until support vectors times points would pass this.
MOST_PAIRS = 4_000_000_000


class Svm(Detector):
    """Draws a boundary around most points under an RBF kernel. `raw` is minus the decision function."""

    name = "svm"
    parameters = (
        Parameter("nu", float, f"The largest share of items outside the boundary. By default {NU}.", at_most=1),
        Parameter("gamma", float, "How tightly the boundary follows the items. By default from their spread."),
    )
    own_terms: Floats  # what each point of the last `fit_raw` adds to the kernel sum at its own place

    def fit(self, points: Points, weights: Floats | None = None) -> Self:
        self.learn(Distinct.among(points, weights))
        return self

    def fit_raw(self, points: Points) -> Floats:
        distinct = Distinct.among(points)
        chosen, (alphas, sums, boundary) = self.learn(distinct)
        raw = np.empty(len(chosen)) if chosen.all() else distinct.each(self.decide)
        # A sampled point stands for many, but only its true weight may vouch for itself.
        own = np.zeros(len(chosen))
        own[chosen] = np.minimum(alphas, distinct.weights[chosen])
        raw[chosen] = boundary - sums + alphas - own[chosen]
        self.own_terms = (own / distinct.weights)[distinct.of_row]
        return raw[distinct.of_row]

    def raw(self, points: Points) -> Floats:
        distinct = Distinct.among(points)
        return distinct.each(self.decide)[distinct.of_row]

    def held_out_raw(self, points: Points, raw: Floats) -> Floats:
        return raw + self.own_terms

    @property
    def ceiling(self) -> float:
        return self.fitted["boundary"]

    def explain(self, points: Points) -> Points:
        """The squared gaps to a mean of the support vectors, each counted as much as it vouches for the point."""
        vectors, alphas = Pairwise(unpacked(self.fitted["vectors"])), self.fitted["alphas"]

        def vouched(_: slice, squared: Floats) -> Floats:
            squared[(squared == 0) & squared.any(axis=1, keepdims=True)] = np.inf  # the point itself
            pull = alphas * likeness(squared - squared.min(axis=1, keepdims=True), self.fitted["gamma"])
            return pull / pull.sum(axis=1, keepdims=True) @ vectors.points

        return explanation(lambda batch: (batch - vectors.map(vouched, batch)) ** 2, points)

    def learn(self, distinct: Distinct) -> tuple[np.ndarray, Solution]:
        """Find the boundary. Returns which of the distinct points it was fitted on, and the solution for those."""
        nu, count = self.settings["nu"] or NU, len(distinct.weights)
        gamma = self.settings["gamma"] or 1 / distinct.spread(0.5) ** 2
        enough = min(max(int(PAIRS / nu / count), SMALLEST_SAMPLE), SAMPLE)
        most = max(int(MOST_PAIRS / nu / count), enough) if any(self.settings.values()) else enough
        chosen, points, weights = distinct.sample(most)
        solution = solve(points, weights, nu, gamma)
        supports = solution.alphas > 0
        self.fitted = {
            "nu": nu,
            "gamma": gamma,
            "boundary": solution.boundary,
            "vectors": packed(points[supports]),
            "alphas": solution.alphas[supports],
            "notes": distinct.notes_on_sample(most),
        }
        return chosen, solution

    def decide(self, points: Points) -> Floats:
        vectors = unpacked(self.fitted["vectors"])
        return self.fitted["boundary"] - Rbf(points, self.fitted["gamma"], vectors).sums(vectors, self.fitted["alphas"])
