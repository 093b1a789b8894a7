"""A ruler for each coordinate, on which bytes, rates and flags can be compared: a step is long if it is surprising."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from detectors.core.points import Floats

TYPICAL_SHARE = 0.75  # of the deviations from the median are within one unit
RARITY_WEIGHT = 1 / 3
KNOTS_A_NAT = 20
BELL_REACH = 1.4  # about how far the tail of a bell curve stands from its bulk
MOST_STRETCH = 2.0


@dataclass(frozen=True)
class Ruler:
    """A value's place is the log of its distance from the median, plus the log of how few values lie beyond it.

    Distance alone would miss a flag that is hardly ever set; rarity alone would not tell large from enormous.
    """

    median: float
    unit: float
    knots: Floats
    rarities: Floats  # zero at the median, negative below it
    beyond: float  # the rarity of a value outside all that were seen
    stretch: float = 1.0

    @classmethod
    def fit(cls, values: Floats) -> Self:
        distinct, counts = np.unique(values, return_counts=True)
        below = (counts.cumsum() - counts / 2) / len(values)
        rarities = np.where(below < 0.5, np.log(2 * below), -np.log(2 - 2 * below))
        middle = int(np.searchsorted(counts.cumsum(), len(values) / 2))
        median, rarities = float(distinct[middle]), rarities - rarities[middle]
        # A knot on both sides of each step keeps the place of a much repeated value exact.
        steps = np.flatnonzero(np.diff(np.floor(rarities * KNOTS_A_NAT)))
        kept = np.unique(np.concatenate([[0, middle, len(distinct) - 1], steps, steps + 1]))
        deviations = np.abs(values[values != median] - median)
        unit = max(float(np.quantile(deviations, TYPICAL_SHARE)), 1e-100) if len(deviations) else 1.0
        ruler = cls(median, unit, distinct[kept], rarities[kept], float(np.log(2 * len(values) + 1)))
        # A column whose tail stands clear of its bulk is the likelier to hold what we look for.
        bulk, tail = np.quantile(np.abs(ruler.place(values)), [TYPICAL_SHARE, 0.99])
        return replace(ruler, stretch=float(np.clip(tail / (bulk + 1) / BELL_REACH, 1, MOST_STRETCH)))

    def place(self, values: Floats) -> Floats:
        rarity = np.interp(values, self.knots, self.rarities, -self.beyond, self.beyond)
        return self.stretch * (np.arcsinh((values - self.median) / self.unit) + RARITY_WEIGHT * rarity)
