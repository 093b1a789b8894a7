"""A flagged item opens a case, unless its entity had a flagged item in the 24 hours before, whose case it joins."""

from datetime import datetime, timedelta

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from detectors.core.points import Floats

CASE_GAP = timedelta(hours=24)


def group_cases(items: pl.DataFrame, flagged: pl.Series) -> pl.DataFrame:
    """The flagged items with their `case`, numbered from 0 in the order of the cases' first items.

    An item without an entity is a case of its own. Where there is no time, an entity has one case.
    """
    chosen = items.filter(flagged)
    order, reach = _look_back(chosen)
    opens = reach == np.arange(len(order))
    cases = np.empty(len(order), np.int64)
    cases[order] = order[opens].argsort().argsort()[np.cumsum(opens) - 1]
    return chosen.with_columns(case=pl.Series(cases))


def runners_up(candidates: pl.DataFrame, listed: pl.DataFrame, count: int) -> pl.DataFrame:
    """The first so many candidates that would each be a case of its own beside the listed items and each other."""
    listed = listed.filter(pl.col("entity").is_in(candidates["entity"].implode()))
    taken: dict[str, list[datetime | None]] = dict(listed.group_by("entity").agg("start").iter_rows())
    chosen: list[int] = []
    for place, (entity, start) in enumerate(candidates.select("entity", "start").iter_rows()):
        if len(chosen) == count:
            break
        times = [] if entity is None else taken.setdefault(entity, [])
        if all(start and time and abs(start - time) > CASE_GAP for time in times):
            times.append(start)
            chosen.append(place)
    return candidates[chosen]


def openers(items: pl.DataFrame) -> pl.Series:
    """The entity's highest score m in the 24 hours before each item: it opens a case at t where m < t <= score."""
    order, reach = _look_back(items)
    before = np.empty(len(order))
    before[order] = _highest_since(items["score"].to_numpy()[order], reach)
    return pl.Series("before", before)


def case_curve(items: pl.DataFrame, grid: ArrayLike) -> NDArray[np.intp]:
    """The number of cases at each of these thresholds."""
    thresholds = np.asarray(grid, float)
    items = items.select("entity", "start", "score").filter(pl.col("score") >= thresholds.min(initial=np.inf))
    scores = items["score"].to_numpy()
    joins_up_to = np.minimum(openers(items).to_numpy(), scores)
    return np.sort(joins_up_to).searchsorted(thresholds) - np.sort(scores).searchsorted(thresholds)


def _look_back(items: pl.DataFrame) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The items' order by entity and time, and for each place in it the first place that is within its 24 hours."""
    entity, start = pl.col("entity"), pl.col("start")
    ordered = items.select(entity, start).with_row_index("item").sort(entity, start, "item")
    # One clock for all entities: it runs through each one's time, and jumps ahead between two of them.
    gap = CASE_GAP // timedelta(microseconds=1)
    waited = start.dt.epoch("us").fill_null(0).diff().abs().clip(upper_bound=gap + 1)
    clock = ordered.select(pl.when(entity == entity.shift()).then(waited).otherwise(gap + 1).cum_sum()).to_series()
    ticks = clock.to_numpy()
    return ordered["item"].to_numpy().astype(np.intp), ticks.searchsorted(ticks - gap)


def _highest_since(values: Floats, first: NDArray[np.intp]) -> Floats:
    """The highest of values[first[i]:i] for every i, as the higher of two overlapping runs of 2^k values."""
    lengths = np.arange(len(values)) - first
    highest, runs, run = np.full(len(values), -np.inf), values, 1
    while run <= lengths.max(initial=0):
        at = np.flatnonzero((run <= lengths) & (lengths < 2 * run))
        highest[at] = np.maximum(runs[first[at]], runs[at - run])
        runs, run = np.maximum(runs[:-run], runs[run:]), 2 * run
    return highest
