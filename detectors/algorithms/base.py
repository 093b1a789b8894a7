import math
from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self

import numpy as np

from detectors.core.archive import Tree
from detectors.core.parameters import Parameter, resolve
from detectors.core.points import Floats, Points

FOLDS = 5
ENOUGH_HELD_OUT = 200_000


class Detector(ABC):
    """Fits on points without labels and gives each a raw figure: the higher, the stranger."""

    name: ClassVar[str]
    parameters: ClassVar[tuple[Parameter, ...]] = ()
    light_tailed: ClassVar[bool] = False  # its figures are logarithms of rarity, so they thin out exponentially
    holds_out_attacks: ClassVar[bool] = False  # `held_out_raw` leaves them out, so no unseen items can stand in for it

    def __init__(self, **settings: Any) -> None:
        self.settings = resolve(self.parameters, settings)
        # What `fit` learnt, as arrays and JSON values; it holds the value used for each parameter under its name.
        self.fitted: Tree = {}

    @abstractmethod
    def fit(self, points: Points, weights: Floats | None = None) -> Self:
        """Learn what is ordinary. A weight counts its point that many times."""

    @abstractmethod
    def raw(self, points: Points) -> Floats:
        """How strange each new point is. A point's figure does not depend on the rest of the batch."""

    @abstractmethod
    def explain(self, points: Points) -> Points:
        """How much each coordinate adds to each point's strangeness: the shape of `points`, never negative."""

    def fit_raw(self, points: Points) -> Floats:
        """Fit, and give the raw figures of the very points that were fitted."""
        return self.fit(points).raw(points)

    def held_out_raw(self, points: Points, raw: Floats) -> Floats:
        """Figures of the fitted points (or a fair sample) as a fit without them would give, for calibration.

        `raw` is what `fit_raw` gave: a detector that already leaves each point out returns it as it is.
        """
        count = points.shape[0]
        if count < 2 * FOLDS:
            return raw
        folds = np.random.default_rng(0).permutation(count) % FOLDS
        needed = range(min(FOLDS, math.ceil(ENOUGH_HELD_OUT * FOLDS / count)))
        others = {fold: (folds != fold).astype(np.float64) for fold in needed}
        return np.concatenate([self.refitted(points, others[fold]).raw(points[folds == fold]) for fold in needed])

    def refitted(self, points: Points, weights: Floats) -> Self:
        """A detector fitted with other weights, whose raw figures can be compared with this one's."""
        return type(self)(**self.settings).fit(points, weights)

    @property
    def ceiling(self) -> float | None:
        """The figure that `raw` nears as points grow stranger, if it levels off."""
        return None

    @property
    def notes(self) -> list[str]:
        """What the model's page must say of this fit, such as that it used a sample."""
        return self.fitted.get("notes", [])

    def to_tree(self) -> Tree:
        return {"settings": self.settings, "fitted": self.fitted}

    @classmethod
    def from_tree(cls, tree: Tree) -> Self:
        detector = cls(**tree["settings"])
        detector.fitted = tree["fitted"]
        return detector
