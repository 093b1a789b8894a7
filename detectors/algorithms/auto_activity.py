from typing import Self

import numpy as np

from detectors.algorithms.base import Detector
from detectors.core.points import Floats, Points
from detectors.core.tails import Tail


class AutoActivity(Detector):
    """Puts each signal on the score scale, and lets the rarest lead."""

    name = "auto"

    def fit(self, points: Points, weights: Floats | None = None) -> Self:
        self.fitted = {"tails": [Tail.fit(signal, weights).to_tree() for signal in np.asarray(points).T]}
        return self

    def raw(self, points: Points) -> Floats:
        return np.log10(self.explain(points).sum(axis=1))

    def explain(self, points: Points) -> Floats:
        signals = zip(self.fitted["tails"], np.asarray(points).T, strict=True)
        return 10 ** np.column_stack([Tail.from_tree(tail).score(signal) for tail, signal in signals]).clip(max=100)

    def held_out_raw(self, points: Points, raw: Floats) -> Floats:
        return raw
