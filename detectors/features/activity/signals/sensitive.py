"""A sensitive action raises an item's priority and not its score, but its case must still name it."""

from collections.abc import Iterator

import polars as pl

from detectors.core.reasons import Selector
from detectors.features.activity import phrases
from detectors.features.activity.findings import NOTABLE, Finding, Signal, findings
from detectors.features.activity.history import History
from detectors.features.activity.scene import Scene


def find(history: History) -> Iterator[pl.DataFrame]:
    events = history.windows.events_where(pl.col("sensitive"), action="action", weight="weight")
    counts = events.group_by("item", "action").agg(pl.sum("weight"))
    yield findings(counts, item="item", strength=pl.lit(NOTABLE + 0.1), subject="action", observed="weight")


def tell(found: Finding, scene: Scene) -> tuple[str, Selector]:
    text = f"Sensitive: {phrases.times(found.observed, found.subject)}"
    return text, scene.select(scene.actions([found.subject]) | {"sensitive": [True]})


SENSITIVE = Signal("sensitive", "Name sensitive actions among the reasons", find, tell, weight=0)
