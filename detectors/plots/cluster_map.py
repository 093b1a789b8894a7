"""The items on a plane: ordinary ones as density, clusters as discs, and the strangest one by one."""

import numpy as np
import polars as pl

from detectors.algorithms.cluster import Cluster
from detectors.core.archive import Tree
from detectors.core.points import Floats
from detectors.model import Model
from detectors.plots.marks import marks_of, rows_at, spread_over, strangest
from detectors.plots.plane import Plane
from detectors.plots.typical import typical_of

SAMPLE = 20_000
MOST_CLUSTERS = 160
CELLS = (96, 54)  # about square on the page


def cluster_map(model: Model, items: pl.LazyFrame) -> Tree:
    count, top = items.select(pl.len()).collect().item(), strangest(items)
    chosen = rows_at(items, np.concatenate([top, spread_over(count, SAMPLE)]))
    marks, sample = chosen[: len(top)], chosen[len(top) :]
    likeness = model.features.likeness(sample).astype(np.float32)
    plane = Plane.fit(likeness)
    placed, marked = plane.place(likeness), plane.place(model.features.likeness(marks))
    both = np.hstack([placed, marked])
    margins = np.array([0.06, 0.1]) * np.maximum(np.ptp(both, axis=1), 1)
    ranges = np.column_stack([both.min(axis=1) - margins, both.max(axis=1) + margins])
    return {
        "plane": vars(plane),
        "ranges": ranges,
        "density": _density(placed, ranges),
        "clusters": _clusters(model, sample, likeness, placed, count),
        "marks": marks_of(marks) | {"x": marked[0], "y": marked[1]},
    }


def _density(placed: Floats, ranges: Floats) -> Tree:
    """The logarithm of the sampled items in each cell, smoothed."""
    counts, *edges = np.histogram2d(*placed, bins=CELLS, range=ranges)
    across, up = (np.exp(-0.5 * (np.subtract.outer(range(cells), range(cells)) / 1.3) ** 2) for cells in CELLS)
    x, y = ((edge[:-1] + edge[1:]) / 2 for edge in edges)
    return {"x": x, "y": y, "z": np.log1p(up @ counts.T @ across).round(2)}


def _clusters(model: Model, sample: pl.DataFrame, likeness: Floats, placed: Floats, count: int) -> Tree:
    """The detector's own clusters, which are sparse from their `score` down; or else clusters made for the map."""
    if isinstance(detector := model.detector, Cluster):
        members, sizes = detector.assign(model.features.points(sample)), detector.fitted["sizes"]
        scores = model.calibration.score(detector.cluster_raw())
    else:
        detector = Cluster().fit(likeness)
        members, sizes, scores = detector.assign(likeness), detector.fitted["sizes"] * count / sample.height, None
    sampled = np.bincount(members, minlength=len(sizes))
    drawn = _some_of(np.flatnonzero(sampled), sizes)
    x, y = (np.bincount(members, along, len(sizes))[drawn] / sampled[drawn] for along in placed)
    return {
        "count": len(sizes),
        "x": x.round(3),
        "y": y.round(3),
        "size": sizes[drawn].round(),
        "dense": detector.fitted["dense"][drawn],
        "typical": typical_of(sample, members, drawn),
        "score": None if scores is None else scores[drawn],
        "dense_share": None if scores is None else _dense_share(scores),
    }


def _some_of(clusters: np.ndarray, sizes: Floats) -> np.ndarray:
    """The largest clusters and an even choice of the others, largest first."""
    ranked, half = clusters[np.argsort(-sizes[clusters], kind="stable")], MOST_CLUSTERS // 2
    return np.concatenate([ranked[:half], ranked[half :: (len(ranked) - 1) // half or 1]])


def _dense_share(scores: Floats) -> Tree:
    """The share of clusters that a threshold leaves dense: that of the first step at or above it, or else all."""
    ordered = np.sort(scores)
    steps = np.unique(ordered[np.linspace(0, len(ordered) - 1, 2000).astype(int)])
    return {"steps": steps, "shares": ordered.searchsorted(steps) / len(ordered)}
