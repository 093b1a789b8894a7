"""From any figure to the score scale: -log10 of the chance that an ordinary item's figure is at least as high."""

from dataclasses import asdict, dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from detectors.core.archive import Tree
from detectors.core.pareto import Survival
from detectors.core.points import Floats

KNOTS_A_DECADE = 40
HUGE = 1e100
SMALLEST_GAP = 1e-12


@dataclass(frozen=True)
class Tail:
    """Observed chances up to the last well-observed value, and a generalised Pareto tail past it."""

    knots: Floats
    scores: Floats
    scale: float
    shape: float
    ceiling: float | None = None

    @classmethod
    def fit(
        cls, values: ArrayLike, weights: ArrayLike | None = None, ceiling: float | None = None, light: bool = False
    ) -> Self:
        """A weight counts its value that many times.

        Give a `ceiling` for values that level off toward one, and `light` for those known to thin out exponentially.
        """
        trusted = Survival.of(_unbounded(values, ceiling), weights).trusted(light)
        scores = np.log10((trusted.counts[0] + 1) / trusted.counts)
        # A knot on both sides of each step keeps the chance of a much repeated value exact.
        steps = np.flatnonzero(np.diff(np.floor(scores * KNOTS_A_DECADE)))
        kept = np.unique(np.concatenate([[0, len(scores) - 1], steps, steps + 1]))
        return cls(trusted.values[kept], scores[kept], *trusted.pareto(light), ceiling)

    def score(self, values: ArrayLike) -> Floats:
        """Finite, positive and strictly increasing."""
        values = _unbounded(values, self.ceiling)
        # Rounding must not lift a value just below a knot over the knot itself.
        next_knot = self.scores.take(self.knots.searchsorted(values), mode="clip")
        scores = np.asarray(np.minimum(np.interp(values, self.knots, self.scores), next_knot))
        above, below = values > self.knots[-1], values < self.knots[0]
        scores[above] += np.log1p(self.shape * (values[above] - self.knots[-1]) / self.scale) / self.shape / np.log(10)
        scores[below] /= 1 + (self.knots[0] - values[below]) / self.scale
        return scores

    def raw_at(self, scores: ArrayLike) -> Floats:
        """The values that have these scores: the inverse of `score`."""
        scores = np.maximum(np.asarray(scores, float), 1 / HUGE)
        past = np.clip((scores - self.scores[-1]) * self.shape * np.log(10), 0, np.log(HUGE))
        short = np.maximum(self.scores[0] / scores - 1, 0)
        values = np.interp(scores, self.scores, self.knots) + self.scale * (np.expm1(past) / self.shape - short)
        if self.ceiling is None:
            return values
        return self.ceiling * (1 + SMALLEST_GAP * np.sinh(values.clip(-600, 600)))

    def to_tree(self) -> Tree:
        return asdict(self)

    @classmethod
    def from_tree(cls, tree: Tree) -> Self:
        return cls(**tree)


def _unbounded(values: ArrayLike, ceiling: float | None) -> Floats:
    """Finite values. Under a ceiling, each halving of the gap to it is one more step, down to rounding errors."""
    finite = np.clip(np.nan_to_num(np.asarray(values, float), nan=HUGE), -HUGE, HUGE)
    return finite if ceiling is None else np.arcsinh((finite / ceiling - 1) / SMALLEST_GAP)
