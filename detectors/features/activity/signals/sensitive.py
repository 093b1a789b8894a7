"""A sensitive action raises an item's priority and not its score, but its case must still name it."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from detectors.core.reasons import Selector
from detectors.features.activity import phrases
from detectors.features.activity.findings import NOTABLE, Finding, Signal, findings
from detectors.features.activity.history import DOUBTFUL, History
from detectors.features.activity.scene import Scene

# Covering one's tracks. It comes before anything else that the item holds.
TAMPERING = r"(?i)(log|trail).*(clear|stop|delet|disabl)|(clear|stop|delet|disabl).*(log|trail)"
GRAVE = NOTABLE + 0.2


def find(history: History) -> Iterator[pl.DataFrame]:
    events = history.windows.events_where(pl.col("sensitive"), action="action", weight="weight")
    counts = events.group_by("item", "action").agg(pl.sum("weight"))
    strength = pl.when(pl.col("action").str.contains(TAMPERING)).then(GRAVE).otherwise(NOTABLE + 0.1)
    yield findings(counts, item="item", strength=strength, subject="action", observed="weight")


def weight_of(found: list[Finding], others: float) -> float:
    """What sensitive actions weigh among an item's reasons, where the others add up to so much."""
    strongest = max((finding.strength for finding in found if finding.signal == SENSITIVE.name), default=0)
    return DOUBTFUL**2 + 2 * others * (strongest >= np.float32(GRAVE)) if strongest else 0


def tell(found: Finding, scene: Scene) -> tuple[str, Selector]:
    text = f"Sensitive: {phrases.times(found.observed, found.subject)}"
    return text, scene.select(scene.actions([found.subject]) | {"sensitive": [True]})


SENSITIVE = Signal("sensitive", "Name sensitive actions among the reasons", find, tell, weight=0)
