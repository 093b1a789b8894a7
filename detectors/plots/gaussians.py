"""The Gaussian that the bell curve and the hill show, and how far from its peak each threshold lies."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from detectors.algorithms.gaussian import Gaussian
from detectors.algorithms.multivariate import Multivariate
from detectors.core.errors import InputError
from detectors.core.points import Floats
from detectors.core.schema import FEATURE
from detectors.core.tails import Tail
from detectors.features.normalisation import Normalisation, numbers_in
from detectors.model import Model
from detectors.plots.axes import Axis, squeezed
from detectors.plots.marks import spread_over

GAUSSIANS = (Gaussian.name, Multivariate.name)
MOST_TO_FIT = 200_000
NO_VALUES = np.zeros(0)
# From a feature and some of its values to its column among a detector's points, and those values there.
Coordinate = Callable[[str, Floats], tuple[int, Floats] | None]


@dataclass(frozen=True)
class GaussianView:
    """A Gaussian seen along one or two features, with the others at their means.

    Under the multivariate, those are the means that go with the values shown. So whatever lies past a line or outside
    the ring is flagged, and the ring tilts as the items do.
    """

    axes: list[Axis]
    correlation: float
    peak: float  # the raw figure of the means
    calibration: Tail
    is_own: bool  # the model's own Gaussian, and not one fitted for the plot

    @classmethod
    def of(cls, model: Model, items: pl.LazyFrame, features: Sequence[str]) -> Self:
        known = items.collect_schema()
        if missing := [name for name in features if FEATURE + name not in known]:
            raise InputError(f"This model has no feature {missing[0]!r}.")
        if len(set(features)) < len(features):
            raise InputError("Choose two different features.")
        table = items.select(FEATURE + name for name in features).collect()
        coordinate = model.features.coordinate
        if model.recipe.detector in GAUSSIANS and all(coordinate(name, NO_VALUES) for name in features):
            return cls._along(table, coordinate, model.detector.fitted, model.calibration, is_own=True)
        return cls._fitted_to(table)

    @classmethod
    def _fitted_to(cls, table: pl.DataFrame) -> Self:
        """Only the features in view count: rare ones among the rest would push every line out of the picture."""
        normalisation = Normalisation.fit(table[spread_over(table.height, MOST_TO_FIT)], "auto", {})
        points, gaussian = normalisation.points(table), Multivariate()
        calibration = Tail.fit(gaussian.fit_raw(points))
        return cls._along(
            table, lambda name, values: normalisation.coordinate(FEATURE + name, values), gaussian.fitted, calibration
        )

    @classmethod
    def _along(
        cls, table: pl.DataFrame, coordinate: Coordinate, fitted: dict, calibration: Tail, is_own: bool = False
    ) -> Self:
        columns, axes = zip(*(_axis(column, coordinate, fitted) for column in table), strict=True)
        return cls(list(axes), _correlation(fitted, columns), float(fitted["peak"]), calibration, is_own)

    def reach(self, scores: ArrayLike) -> Floats:
        """How far from the peak these thresholds lie, as drawn."""
        return squeezed(np.sqrt(2 * np.maximum(self.calibration.raw_at(scores) - self.peak, 0)))


def _axis(feature: pl.Series, coordinate: Coordinate, fitted: dict) -> tuple[int, Axis]:
    name = feature.name.removeprefix(FEATURE)

    def placed(values: Floats) -> tuple[int, Floats]:
        found = coordinate(name, values)
        assert found
        return found

    column = placed(NO_VALUES)[0]
    mean, spread = fitted["mean"][column], np.sqrt(fitted["variance"][column])
    return column, Axis(name, numbers_in(feature), lambda values: (placed(values)[1] - mean) / spread)


def _correlation(fitted: dict, columns: Sequence[int]) -> float:
    joint = list(fitted.get("joint", []))
    if len(columns) < 2 or not set(columns) <= set(joint):
        return 0
    (first, shared), (_, second) = fitted["covariance"][np.ix_(*[[joint.index(column) for column in columns]] * 2)]
    return float(shared / np.sqrt(first) / np.sqrt(second))
