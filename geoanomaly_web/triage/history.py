"""An entity's past in pictures that need no script: its timeline and its usual hours."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache
from urllib.parse import urlencode

import polars as pl

from geoanomaly_web.training.models import TrainedModel
from geoanomaly_web.training.results import scan_items
from geoanomaly_web.triage.models.labels import Subject

MOST_BARS = 200
BAR_WIDTHS = [timedelta(minutes=minutes) for minutes in (1, 5, 15, 60, 120, 240, 360, 720, 1440, 10080, 40320, 524160)]
BEFORE_A_CASE, AFTER_A_CASE = timedelta(days=21), timedelta(days=7)
WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")


@dataclass(frozen=True)
class Bar:
    style: str
    sort: str  # "own", "flagged" or "ordinary"
    title: str
    query: str  # finds its strangest item


@dataclass(frozen=True)
class Timeline:
    bars: list[Bar]
    ticks: list[datetime]
    most: int  # events in the tallest bar


def items_of(trained: TrainedModel, entity: str) -> pl.DataFrame:
    return _items_of(trained, trained.revision, entity)


@lru_cache(maxsize=32)
def _items_of(trained: TrainedModel, revision: str, entity: str) -> pl.DataFrame:
    return scan_items(trained).filter(entity=entity).select("start", "end", "record", "events", "score").collect()


def timeline_of(trained: TrainedModel, entity: str, around: Subject | None = None) -> Timeline | None:
    """Events over time; around a case, the weeks on either side of it."""
    items, start = items_of(trained, entity).drop_nulls("start"), pl.col("start")
    is_own = pl.lit(False)
    if around and around.start and around.end:
        items = items.filter(start.is_between(around.start - BEFORE_A_CASE, around.end + AFTER_A_CASE))
        is_own = (start < around.end) & ((pl.col("end") > around.start) | (start >= around.start))
    if items.is_empty() or trained.recipe["kind"] == "traces":
        return None
    first, last, window = items.select(start.min(), last=start.max(), window=(pl.col("end") - start).max()).row(0)
    width = next((each for each in BAR_WIDTHS if each >= max(window, (last - first) / MOST_BARS)), BAR_WIDTHS[-1])
    bars = items.group_by(at=start.dt.truncate(width)).agg(
        pl.col("start", "record", "score").get(pl.col("score").arg_max()), pl.sum("events"), is_own=is_own.any()
    )
    first, last, most = bars.select(pl.min("at"), pl.max("at").alias("last"), pl.max("events")).row(0)
    margin = max(0, 24 - (last - first) // width) // 2 * width  # a lone bar does not fill the picture
    first, span = first - margin, last + width - first + 2 * margin

    def bar(at: datetime, start: datetime, record: int | None, score: float, events: int, is_own: bool) -> Bar:
        style = f"left:{(at - first) / span:.3%};width:{width / span:.3%};height:{events / most:.1%}"
        sort = "own" if is_own else "flagged" if score >= trained.threshold else "ordinary"
        query = urlencode({"entity": entity, "start": start.isoformat()} if record is None else {"record": record})
        return Bar(style, sort, f"{at:%a %Y-%m-%d %H:%M} UTC: {events:,} event{'s' * (events != 1)}", query)

    return Timeline([bar(*row) for row in bars.sort("at").iter_rows()], [first, first + span / 2, first + span], most)


def usual_hours(trained: TrainedModel, entity: str) -> list[tuple[str, list[tuple[int, float]]]] | None:
    """For each weekday and hour in the source's zone, on how many days the entity was active, and that as a shade."""
    local = pl.col("start").drop_nulls().dt.convert_time_zone(trained.recipe["timezone"])
    hours = items_of(trained, entity).select(day=local.dt.date(), weekday=local.dt.weekday(), hour=local.dt.hour())
    counts = {(weekday, hour): days for weekday, hour, days in hours.unique().group_by("weekday", "hour").len().rows()}
    if not counts or trained.recipe["kind"] == "traces":
        return None
    most = max(counts.values())
    return [
        (name, [(days := counts.get((weekday, hour), 0), round(days / most, 2)) for hour in range(24)])
        for weekday, name in enumerate(WEEKDAYS, 1)
    ]
