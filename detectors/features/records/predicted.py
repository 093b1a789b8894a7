"""The range in which a record's other columns put one of its numbers, for values that are odd only together."""

import numpy as np

from detectors.core.points import Floats
from detectors.features.records.usual import UNUSUAL_SHARE

EXAMPLES_A_COORDINATE = 5  # with fewer, a regression's errors are too small to believe


class Predictor:
    """Regresses the number's coordinate on all the others. `values` are the examples' own, NaN where missing."""

    def __init__(self, coordinates: Floats, is_own: np.ndarray, values: Floats) -> None:
        known = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
        self.is_own, self.values, self.places = is_own, values[known], coordinates[is_own][0, known]
        others = np.column_stack([coordinates[~is_own].T[known], np.ones(len(known))])
        self.is_sound = not is_own.all() and len(known) >= EXAMPLES_A_COORDINATE * len(is_own)
        if self.is_sound:
            self.weights = np.linalg.lstsq(others, self.places)[0]
            self.errors = np.quantile(self.places - others @ self.weights, [UNUSUAL_SHARE, 1 - UNUSUAL_SHARE])

    def range(self, point: Floats) -> list[float]:
        """Empty if there is too little to go by."""
        if not self.is_sound:
            return []
        ends = np.append(point[~self.is_own], 1) @ self.weights + self.errors
        return np.interp(ends, self.places, self.values).tolist()
