"""The one-class SVM's dual: minimise ½ αᵀKα, with each α between 0 and its point's weight and Σα fixed.

Each round takes the few hundred points that most break the optimum's conditions, solves their small problem in the
cache, and then brings every point's kernel sum up to date with one matrix product.
"""

from typing import NamedTuple

import numpy as np

from detectors.algorithms.rbf import Rbf
from detectors.core.kernels import kernel
from detectors.core.points import Floats, Points

WORKING_SET = 512
TOLERANCE = 1e-3  # LIBSVM's, on the same scale


class Solution(NamedTuple):
    alphas: Floats
    sums: Floats  # Kα
    boundary: float  # the sum at a point on the boundary


def solve(points: Points, weights: Floats, nu: float, gamma: float, tolerance: float = TOLERANCE) -> Solution:
    rbf = Rbf(points, gamma)
    alphas = first_guess(rbf, weights, nu)
    sums = rbf.from_some(np.flatnonzero(alphas), alphas[alphas > 0])
    working = np.empty(0, int)
    for _ in range(100 + len(weights) // 8):  # only rounding could keep it going that long
        rising, falling = np.where(alphas < weights, sums, np.inf), np.where(alphas > 0, sums, -np.inf)
        gap = falling.max() - rising.min()
        if gap < max(tolerance, 1e-6 * falling.max()):
            break
        free = np.flatnonzero((alphas > 0) & (alphas < weights))
        kept = np.intersect1d(working, free)[: WORKING_SET // 2]
        rising[kept], falling[kept] = np.inf, -np.inf
        half = (WORKING_SET - len(kept)) // 2
        working = np.unique(np.concatenate([kept, lowest(rising, half), lowest(-falling, half)]))
        better = alphas[working]
        optimise(rbf.among(working), sums[working], better, weights[working], max(tolerance / 2, gap / 100))
        change = better - alphas[working]
        alphas[working] = better
        sums += rbf.from_some(working[change != 0], change[change != 0])
    return Solution(alphas, sums, boundary(sums, alphas, weights))


def first_guess(rbf: Rbf, weights: Floats, nu: float) -> Floats:
    """Full weight to the points that a rough fit on some of them puts farthest out."""
    order = np.random.default_rng(0).permutation(len(weights))
    if len(weights) > 2 * WORKING_SET:
        some = order[: len(order) // 6]
        alphas = solve(rbf.points[some], weights[some], nu, rbf.gamma, 50 * TOLERANCE).alphas
        order = np.argsort(rbf.from_some(some[alphas > 0], alphas[alphas > 0]))
    alphas = np.empty_like(weights)
    alphas[order] = np.clip(nu * weights.sum() - (weights[order].cumsum() - weights[order]), 0, weights[order])
    return alphas


def lowest(values: Floats, count: int) -> np.ndarray:
    return np.argpartition(values, count)[:count] if count < len(values) else np.arange(len(values))


def boundary(sums: Floats, alphas: Floats, weights: Floats) -> float:
    on, outside, inside = sums[(alphas > 0) & (alphas < weights)], sums[alphas > 0], sums[alphas < weights]
    return float(on.mean() if len(on) else (outside.max() + inside.min()) / 2 if len(inside) else outside.max())


@kernel(error_model="numpy")
def optimise(likeness: Floats, sums: Floats, alphas: Floats, limits: Floats, tolerance: float) -> None:
    """Sequential minimal optimisation: move weight between the pair that gains most, until none gains enough."""
    count = len(sums)
    for _ in range(100 * count):
        up, least = -1, np.inf
        for at in range(count):
            if sums[at] < least and alphas[at] < limits[at]:
                up, least = at, sums[at]
        down, gain, gap = -1, 0.0, 0.0
        for at in range(count if up >= 0 else 0):
            if alphas[at] > 0 and sums[at] > least:
                gap = max(gap, sums[at] - least)
                promise = (sums[at] - least) ** 2 / max(1 - likeness[up, at], 1e-12)
                if promise > gain:
                    down, gain = at, promise
        if gap < tolerance:
            return
        room = limits[up] - alphas[up]
        step = min((sums[down] - least) / max(2 - 2 * likeness[up, down], 1e-12), room, alphas[down])
        alphas[up] = limits[up] if step == room else alphas[up] + step
        alphas[down] -= step
        for at in range(count):
            sums[at] += step * (likeness[up, at] - likeness[down, at])
