"""The hill of two features' density, with the items on it."""

import numpy as np
import polars as pl

from detectors.core.archive import Tree
from detectors.core.points import Floats
from detectors.model import Model
from detectors.plots.axes import KNEE, squeezed
from detectors.plots.gaussians import GaussianView
from detectors.plots.ladder import SCORES
from detectors.plots.marks import KEYS, marks_of, rows_at, spread_over, strangest

SAMPLE = 2000
TICKS = 5


def hill(model: Model, items: pl.LazyFrame, first: str, second: str) -> Tree:
    """The hill is the standard normal one with this correlation. At `scores[i]`, the ring's radius is `reach[i]`."""
    view, top = GaussianView.of(model, items, [first, second]), strangest(items)
    marked = _positions(view, top)
    ordinary = np.unique(_positions(view, spread_over(len(view.axes[0].values), SAMPLE)).round(2), axis=1)
    ring = view.reach(model.default_threshold + 1)
    return {
        "features": [first, second],
        "is_own": view.is_own,
        "correlation": view.correlation,
        "knee": KNEE,
        "extent": 1.04 * float(np.abs(np.hstack([marked, ordinary])).max(initial=max(KNEE, float(ring)))),
        "ticks": [axis.ticks(KNEE, TICKS) for axis in view.axes],
        "ordinary": {"x": ordinary[0].tolist(), "y": ordinary[1].tolist()},
        "scores": SCORES,
        "reach": view.reach(SCORES),
        "marks": marks_of(rows_at(items.select(KEYS), top))
        | {"x": marked[0].round(3), "y": marked[1].round(3), "values": [axis.values[top] for axis in view.axes]},
    }


def _positions(view: GaussianView, chosen: np.ndarray) -> Floats:
    """Far items are pulled straight toward the peak, so that a ring stays a ring, and what is outside it stays so."""
    x, y = (axis.deviations(axis.values[chosen]).clip(-1e50, 1e50) for axis in view.axes)
    radius = np.hypot(x, (y - view.correlation * x) / np.sqrt(1 - view.correlation**2))
    return np.stack([x, y]) * np.divide(squeezed(radius), radius, out=np.ones_like(radius), where=radius > 0)
