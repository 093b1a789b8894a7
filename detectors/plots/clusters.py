"""The discs of the cluster map: where each lies, its size, whether it is dense, and what is typical of it."""

from typing import Any

import numpy as np
import polars as pl

from detectors.core.archive import Tree
from detectors.core.points import Floats
from detectors.model import Model
from detectors.plots.marks import spread_over
from detectors.plots.typical import typical_of

MOST_DRAWN = 160
GROUPS, ITEMS_A_GROUP = 60, 5
DENSE_SHARE = 0.9  # of the items, which the largest groups hold


def own_clusters(model: Model, items: pl.DataFrame, placed: Floats) -> Tree:
    """The cluster detector's. Each is sparse at thresholds up to its `score`, where all of its members are flagged."""
    detector: Any = model.detector
    members, sizes = detector.assign(model.features.points(items)), detector.fitted["sizes"]
    scores, lowest = model.calibration.score(detector.cluster_raw()), np.full(len(sizes), np.inf)
    np.minimum.at(lowest, members, items["score"].to_numpy())
    # A lone item's own score also counts how far it is from the rest.
    scores = np.where(np.bincount(members, minlength=len(sizes)) >= np.maximum(sizes, 1), lowest, scores)
    drawn = _some_of(np.unique(members), sizes, scores)
    return _discs(items, placed, members, sizes, drawn) | {"score": scores[drawn], "dense_share": _dense_share(scores)}


def clusters_for_show(sample: pl.DataFrame, likeness: Floats, placed: Floats, count: int) -> Tree:
    """For the other detectors. By k-means, since the cluster detector would keep a first visit waiting to compile."""
    from scipy.cluster.vq import kmeans, vq

    points = likeness.astype(float)
    seeds = np.unique(points[spread_over(len(points), min(GROUPS, len(points) // ITEMS_A_GROUP + 1))], axis=0)
    # SciPy would take a lone seed of one coordinate for the number of groups.
    centres = kmeans(points, seeds, thresh=0.002 * points.std(axis=0).max())[0] if len(seeds) > 1 else seeds
    _, members = np.unique(vq(points, centres)[0], return_inverse=True)
    sizes = np.bincount(members) * count / len(members)
    drawn = np.argsort(-sizes, kind="stable")
    is_dense = sizes[drawn].cumsum() - sizes[drawn] < DENSE_SHARE * count
    return _discs(sample, placed, members, sizes, drawn) | {"dense": is_dense}


def _discs(items: pl.DataFrame, placed: Floats, members: np.ndarray, sizes: Floats, drawn: np.ndarray) -> Tree:
    x, y = ((np.bincount(members, along)[drawn] / np.bincount(members)[drawn]).round(3) for along in placed)
    typical = typical_of(items, members, drawn)
    return {"count": len(sizes), "x": x, "y": y, "size": sizes[drawn].round(), "typical": typical}


def _some_of(clusters: np.ndarray, sizes: Floats, scores: Floats) -> np.ndarray:
    """The largest clusters and the strangest, largest first."""
    ranked = clusters[np.argsort(-sizes[clusters], kind="stable")]
    largest, rest = np.split(ranked, [MOST_DRAWN // 2])
    return np.concatenate([largest, rest[np.sort(np.argsort(-scores[rest], kind="stable")[: MOST_DRAWN // 2])]])


def _dense_share(scores: Floats) -> Tree:
    """The share of clusters that a threshold leaves dense: that of the first step at or above it, or else all."""
    ordered = np.sort(scores)
    steps = np.unique(ordered[np.linspace(0, len(ordered) - 1, 2000).astype(int)])
    return {"steps": steps, "shares": ordered.searchsorted(steps) / len(ordered)}
