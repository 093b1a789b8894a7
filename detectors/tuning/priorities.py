"""The queue's order: the score, raised by sensitive actions and adjusted by what verdicts have taught."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from detectors.core.labels import NO_LABELS, label_of
from detectors.core.points import Floats
from detectors.core.words import Verdict
from detectors.tuning.evaluation import evaluate
from detectors.tuning.feedback import learn

SHORTLIST = 50_000
SENSITIVE_LIFT = 2.0  # as if it were a hundred times rarer
NOTICEABLE = 0.1
FOLDS = 5
Likeness = Callable[[pl.DataFrame], Floats]


@dataclass(frozen=True)
class FeedbackGain:
    """Average precision on judged items, each ranked by a learner that had not seen its verdict."""

    verdicts: int
    without: float
    with_feedback: float


def shortlist(items: pl.DataFrame, labels: pl.DataFrame = NO_LABELS) -> pl.DataFrame:
    """All that `prioritise` can move or learn from: the best items, the sensitive ones, and the labelled ones."""
    return items.filter(_listed(items) | label_of(items, labels).is_not_null().to_numpy())


def _listed(items: pl.DataFrame) -> np.ndarray:
    listed = items["sensitive"].fill_null(False).to_numpy().copy()
    listed[items.select(pl.int_range(pl.len()).top_k_by(["score", -pl.int_range(pl.len())], SHORTLIST)).to_series()] = (
        True
    )
    return listed


def _unaided(items: pl.DataFrame) -> Floats:
    return items["score"].to_numpy() + SENSITIVE_LIFT * items["sensitive"].fill_null(False).to_numpy()


def _lessons(items: pl.DataFrame, labels: pl.DataFrame) -> pl.DataFrame:
    """The items whose verdict teaches something."""
    label = label_of(items, labels)
    return (
        pl.DataFrame([label, labels["verdict"].gather(label)])
        .with_row_index("item")
        .filter(pl.col("verdict").is_in([Verdict.MALICIOUS.value, Verdict.EXPECTED.value]))
        .select("item", "label", hostile=pl.col("verdict") == Verdict.MALICIOUS.value)
    )


def prioritise(items: pl.DataFrame, labels: pl.DataFrame, likeness: Likeness) -> pl.DataFrame:
    priority, lessons = _unaided(items), _lessons(items, labels)
    moved_by = pl.Series(dtype=pl.Int64).clear(items.height)
    if lessons.height:
        rows = np.union1d(np.flatnonzero(_listed(items)), lessons["item"])
        judged = rows.searchsorted(lessons["item"].to_numpy())
        shift, cause = learn(likeness(items[rows]), priority[rows], judged, lessons["hostile"].to_numpy())
        priority[rows] += shift
        moved = np.abs(shift) >= NOTICEABLE
        moved_by.scatter(rows[moved], lessons["label"].to_numpy()[cause[moved]])
    return pl.DataFrame({"priority": priority, "moved_by": moved_by})


def feedback_gain(items: pl.DataFrame, labels: pl.DataFrame, likeness: Likeness) -> FeedbackGain | None:
    items = shortlist(items, labels)
    judged, label, hostile = (column.to_numpy() for column in _lessons(items, labels))
    if min(len(set(label[hostile])), len(set(label[~hostile]))) < 2:
        return None
    points, unaided = likeness(items), _unaided(items)
    folds = np.unique(label, return_inverse=True)[1] % FOLDS
    aided = unaided[judged]
    for fold in np.unique(folds):
        unseen = folds == fold
        aided[unseen] += learn(points, unaided, judged[~unseen], hostile[~unseen])[0][judged[unseen]]
    without, with_feedback = (evaluate(ranks, hostile).average_precision for ranks in (unaided[judged], aided))
    return FeedbackGain(len(set(label)), without, with_feedback)
