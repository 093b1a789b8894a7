"""Where to draw the line: by chance alone, by a budget of cases, or by the verdicts so far."""

import math
from dataclasses import dataclass
from datetime import timedelta

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from detectors.core.labels import verdicts_of
from detectors.core.words import Verdict
from detectors.tuning.cases import case_curve

LOWEST_DEFAULT = 3.0
LOWEST_USEFUL = 1.0  # it flags a tenth of all items
STEP = 0.01
RESAMPLES = 200
LARGE_NUMBERS = ((12, "trillion"), (9, "billion"), (6, "million"))


@dataclass(frozen=True)
class Suggestion:
    """A threshold, and the range in which nine in ten logs like this one would put it."""

    threshold: float
    low: float
    high: float


def days_of(items: pl.DataFrame) -> float | None:
    """How many days the items cover, one at the least; None where there is no time."""
    span = items.select(pl.max_horizontal(pl.max("end"), pl.max("start")) - pl.min("start")).item()
    return None if span is None else max(span / timedelta(days=1), 1)


def default_threshold(items: pl.DataFrame) -> float:
    """The score that chance alone reaches about once a week, or once in the log where there is no time."""
    weeks = (days_of(items) or 7) / 7
    return max(math.log10(max(items.height, 1) / weeks), LOWEST_DEFAULT)


def for_budget(items: pl.DataFrame, cases_a_day: float) -> Suggestion | None:
    """The lowest threshold from which the cases stay within a budget. A log without time counts as one day."""
    if items.is_empty() or not cases_a_day > 0:
        return None
    grid = np.arange(0, items["score"].to_numpy().max() + 2 * STEP, STEP)
    return within_budget(grid, case_curve(items, grid), cases_a_day * (days_of(items) or 1))


def within_budget(grid: ArrayLike, cases: ArrayLike, budget: float) -> Suggestion:
    """The same from a case curve on a rising grid, and a budget for the whole log."""
    # Low thresholds merge cases and so give fewer: only the most that any higher threshold gives is safe to go by.
    most = np.maximum.accumulate(np.asarray(cases)[::-1])
    doubt = 1.645 * math.sqrt(budget)
    within = most.searchsorted(np.maximum([budget, budget + doubt, budget - doubt], 0), side="right")
    return Suggestion(*np.asarray(grid, float)[-np.maximum(within, 1)].tolist())


def from_labels(items: pl.DataFrame, labels: pl.DataFrame) -> Suggestion | None:
    """The threshold that best parts malicious from expected items, a miss weighing more than a false alarm (F2)."""
    judged = (
        items.select("score", verdict=verdicts_of(items, labels))
        .filter(pl.col("verdict").is_in([Verdict.MALICIOUS.value, Verdict.EXPECTED.value]))
        .group_by("score")
        .agg(pl.len(), hostile=(pl.col("verdict") == Verdict.MALICIOUS.value).sum())
        .sort("score", descending=True)
    )
    scores, hostile = judged["score"].to_numpy(), judged["hostile"].to_numpy()
    ordinary = judged["len"].to_numpy() - hostile
    # An incident's quiet hours are judged with the rest of it, but no threshold could find them.
    hostile = hostile * (scores >= LOWEST_USEFUL)
    if not hostile.any() or not ordinary.any():
        return None
    # Halfway to the next judged score, so that a refit does not at once lose the item that set the line.
    lines = np.maximum((scores + np.append(scores[1:], scores[-1])) / 2, LOWEST_USEFUL)

    def best(hostile: np.ndarray, ordinary: np.ndarray) -> float:
        return float(lines[np.argmax(hostile.cumsum() / (4 * hostile.sum() + (hostile + ordinary).cumsum()))])

    random, threshold = np.random.default_rng(0), best(hostile, ordinary)
    low, high = np.quantile(
        [best(random.gamma(hostile), random.gamma(ordinary)) for _ in range(RESAMPLES)], [0.05, 0.95]
    )
    return Suggestion(threshold, min(float(low), threshold), max(float(high), threshold))


def one_in(score: float) -> str:
    """A score in words, to two figures: 4 is "1 in 10,000"."""
    if score > LARGE_NUMBERS[0][0]:
        return "1 in over a trillion"
    count = float(f"{10 ** max(score, 0):.2g}")
    for power, name in LARGE_NUMBERS:
        if count >= 10**power:
            return f"1 in {count / 10**power:g} {name}"
    return f"1 in {count:,.0f}"
