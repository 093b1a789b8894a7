"""A finding is one thing that a signal noticed in one item, with all that its sentence and its selector need."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
import polars as pl

from detectors.core.points import Floats
from detectors.core.reasons import Selector
from detectors.core.schema import TIME
from detectors.features.activity.codes import Codes
from detectors.features.activity.history import History
from detectors.features.activity.scene import Scene
from detectors.features.activity.windows import DAY

# Strength is in powers of ten: 3 is what ordinary work should show about once in 1,000 windows.
NOTABLE = 1.25
SEPARATOR = "\x1f"  # between the values in a detail
FINDING_SCHEMA = pl.Schema(
    {
        "item": pl.Int64(),
        "strength": pl.Float32(),
        "subject": pl.String(),  # an action or a field's column
        "detail": pl.String(),  # the values that it is about
        "observed": pl.Float64(),
        "low": pl.Float32(),
        "high": pl.Float32(),
        "since": TIME,  # where what was counted begins before the item
        "until": TIME,  # the last event that was counted, where that matters
    }
)


def notable(strength: Floats) -> Codes:
    return np.flatnonzero(strength > NOTABLE)


def midnights(days: Floats) -> pl.Series:
    return pl.Series(days.astype(np.int64) * DAY).cast(TIME)


def findings(rows: pl.DataFrame | None = None, **columns: Any) -> pl.DataFrame:
    """The notable ones, in the one schema. Columns that a signal has no use for stay blank."""
    rows = pl.DataFrame(columns) if rows is None else rows.with_columns(**columns).select(list(columns) or pl.all())
    blanks = {name: None for name in FINDING_SCHEMA if name not in rows}
    rows = rows.with_columns(**blanks).select(FINDING_SCHEMA.names()).cast(FINDING_SCHEMA)
    return rows.filter(pl.col("strength") > NOTABLE, pl.col("item").is_not_null())


@dataclass(frozen=True)
class Finding:
    signal: str
    strength: float
    subject: str
    detail: str
    observed: float
    low: float
    high: float
    since: datetime
    until: datetime
    crowd: int | None  # how many entities had it that day, if that makes it no one's own

    @property
    def values(self) -> list[str]:
        return self.detail.split(SEPARATOR)


@dataclass(frozen=True)
class Signal:
    name: str
    description: str
    find: Callable[[History], Iterable[pl.DataFrame]]
    tell: Callable[[Finding, Scene], tuple[str, Selector]]
    weight: float = 1  # how much more, or less, it says of intent than its rarity does
    echo: float = 0  # what each further finding in one item adds, as a share of its strength
    firsts: bool = False  # whether it finds what was never, or hardly ever, seen before
    hostile: bool = False  # whether it finds attacks rather than oddities
    lasting: bool = False  # whether it carries evidence from day to day, so that one incident fills many items
    by_subject: bool = True  # whether cases are alike only if they share the subject
