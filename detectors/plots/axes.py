"""An axis in standard deviations, labelled in a feature's own units.

A log's outliers lie hundreds of deviations out, where the bell would be a needle; so past a knee, distance is squeezed.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from detectors.core.points import Floats

KNEE = 5.0
SOFTNESS = 1.25
FARTHEST = 1e6
_SIZES = np.geomspace(1e-15, 1e18, 6000)
RULED_VALUES = np.concatenate([-_SIZES[::-1], [0], _SIZES])


def squeezed(deviations: ArrayLike) -> Floats:
    size = np.minimum(np.abs(deviations), FARTHEST)
    past = SOFTNESS * np.log1p(np.maximum(size - KNEE, 0) / SOFTNESS)
    return np.copysign(np.minimum(size, KNEE) + past, deviations)


def unsqueezed(positions: ArrayLike) -> Floats:
    size = np.abs(positions)
    return np.copysign(np.minimum(size, KNEE) + SOFTNESS * np.expm1(np.maximum(size - KNEE, 0) / SOFTNESS), positions)


@dataclass(frozen=True)
class Axis:
    name: str
    values: Floats  # every item's, NaN where it is missing
    deviations: Callable[[Floats], Floats]  # from values to standard deviations from the mean; increasing

    @cached_property
    def present(self) -> Floats:
        return self.values[~np.isnan(self.values)]

    @cached_property
    def is_whole(self) -> bool:
        return bool((self.present % 1 == 0).all())

    @cached_property
    def least(self) -> float:
        """The lowest value that the feature can be taken to have."""
        return 0 if (self.present >= 0).all() else -np.inf

    def position_of(self, values: ArrayLike) -> Floats:
        return squeezed(self.deviations(np.asarray(values, float)))

    def value_at(self, positions: ArrayLike) -> Floats:
        """NaN where no plausible number lies so far out."""
        return np.interp(unsqueezed(positions), self.deviations(RULED_VALUES), RULED_VALUES, np.nan, np.nan)

    def ticks(self, extent: float, count: int) -> dict[str, Floats]:
        """Round values at roughly even distances, on both sides of the mean."""
        targets, step = np.linspace(-extent, extent, count + 1, retstep=True)
        chosen: dict[float, float] = {}
        for target, exact in [(self.position_of([0])[0], 0), *zip(targets, self.value_at(targets), strict=True)]:
            values = self._roundings(exact)
            for value, position in zip(values, self.position_of(values), strict=True):
                is_clear = all(abs(position - other) > 0.7 * step for other in chosen.values())
                if is_clear and abs(position - target) <= step / 2 and abs(position) <= extent:
                    chosen[value] = position
                    break
        return {"values": np.array(sorted(chosen), float), "positions": np.array(sorted(chosen.values()), float)}

    def _roundings(self, exact: float) -> list[float]:
        """Ever closer ways to write a value."""
        if not exact >= self.least:
            return []
        power = np.ceil(np.log10(abs(exact) or 1))
        units = np.outer(10 ** (power - np.arange(12)), [1, 0.5, 0.2]).ravel()
        if self.is_whole:
            units = np.append(units[units > 1], 1)
        return [float(f"{value:.13g}") + 0 for value in np.round(exact / units) * units]
