"""One feature's bell curve over its real histogram."""

import numpy as np
import polars as pl

from detectors.core.archive import Tree
from detectors.model import Model
from detectors.plots.axes import KNEE, Axis
from detectors.plots.gaussians import GaussianView
from detectors.plots.ladder import SCORES
from detectors.plots.marks import KEYS, marks_of, rows_at, strangest

BARS = 90
TICKS = 14
RULINGS = 600


def bell(model: Model, items: pl.LazyFrame, feature: str) -> Tree:
    """The curve is the standard normal one. At `scores[i]`, the lines stand at plus and minus `reach[i]`."""
    view = GaussianView.of(model, items, [feature])
    (axis,), top = view.axes, strangest(items)
    ends = axis.position_of([axis.present.min(), axis.present.max()] if len(axis.present) else [])
    extent = 1.06 * float(max(KNEE, *np.abs(ends), view.reach(model.default_threshold + 1)))
    ruled = np.linspace(-extent, extent, RULINGS)
    return {
        "feature": feature,
        "is_own": view.is_own,
        "knee": KNEE,
        "extent": extent,
        "is_whole": axis.is_whole,
        "least": axis.least,
        "ticks": axis.ticks(0.96 * extent, TICKS),
        "ruler": {"positions": ruled, "values": axis.value_at(ruled)},
        "bars": _bars(axis, extent),
        "scores": SCORES,
        "reach": view.reach(SCORES),
        "raw": view.calibration.raw_at(SCORES),
        "marks": marks_of(rows_at(items.select(KEYS), top))
        | {"x": axis.position_of(axis.values[top]).round(3), "values": [axis.values[top]]},
    }


def _bars(axis: Axis, extent: float) -> Tree:
    """The bars that hold any item. Their areas add up to one, like the curve's, and none cuts a count in two."""
    edges = np.linspace(-extent, extent, BARS + 1)
    values, counts = np.unique(axis.present, return_counts=True)
    if axis.is_whole:
        between = np.floor(np.append(axis.value_at(edges), [values[:1] - 1, values[-1:]] if len(values) else [])) + 0.5
        edges = np.unique(
            np.append(axis.position_of(between[~np.isnan(between)]), edges[[0, -1]]).clip(-extent, extent)
        )
    bar_of = edges.searchsorted(axis.position_of(values), side="right").clip(1, len(edges) - 1) - 1
    bars, firsts = np.unique(bar_of, return_index=True)
    held = np.bincount(bar_of, counts)[bars]
    return {
        "left": edges[bars],
        "right": edges[bars + 1],
        "height": held / max(len(axis.present), 1) / np.diff(edges)[bars],
        "count": held,
        "from": values[firsts],
        "to": values[bar_of.searchsorted(bars, side="right") - 1],
    }
