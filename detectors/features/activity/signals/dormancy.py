"""An account that wakes after a long silence."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from detectors.core.reasons import Selector
from detectors.features.activity import phrases
from detectors.features.activity.findings import Finding, Signal, findings, notable
from detectors.features.activity.history import History
from detectors.features.activity.scene import Scene

LONG_WEEKEND = 4  # days


def find(history: History) -> Iterator[pl.DataFrame]:
    windows = history.windows
    last, longest, date = history.entities.columns("pause", "began", "longest", "date")
    pause, usual, away = np.zeros((3, windows.count), np.float32)
    for day in windows.days:
        today = history.today[day.start]
        at = np.flatnonzero(windows.present[day]) + day.start
        who = windows.entity[at]
        pause[at], usual[at], away[at] = (
            (today - last[who]) * (last[who] > 0),
            longest[who],
            windows.day[at] - date[who],
        )
        longest[who] = np.maximum(usual[at], pause[at] * history.trusted[at])
        last[who], date[who] = today, windows.day[at]
    # An entity that was hardly ever here had no habit of coming.
    strength = 4 * np.log10(np.maximum(pause / np.maximum(usual, LONG_WEEKEND), 1)) * (1 - 0.5**history.age)
    at = notable(strength)
    yield findings(item=at, strength=strength[at], observed=away[at], high=usual[at])


def tell(found: Finding, scene: Scene) -> tuple[str, Selector]:
    usual = f"; its longest pause before was {phrases.counted(found.high, 'day')}" if found.high > 1 else ""
    return f"Active again after {phrases.counted(found.observed, 'day')} of silence{usual}", scene.select()


DORMANT = Signal("dormant", "An account that wakes after a long silence", find, tell, firsts=True, hostile=True)
