"""How a sample thins out toward its top, judged without its highest values, which may be real anomalies."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from detectors.core.points import Floats

# Doubting more than one in a thousand would break the promise of a score of 3 on a clean log.
DOUBTED_SHARE, DOUBTED_COUNT = 1e-3, 10
# Above a light tail, a clump is a population of its own when it is this many times more than the tail can explain.
CLUMP_EXCESS = 10
CLUMP_SHARE, CLUMP_COUNT = 0.05, 300
TAIL_SHARE = 0.3
EDGE_MARGIN = 0.9  # short of one, so that scores still rise at the edge
SHAPES = np.linspace(-0.49, 1.51, 51)
SHAPE_SPREAD = 0.2  # before any evidence, around the exponential's 0
LIGHTEST_SHAPE = 0.03


@dataclass(frozen=True)
class Survival:
    values: Floats  # rising
    counts: Floats  # how many of the sample are at least as high as each

    @classmethod
    def of(cls, sample: Floats, weights: ArrayLike | None) -> Self:
        if weights is None:
            values, counts = np.unique(sample, return_counts=True)
        else:
            values, which = np.unique(sample, return_inverse=True)
            counts = np.bincount(which, np.asarray(weights, float))
        if not (seen := counts > 0).any():
            return cls(np.zeros(1), np.ones(1))
        return cls(values[seen], np.cumsum(counts[seen][::-1], dtype=float)[::-1])

    def trusted(self, light: bool) -> Self:
        """The part that can be taken for ordinary. The rest is counted, but how high it is is never used."""
        total = self.counts[0]
        doubted = max(total * DOUBTED_SHARE, min(DOUBTED_COUNT, total / 10))
        most = self.below(doubted)
        while light and (doubted := 1.5 * doubted) <= min(CLUMP_COUNT, CLUMP_SHARE * total):
            fewer = self.below(doubted)
            scale, shape = fewer.pareto(light)
            past = most.values > fewer.values[-1]
            explained = doubted * (1 + shape * (most.values[past] - fewer.values[-1]) / scale) ** (-1 / shape)
            if (most.counts[past] > CLUMP_EXCESS * explained).any():
                return fewer
        return most

    def below(self, count: float) -> Self:
        """All but the highest `count`, which stand as one value just above, even where the last is much repeated."""
        kept = np.count_nonzero(self.counts > count)
        last = self.values[kept - 1]
        spacing = last - self.values[kept - 2] if kept > 1 else 0.2 * max(abs(last), 1)
        # A new value passes the eleventh highest as often as if eleven lay above it, not ten.
        count += EDGE_MARGIN * min(self.counts[kept - 1] - count, 1, count / DOUBTED_COUNT)
        step = spacing / 2 * (1 - count / self.counts[kept - 1])
        edge = last + max(step, 1e-7 * abs(last), 1e-100)
        return type(self)(np.append(self.values[:kept], edge), np.append(self.counts[:kept], count))

    def pareto(self, light: bool) -> tuple[float, float]:
        """The scale at the highest value, and the shape, that suit the decade of chance below it."""
        reach = min(10 * self.counts[-1], TAIL_SHARE * self.counts[0])
        first = np.count_nonzero(self.counts >= reach) - 1
        values, counts = self.values[first:], self.counts[first:]
        width, fall = values[-1] - values[0], np.log(counts[0] / counts[-1])
        shape = LIGHTEST_SHAPE
        if not light:
            # Each shape takes the scale that leads from the first value's chance to the last one's.
            shapes = SHAPES[:, None]
            chances = (1 + np.expm1(shapes * fall) * (values - values[0]) / width) ** (-1 / shapes)
            evidence = (
                np.log(np.maximum(-np.diff(chances), 1e-300)) @ -np.diff(counts) - (SHAPES / SHAPE_SPREAD) ** 2 / 2
            )
            shape = max(float(np.average(SHAPES, weights=np.exp(evidence - evidence.max()))), shape)
        return float(width * shape / -np.expm1(-shape * fall)), shape
