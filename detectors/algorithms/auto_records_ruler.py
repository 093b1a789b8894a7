"""A ruler for each coordinate, on which bytes, rates and flags can be compared: a step is long if it is surprising."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from detectors.core.points import Floats

BULK, SHOULDER, TAIL = 2 / 3, 0.9, 0.99  # quantiles of the distance from the median
RARITY_WEIGHT = 0.1
KNOTS_A_NAT = 20
# The tail thins out tenfold every decade. Past so many of them a value is off the scale, and each one more adds a leap.
LEAST_DECADE, DECADES_ON_SCALE, LEAP, MOST_LEAPS = 0.3, 1.5, 3.0, 5.0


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
    tail: float
    decade: float

    @classmethod
    def fit(cls, values: Floats) -> Self:
        distinct, counts = np.unique(values, return_counts=True)
        middle = int(np.searchsorted(counts.cumsum(), len(values) / 2))
        median = float(distinct[middle])
        deviations = np.abs(values[values != median] - median) if len(distinct) > 1 else np.ones(1)
        unit, *farther = np.maximum(np.quantile(deviations, [BULK, SHOULDER, TAIL]), 1e-100).tolist()
        shoulder, tail = np.arcsinh(np.divide(farther, unit)).tolist()
        knots, rarities = rarity_curve(distinct, counts, middle)
        beyond = float(np.log(2 * len(values) + 1))
        return cls(median, unit, knots, rarities, beyond, tail, max(tail - shoulder, LEAST_DECADE))

    def place(self, values: Floats) -> Floats:
        distance = np.arcsinh((values - self.median) / self.unit)
        leaps = np.clip((np.abs(distance) - self.tail) / self.decade - DECADES_ON_SCALE, 0, MOST_LEAPS)
        rarity = np.interp(values, self.knots, self.rarities, -self.beyond, self.beyond)
        return distance + RARITY_WEIGHT * rarity + np.copysign(LEAP * leaps, distance)


def rarity_curve(distinct: Floats, counts: np.ndarray, middle: int) -> tuple[Floats, Floats]:
    """Some of the values, with -ln of the share that lies beyond each."""
    below = (counts.cumsum() - counts / 2) / counts.sum()
    rarities = np.where(below < 0.5, np.log(2 * below), -np.log(2 - 2 * below))
    # A knot on both sides of each step keeps the place of a much repeated value exact.
    steps = np.flatnonzero(np.diff(np.floor(rarities * KNOTS_A_NAT)))
    kept = np.unique(np.concatenate([[0, middle, len(distinct) - 1], steps, steps + 1]))
    return distinct[kept], rarities[kept] - rarities[middle]
