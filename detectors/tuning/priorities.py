"""The queue's order: the score, raised by sensitive actions and adjusted by what verdicts have taught."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from detectors.core.labels import NO_LABELS, label_of
from detectors.core.points import Floats
from detectors.core.words import Verdict
from detectors.tuning.evaluation import evaluate
from detectors.tuning.feedback import Learner

SHORTLIST = 50_000
SENSITIVE_LIFT = 2.0  # as if it were a hundred times rarer
NOTICEABLE = 0.1
FOLDS = 5
TEACHING = [Verdict.MALICIOUS.value, Verdict.EXPECTED.value]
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
    """Of items that tie for the last places, the earliest."""
    scores = items["score"].to_numpy()
    lowest = np.partition(scores, -SHORTLIST)[-SHORTLIST] if len(scores) > SHORTLIST else -np.inf
    listed = scores > lowest
    listed[np.flatnonzero(scores == lowest)[: SHORTLIST - listed.sum()]] = True
    return listed | items["sensitive"].fill_null(False).to_numpy()


def _unaided(items: pl.DataFrame) -> Floats:
    return items["score"].to_numpy() + SENSITIVE_LIFT * items["sensitive"].fill_null(False).to_numpy()


def _lessons(items: pl.DataFrame, labels: pl.DataFrame) -> pl.DataFrame:
    """The items whose verdict teaches something, in the order of their labels."""
    label = label_of(items, labels)
    return (
        pl.DataFrame([label, labels["verdict"].gather(label)])
        .with_row_index("item")
        .filter(pl.col("verdict").is_in(TEACHING))
        .select("item", "label", hostile=pl.col("verdict") == Verdict.MALICIOUS.value)
        .sort("label", "item")
    )


def prioritise(items: pl.DataFrame, labels: pl.DataFrame, likeness: Likeness) -> pl.DataFrame:
    """Each item's `priority`, and in `moved_by` the row of `labels` that moved it, if one did."""
    priority = _unaided(items)
    item, label, hostile = (column.to_numpy() for column in _lessons(items, labels))
    moved_by = pl.Series(dtype=pl.Int64).clear(items.height)
    if len(item):
        rows = np.union1d(np.flatnonzero(_listed(items)), item)
        listed, judged = items[rows], rows.searchsorted(item)
        learner = Learner(listed, priority[rows], likeness(listed))
        shift, cause = learner.shifts(np.arange(len(rows)), judged[hostile], judged[~hostile])
        priority[rows] += shift
        label_at = np.zeros(len(rows), np.int64)
        label_at[judged] = label
        moved = np.abs(shift) >= NOTICEABLE
        moved_by.scatter(rows[moved], label_at[cause[moved]])
    return pl.DataFrame({"priority": priority, "moved_by": moved_by})


def feedback_gain(items: pl.DataFrame, labels: pl.DataFrame, likeness: Likeness) -> FeedbackGain | None:
    """Cross-validation by label, so that one item of a case never vouches for another. It takes two of each verdict."""
    items = shortlist(items, labels)
    judged, label, hostile = (column.to_numpy() for column in _lessons(items, labels))
    if min(len(set(label[hostile])), len(set(label[~hostile]))) < 2:
        return None
    unaided = _unaided(items)
    learner, aided = Learner(items, unaided, likeness(items)), unaided[judged]
    # Each verdict is dealt round the folds by itself, so that every fold is taught both.
    folds = np.empty(len(judged), np.intp)
    for side in (hostile, ~hostile):
        folds[side] = np.unique(label[side], return_inverse=True)[1] % FOLDS
    for fold in np.unique(folds):
        seen = folds != fold
        aided[~seen] += learner.shifts(judged[~seen], judged[seen & hostile], judged[seen & ~hostile])[0]
    without, with_feedback = (evaluate(ranks, hostile).average_precision for ranks in (unaided[judged], aided))
    return FeedbackGain(len(set(label)), without, with_feedback)
