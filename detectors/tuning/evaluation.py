"""How well a ranking or a threshold does on items whose truth is known."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from detectors.core.errors import InputError
from detectors.core.labels import matches
from detectors.core.points import Floats
from detectors.core.words import Verdict

FALSE_ALARM_RATES = (0.01, 0.02, 0.1)
CURVE_STEPS = 200


@dataclass(frozen=True)
class Evaluation:
    auc: float
    average_precision: float
    roc: tuple[list[float], list[float]]  # false alarm rates, and the detection rate at each
    precision_recall: tuple[list[float], list[float]]  # recalls, and the precision at each
    detection_at: dict[float, float]  # false alarm rate → the best detection rate within it


def evaluate(scores: ArrayLike, hostile: ArrayLike) -> Evaluation:
    """Items with equal scores count as flagged together. The curves are thinned for plotting."""
    is_hostile = np.asarray(hostile, bool)
    if is_hostile.all() or not is_hostile.any():
        raise InputError("Measuring a ranking takes at least one malicious item and one that is not.")
    _, level = np.unique(-np.asarray(scores, float), return_inverse=True)
    flagged, caught = np.bincount(level).cumsum(), np.bincount(level, is_hostile).cumsum()
    precision = caught / flagged
    detection = np.append(0, caught / caught[-1])
    false_alarms = np.append(0, (flagged - caught) / (flagged[-1] - caught[-1]))
    return Evaluation(
        auc=float(np.trapezoid(detection, false_alarms)),
        average_precision=float(np.diff(detection) @ precision),
        roc=_thinned(false_alarms, detection),
        precision_recall=_thinned(detection[1:], precision),
        detection_at={rate: float(detection[false_alarms <= rate].max()) for rate in FALSE_ALARM_RATES},
    )


def _thinned(x: Floats, y: Floats) -> tuple[list[float], list[float]]:
    """Points spread evenly along the curve."""
    along = np.append(0, np.hypot(np.diff(x), np.diff(y)).cumsum())
    kept = np.unique(along.searchsorted(np.linspace(0, along[-1], CURVE_STEPS)))
    return x[kept].tolist(), y[kept].tolist()


def missed_incidents(items: pl.DataFrame, labels: pl.DataFrame, flagged: pl.Series) -> pl.DataFrame:
    """The malicious labels with no flagged item, with their row as `label` and how many `items` they speak of.

    A label whose items have all been given another verdict since is no longer an incident.
    """
    pairs = matches(items, labels)
    standing = pl.lit(labels["verdict"]).gather(pl.col("label").max().over("item"))
    found = (
        pairs.with_columns(flagged=flagged.gather(pairs["item"]), hostile=standing == Verdict.MALICIOUS.value)
        .group_by("label")
        .agg(items=pl.len(), settled=pl.col("flagged").any() | ~pl.col("hostile").any())
    )
    return (
        labels.with_row_index("label")
        .join(found, on="label", how="left", maintain_order="left")
        .filter(~pl.col("settled").fill_null(False), verdict=Verdict.MALICIOUS.value)
        .select("label", *labels.columns, pl.col("items").fill_null(0))
    )
