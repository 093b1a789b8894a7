"""The default for traces: how rare a trace's runs are, plus how far its mix of calls is from any sizeable group's."""

import math
from functools import partial
from typing import Self

import numpy as np
from scipy import sparse

from detectors.algorithms.arrays import weights_of
from detectors.algorithms.auto_sample import draw, in_blocks
from detectors.algorithms.base import Detector
from detectors.core.points import Floats, Points

REFERENCES = 768
NEIGHBOUR_SHARE = 0.05  # attacks come in clumps, so a group smaller than this vouches for nobody
MOST_COMPARED, LEAST_COMPARED_WEIGHT = 384, 1e-4  # coordinates that the references hardly use bring nobody nearer
NEAR_SHARE = 1 / 3  # of a trace's neighbours: their own gaps say what gap is usual there
LEAST_GAP = 0.15
NOVELTY_WEIGHT = 20.0  # for the part of the mix that no other trace shares
PRECISION = 1 << 20  # times the references, it must fit in 31 bits
SAMPLE, SAMPLE_RUNS = 1 << 15, 1 << 23


class AutoTraces(Detector):
    """A run's surprise is -ln of the share of traces that hold it.

    A trace's mean surprise is taken as a multiple of the usual one, so order counts for much in a program that
    always keeps it, and for little where concurrent work shuffles it.
    """

    name = "auto"

    def fit(self, points: Points, weights: Floats | None = None) -> Self:
        points, weights = sparse.csr_array(points), weights_of(points, weights)
        holders = np.zeros(points.shape[1])
        for start in range(0, len(weights), SAMPLE):
            holders += weights[start : start + SAMPLE] @ presence(points[start : start + SAMPLE])
        self.fitted = {"holders": holders, "traces": weights.sum()}

        sample = points[draw(weights, min(SAMPLE, max(SAMPLE_RUNS * len(weights) // (points.nnz + 1), REFERENCES)))]
        references = representatives(directions(sample))
        weight = (references * references).mean(axis=0)
        compared = np.argsort(-weight, kind="stable")[:MOST_COMPARED]
        compared = np.sort(compared[weight[compared] >= LEAST_COMPARED_WEIGHT])
        self.fitted |= {
            "usual": max(self.surprises(sample, newcomers=0).sum() / sample.shape[0], 1 / weights.sum()),
            "compared": compared,
            "references": references[:, compared].toarray(),
        }
        self.fitted["gaps"] = gaps_of(self.nearest(references)[0])
        if points.shape[0] > REFERENCES:
            self.fitted["notes"] = [f"Every trace is compared with a sample of {REFERENCES:,}."]
        return self

    def raw(self, points: Points) -> Floats:
        return in_blocks(partial(self.figures, newcomers=1), sparse.csr_array(points))

    def fit_raw(self, points: Points) -> Floats:
        return in_blocks(partial(self.fit(points).figures, newcomers=0), sparse.csr_array(points))

    def held_out_raw(self, points: Points, raw: Floats) -> Floats:
        return raw

    def explain(self, points: Points) -> Points:
        points = sparse.csr_array(points)
        mix, references = directions(points), self.fitted["references"]
        nearest = self.nearest(mix)[1]
        usual = sparse.csr_array(sum(references[column] for column in nearest.T) / nearest.shape[1])
        gaps = mix - sparse.csr_array((usual.data, self.fitted["compared"][usual.indices], usual.indptr), mix.shape)
        return self.rarities(mix, newcomers=1) + sparse.diags_array(self.gap_weights(nearest)) @ (gaps * gaps)

    def figures(self, points: sparse.csr_array, newcomers: int) -> Floats:
        mix = directions(points)
        cosines, nearest = self.nearest(mix)
        return (self.rarities(mix, newcomers).sum(axis=1) + gaps_of(cosines) * self.gap_weights(nearest)).round(6)

    def gap_weights(self, nearest: np.ndarray) -> Floats:
        """A gap counts for more beside traces that are all alike than among those of a varied or seldom run program."""
        # The nearest may be the trace itself, whose own gap must not excuse it.
        others = nearest[:, 1:] if nearest.shape[1] > 1 else nearest
        near = others[:, : math.ceil(NEAR_SHARE * nearest.shape[1])]
        return 1 / (self.fitted["gaps"][near].mean(axis=1) + LEAST_GAP)

    def rarities(self, mix: sparse.csr_array, newcomers: int) -> sparse.csr_array:
        """Each run's part in its trace's mean surprise, and more for a run that hardly another trace holds."""
        surprises = self.surprises(mix, newcomers) / self.fitted["usual"]
        novelties = NOVELTY_WEIGHT * mix.data**2 / self.holders(mix, newcomers)
        return sparse.csr_array((surprises + novelties, mix.indices, mix.indptr), mix.shape)

    def surprises(self, points: sparse.csr_array, newcomers: int) -> Floats:
        runs = np.diff(points.indptr)
        return np.log((self.fitted["traces"] + 1) / self.holders(points, newcomers)) / np.repeat(runs, runs)

    def holders(self, points: sparse.csr_array, newcomers: int) -> Floats:
        """A trace counts among the holders of its own runs, whether it was fitted or is new."""
        return np.maximum(self.fitted["holders"][points.indices] + newcomers, 1)

    def nearest(self, mix: sparse.csr_array) -> tuple[Floats, np.ndarray]:
        """The cosines to each trace's nearest references, nearest first, and which those are."""
        references = self.fitted["references"]
        count = min(max(round(NEIGHBOUR_SHARE * len(references)), 3), len(references))
        cosines = mix[:, self.fitted["compared"]].toarray() @ references.T
        # Whole numbers hide the last bits, in which a matrix product depends on the size of its batch. With the
        # reference in their low digits, ties fall the same way every time.
        keys = np.rint(cosines * -PRECISION).astype(np.int32) * len(references) + np.arange(
            len(references), dtype=np.int32
        )
        keys.partition(count - 1)
        rounded, which = np.divmod(np.sort(keys[:, :count]), len(references))
        return rounded / -PRECISION, which


def gaps_of(cosines: Floats) -> Floats:
    """The square of the mean distance to the neighbours."""
    return np.sqrt(np.maximum(2 - 2 * cosines, 0)).mean(axis=1) ** 2


def presence(points: sparse.csr_array) -> sparse.csr_array:
    return sparse.csr_array((np.ones(points.nnz), points.indices, points.indptr), points.shape)


def directions(points: sparse.csr_array) -> sparse.csr_array:
    points = points.astype(np.float64)
    points.data /= np.repeat(np.sqrt((points * points).sum(axis=1)) + 1e-300, np.diff(points.indptr))
    return points


def representatives(mixes: sparse.csr_array) -> sparse.csr_array:
    """Evenly spaced in an order that keeps like with like: a random few would misjudge the size of small groups."""
    order = np.argsort((mixes * mixes) @ np.random.default_rng(0).random(mixes.shape[1]), kind="stable")
    count = min(REFERENCES, len(order))
    return mixes[order[((np.arange(count) + 0.5) * len(order) / count).astype(int)]]
