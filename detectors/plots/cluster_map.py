"""The items on a plane: ordinary ones as density, clusters as discs, and the strangest one by one."""

import numpy as np
import polars as pl

from detectors.core.archive import Tree
from detectors.core.points import Floats
from detectors.model import Model
from detectors.plots.clusters import clusters_for_show, own_clusters
from detectors.plots.marks import marks_of, rows_at, spread_over, strangest
from detectors.plots.plane import Plane

SAMPLE = 20_000
CELLS = (96, 54)  # about square on the page


def cluster_map(model: Model, items: pl.LazyFrame) -> Tree:
    count, top = items.select(pl.len()).collect().item(), strangest(items)
    sample = spread_over(count, SAMPLE)
    positions = np.union1d(top, sample)
    seen, top, sample = rows_at(items, positions), positions.searchsorted(top), positions.searchsorted(sample)
    likeness = model.features.likeness(seen)
    plane = Plane.fit(likeness[sample])
    placed = plane.place(likeness)
    if model.recipe.detector == "cluster":
        clusters = own_clusters(model, seen, placed)
    else:
        clusters = clusters_for_show(seen[sample], likeness[sample], placed[:, sample], count)
    margins = np.array([0.06, 0.1]) * np.maximum(np.ptp(placed, axis=1), 1)
    ranges = np.column_stack([placed.min(axis=1) - margins, placed.max(axis=1) + margins])
    return {
        "plane": vars(plane),
        "ranges": ranges,
        "density": _density(placed[:, sample], ranges),
        "clusters": clusters,
        "marks": marks_of(seen[top]) | {"x": placed[0, top], "y": placed[1, top]},
    }


def _density(placed: Floats, ranges: Floats) -> Tree:
    """The logarithm of the sampled items in each cell, smoothed."""
    counts, *edges = np.histogram2d(placed[0], placed[1], bins=CELLS, range=ranges.tolist())
    across, up = (np.exp(-0.5 * (np.subtract.outer(range(cells), range(cells)) / 1.3) ** 2) for cells in CELLS)
    x, y = ((edge[:-1] + edge[1:]) / 2 for edge in edges)
    return {"x": x, "y": y, "z": np.log1p(up @ counts.T @ across).round(2)}
