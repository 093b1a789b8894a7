"""What verdicts teach about the items that resemble them."""

import numpy as np
from numpy.typing import NDArray

from detectors.core.points import Floats


def learn(
    points: Floats, scores: Floats, judged: NDArray[np.intp], hostile: NDArray[np.bool_]
) -> tuple[Floats, NDArray[np.intp]]:
    """How far each item moves, and the place in `judged` of the verdict that moves it most."""
    points = (points - points.mean(axis=0)) / np.maximum(points.std(axis=0), 1e-9)
    norms = (points**2).sum(axis=1)
    distances = np.maximum(norms[:, None] + norms[judged] - 2 * points @ points[judged].T, 0)
    near = min(20, len(points) - 1)
    kernel = np.exp(-distances / np.maximum(np.partition(distances, near, axis=0)[near], 1e-6))
    pulls = kernel * np.linalg.solve(kernel[judged] + np.eye(len(judged)), np.where(hostile, 4.0, -4.0))
    return pulls.sum(axis=1), np.abs(pulls).argmax(axis=1)
