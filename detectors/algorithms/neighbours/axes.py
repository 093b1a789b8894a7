import numpy as np

from detectors.algorithms.arrays import batches, dense, evenly, middle_of
from detectors.algorithms.neighbours.tree import BOXED_AXES
from detectors.core.points import Floats

FARTHEST = 1e16  # squares of this can be summed in float32


class Axes:
    """Centres points and scales them to about 1. If a few axes can hold most of their spread, turns them onto those."""

    def __init__(self, points: Floats) -> None:
        self.centre = middle_of(points)
        sample = dense(evenly(points, 512)) - self.centre
        lengths = np.linalg.norm(sample, axis=1)
        usual = np.quantile(lengths[lengths > 0], 0.9, method="lower") if lengths.any() else 1.0
        self.scale = 2.0 ** -max(round(np.log2(usual)), -100)
        sample /= np.maximum(lengths, usual)[:, None]  # a few far points must not choose the axes
        sample -= sample.mean(axis=0)
        self.turn = np.linalg.eigh(-sample.T @ sample)[1] if is_worth_turning(sample, len(points)) else None

    def place(self, points: Floats) -> Floats:
        placed = np.empty(points.shape, np.float32)
        for rows, batch in batches(points):
            batch -= self.centre
            batch *= self.scale
            np.clip(batch if self.turn is None else batch @ self.turn, -FARTHEST, FARTHEST, out=placed[rows])
        return placed


def is_worth_turning(sample: Floats, count: int) -> bool:
    columns = sample.shape[1]
    if columns <= 2 * BOXED_AXES:
        return True
    if columns > max(8 * BOXED_AXES, count / 4):
        return False  # turning would cost more than meeting every pair
    # Rough principal axes from half of the sample, tried on the other half.
    some, others = sample[::2], sample[1::2]
    first_axes = np.linalg.qr(some.T @ (some @ some[:BOXED_AXES].T))[0]
    return ((others @ first_axes) ** 2).sum() >= (others**2).sum() / 2
