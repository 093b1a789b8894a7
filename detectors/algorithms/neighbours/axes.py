import numpy as np

from detectors.algorithms.arrays import batches, dense, evenly, middle_of
from detectors.algorithms.neighbours.pairwise import Pairwise
from detectors.core.points import Floats

FARTHEST = 1e16  # squares of this can be summed in float32
FIRST_AXES = 16
# A tree pays while the first axes leave no more than this share of the pairs in doubt.
IN_DOUBT = 0.2


class Axes:
    """Centres points and scales them to about 1. If that lets a tree prune, turns them onto their principal axes."""

    def __init__(self, points: Floats) -> None:
        self.centre = middle_of(points)
        sample = dense(evenly(points, 512)) - self.centre
        lengths = np.linalg.norm(sample, axis=1)
        usual = np.quantile(lengths[lengths > 0], 0.9, method="lower") if lengths.any() else 1.0
        self.scale = 2.0 ** -max(round(np.log2(usual)), -100)
        sample /= np.maximum(lengths, usual)[:, None]  # a few far points must not choose the axes
        sample -= sample.mean(axis=0)
        self.turn = np.linalg.eigh(-sample.T @ sample)[1] if is_worth_turning(points, sample) else None

    def place(self, points: Floats) -> Floats:
        placed = np.empty(points.shape, np.float32)
        for rows, batch in batches(points):
            batch -= self.centre
            batch *= self.scale
            np.clip(batch if self.turn is None else batch @ self.turn, -FARTHEST, FARTHEST, out=placed[rows])
        return placed


def is_worth_turning(points: Floats, sample: Floats) -> bool:
    """Whether, for a few probes, rough first axes alone put most points farther off than a near neighbour is."""
    count, columns = points.shape
    if columns <= FIRST_AXES or count <= 4 * FIRST_AXES:
        return columns <= 8 * FIRST_AXES
    if columns > max(8 * FIRST_AXES, count / 8):
        return False  # turning would cost more than meeting every pair
    first_axes = np.linalg.qr(sample.T @ (sample @ sample[:FIRST_AXES].T))[0]
    pool = dense(evenly(points, min(max(count // 8, 256), 16_384)))
    probes = evenly(pool, 32)
    nearest = np.partition(Pairwise(pool).squared(probes), 1)[:, 1:2]
    return bool((Pairwise(pool @ first_axes).squared(probes @ first_axes) < nearest).mean() <= IN_DOUBT)
