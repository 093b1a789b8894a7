"""Weak signs that add up: an entity that has been a little odd on day after day."""

import numpy as np
import polars as pl

from detectors.core.points import Floats
from detectors.core.reasons import Selector
from detectors.features.activity import phrases
from detectors.features.activity.codes import numbered
from detectors.features.activity.findings import Finding, Signal, findings, midnights, notable
from detectors.features.activity.history import History
from detectors.features.activity.scene import Scene

SHIFT = 1.5  # deviations by which an intruder's days are stranger than the owner's
MOST_A_DAY = 2  # deviations, so that no one day makes a run
SUSPECT, MOST = 1.5, 5
PRIOR_DAYS, FEWEST_DAYS = 4, 7


def accumulate(history: History, strangeness: Floats) -> pl.DataFrame:
    """Page's cumulative sum over its days' strongest findings, measured against how strange its days usually are."""
    windows = history.windows
    evidence, began, odd_days, run_days = history.entities.columns("run", "evidence", "began", "odd days", "days")
    moments, everyone = history.entities.column("strangeness", 3), history.memory.totals("strangeness", 3)
    strength, since, odd_before, days_before = np.zeros((4, windows.count), np.float32)
    for day in windows.days:
        who, which = numbered(windows.entity[day])
        count, total, squares = (moments[who] + PRIOR_DAYS * np.add(everyone, (1, 1, 2)) / (everyone[0] + 1)).T
        mean, held = total / count, evidence[who]
        spread = np.sqrt(squares / count - mean**2 + 0.7)
        idle = who[held == 0]
        began[idle], odd_days[idle], run_days[idle] = windows.day[day.start], 0, 0
        for column, kept in ((since, began), (odd_before, odd_days), (days_before, run_days)):
            column[day] = kept[windows.entity[day]]
        # The run speaks only against windows that are odd themselves.
        own = strangeness[day] * ~history.expected[day]
        strength[day] = held[which] * np.clip((own - mean[which]) / spread[which] / SHIFT, 0, 1)

        peak = np.zeros(len(who), np.float32)
        np.maximum.at(peak, which, own)
        deviations = np.minimum((peak - mean) / spread, MOST_A_DAY)
        evidence[who] = np.clip(held + SHIFT * (deviations - SHIFT / 2) / np.log(10), 0, MOST)
        evidence[windows.entity[day][history.age[day] < FEWEST_DAYS]] = 0
        odd_days[who] += deviations > 0
        run_days[who] += 1
        powers = np.vander(peak, 3, increasing=True) * (np.bincount(which, ~history.trusted[day]) == 0)[:, None]
        moments[who] = 0.98 * moments[who] + powers * np.where(held > SUSPECT, 0.3, 1)[:, None]
        everyone += powers.sum(axis=0) - 0.2 * everyone
    at = notable(strength)
    odd, days = odd_before[at] + 1, days_before[at] + 1
    return findings(item=at, strength=strength[at], observed=odd, high=days, since=midnights(since[at]))


def tell(found: Finding, scene: Scene) -> tuple[str, Selector]:
    days = f"{found.observed:.0f} of the last {phrases.counted(found.high, 'active day')}"
    return f"Small oddities add up: {days} were stranger than usual", scene.select(since=found.since)


# It finds nothing by itself: `accumulate` runs on what the others found.
PERSISTENCE = Signal(
    "day after day", "Weak signs that add up over days", lambda history: [], tell, weight=1.15, lasting=True
)
