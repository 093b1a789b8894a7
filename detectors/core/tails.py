"""From any figure to the score scale: -log10 of the chance that an ordinary item's figure is at least as high."""

from dataclasses import asdict, dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from detectors.core.archive import Tree
from detectors.core.points import Floats

KNOTS_A_DECADE = 40
# The highest values may be real anomalies: they are counted, but how high they are is never used.
DOUBTED_SHARE, DOUBTED_COUNT = 1e-3, 10
SHAPES = np.linspace(0.02, 1.5, 38)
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
    def fit(cls, values: ArrayLike, weights: ArrayLike | None = None, ceiling: float | None = None) -> Self:
        """A weight counts its value that many times. Give a `ceiling` for values that level off toward one."""
        distinct, counts = _tally(_unbounded(values, ceiling), weights)
        at_least = np.cumsum(counts[::-1])[::-1]
        total = at_least[0]
        scores = np.log10((total + 1) / at_least)
        doubted = max(total * DOUBTED_SHARE, min(DOUBTED_COUNT, total / 10), 1)
        last = max(int(np.count_nonzero(at_least > doubted)) - 1, 0)
        # A knot on both sides of each step keeps the chance of a much repeated value exact.
        steps = np.flatnonzero(np.diff(np.floor(scores[: last + 1] * KNOTS_A_DECADE)))
        kept = np.unique(np.concatenate([[0, last], steps, steps + 1]))
        return cls(distinct[kept], scores[kept], *_pareto(distinct, counts, at_least, last), ceiling)

    def score(self, values: ArrayLike) -> Floats:
        """Finite, positive and strictly increasing."""
        values = _unbounded(values, self.ceiling)
        scores = np.asarray(np.interp(values, self.knots, self.scores))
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
        return values if self.ceiling is None else self.ceiling * (1 - _gap_at(values))

    def to_tree(self) -> Tree:
        return asdict(self)

    @classmethod
    def from_tree(cls, tree: Tree) -> Self:
        return cls(**tree)


def _unbounded(values: ArrayLike, ceiling: float | None) -> Floats:
    """Finite values. Under a ceiling, each halving of the gap to it is one more step, down to rounding errors."""
    finite = np.clip(np.nan_to_num(np.asarray(values, float), nan=HUGE), -HUGE, HUGE)
    return finite if ceiling is None else -np.arcsinh((1 - finite / ceiling) / SMALLEST_GAP)


def _gap_at(steps: Floats) -> Floats:
    return np.sinh(-steps.clip(-600, 600)) * SMALLEST_GAP


def _tally(values: Floats, weights: ArrayLike | None) -> tuple[Floats, Floats]:
    if weights is None:
        distinct, counts = np.unique(values, return_counts=True)
    else:
        distinct, which = np.unique(values, return_inverse=True)
        counts = np.bincount(which, np.asarray(weights, float))
    seen = counts > 0
    return (distinct[seen], counts[seen].astype(float)) if seen.any() else (np.zeros(1), np.ones(1))


def _pareto(distinct: Floats, counts: Floats, at_least: Floats, last: int) -> tuple[float, float]:
    """The scale at the last knot, and the shape, that are likeliest for the decade of chance below it."""
    if last == 0:
        return 0.1 * max(abs(float(distinct[0])), 1), float(SHAPES[0])
    reach = min(10 * at_least[last], at_least[0] / 2)
    first = int(np.clip(np.count_nonzero(at_least >= reach) - 1, 0, last - 1))
    width = distinct[last] - distinct[first]
    excess, seen = (distinct[first : last + 1] - distinct[first]) / width, counts[first:last]
    # Each shape takes the scale that leads from the first value's chance to the last one's.
    rates = np.expm1(SHAPES * np.log(at_least[first] / at_least[last]))
    survival = np.exp(-np.log1p(rates[:, None] * excess) / SHAPES[:, None])
    likelihood = np.log(np.maximum(-np.diff(survival), 1e-300)) @ seen - 0.5 * (SHAPES / 0.25) ** 2
    belief = np.exp(likelihood - likelihood.max())
    shape = float(belief @ SHAPES / belief.sum())
    return max(float(width * shape / -np.expm1(-shape * np.log(at_least[first] / at_least[last]))), 1 / HUGE), shape
