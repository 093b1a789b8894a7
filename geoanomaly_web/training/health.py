"""How the items that came after a fit compare with those that it was fitted on."""

from datetime import timedelta
from math import log10
from typing import Any

import numpy as np
import polars as pl

from detectors.core.schema import FEATURE, names_under
from geoanomaly_web.training.models import TrainedModel
from geoanomaly_web.training.results import scan_items

RECENT = timedelta(days=7)
SAMPLE = 100_000
FEWEST_FOR_DRIFT = 100
# Fifths of the ordinary items, and then the tail.
SCORE_EDGES = [-np.inf, *-np.log10([0.8, 0.6, 0.4, 0.2, 0.1, 0.01]), np.inf]


def profile_of(items: pl.DataFrame) -> dict[str, Any]:
    """The share of items in each band of scores, and each feature's mean and spread on a log scale."""
    items = items.gather_every(items.height // SAMPLE + 1)
    names = names_under(FEATURE, items)
    values = np.arcsinh(np.nan_to_num(items.select(pl.selectors.starts_with(FEATURE).cast(float)).to_numpy()))
    return {
        "bands": (np.histogram(items["score"], SCORE_EDGES)[0] / items.height).tolist(),
        "features": {
            name: [float(column.mean()), float(column.std())] for name, column in zip(names, values.T, strict=True)
        },
    }


def health_of(trained: TrainedModel) -> dict[str, Any]:
    """Flags and drift in the latest week of items after the fit; nothing while there are none."""
    fitted_until, latest = trained.span[1], trained.source.store.span()[1]
    if not fitted_until or not latest:
        return {}
    recent = scan_items(trained).filter(pl.col("end") > fitted_until, pl.col("start") >= latest - RECENT)
    threshold = trained.threshold
    items, flagged = recent.select(pl.len(), (pl.col("score") >= threshold).sum()).collect().row(0)
    if not items:
        return {}
    health = {"items": items, "flagged": flagged, "threshold": threshold, "observed": log10(items / max(flagged, 1))}
    if items >= FEWEST_FOR_DRIFT:
        sample = recent.select("score", pl.selectors.starts_with(FEATURE)).gather_every(items // SAMPLE + 1)
        health |= _drift(trained.profile, profile_of(sample.collect()))
    return health


def _drift(then: dict[str, Any], now: dict[str, Any]) -> dict[str, Any]:
    """The share of items that would have to change band to look like the fit's, and the feature that moved most."""
    shifts = {
        name: (mean - then["features"][name][0]) / max(spread, then["features"][name][1], 1e-9)
        for name, (mean, spread) in now["features"].items()
        if name in then["features"]
    }
    drift: dict[str, Any] = {"drift": float(np.abs(np.subtract(then["bands"], now["bands"])).sum() / 2)}
    moved = max(shifts, key=lambda name: abs(shifts[name]), default=None)
    if moved and abs(shifts[moved]) >= 0.5:
        drift["moved"] = f"{moved} {'up' if shifts[moved] > 0 else 'down'}"
    return drift
