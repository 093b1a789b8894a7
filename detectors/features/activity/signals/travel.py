"""Two places too far apart for the time between them."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from detectors.core.reasons import Selector
from detectors.core.schema import COUNTRY, LATITUDE, LONGITUDE
from detectors.features.activity import phrases
from detectors.features.activity.codes import firsts
from detectors.features.activity.findings import Finding, Signal, findings
from detectors.features.activity.history import FIRST_DAYS, History
from detectors.features.activity.scene import Scene

FASTEST = 1000  # km/h
NEAREST = 500  # km; locating an address can be this far out
EARTH_DIAMETER = 12_742
STRENGTH, NEWCOMERS_STRENGTH = 5.5, 3.0


def find(history: History) -> Iterator[pl.DataFrame]:
    windows = history.windows
    if any(windows.events.schema.get(field) != pl.Float64 for field in (LATITUDE, LONGITUDE)):
        return
    hops = _hops(history)
    here, there = pl.col("north").radians(), pl.col("from north").radians()
    across = (pl.col("east") - pl.col("from east")).radians()
    chord = ((here - there) / 2).sin() ** 2 + here.cos() * there.cos() * (across / 2).sin() ** 2
    hours = (pl.col("time") - pl.col("from time")).dt.total_seconds() / 3600
    hops = hops.with_columns(km=EARTH_DIAMETER * chord.sqrt().clip(0, 1).arcsin())
    hops = hops.filter(pl.col("km") > NEAREST + FASTEST * hours)

    spots = [
        pl.format("({}, {})", pl.col(f"{end}north").round(1), pl.col(f"{end}east").round(1)) for end in ("from ", "")
    ]
    named = pl.col("country") != pl.col("from country")
    names = [
        pl.when(named).then(f"{end}country").otherwise(spot) for end, spot in zip(("from ", ""), spots, strict=True)
    ]
    item = hops["item"].to_numpy()
    hops = hops.with_columns(
        route=pl.format("{} {}", pl.min_horizontal(spots), pl.max_horizontal(spots)),
        trip=pl.format("{} to {}", *names),
        day=windows.day[item],
        strength=np.where(history.age[item] < FIRST_DAYS, NEWCOMERS_STRENGTH, STRENGTH),
        lesson=history.lesson(item, np.full(len(item), STRENGTH)),
    )
    # A jump that the entity has made from its first days, or that an analyst expects, is a VPN or a proxy.
    key = "entity", "route", "day"
    routes = history.memory.carried("routes", hops.select(*key, "lesson"))
    history.memory.pass_on("routes", routes := routes.group_by(key, maintain_order=True).max())
    known = routes.select(*key, known=pl.col("lesson").cum_sum().shift(fill_value=0).over("entity", "route"))
    yield findings(
        hops.join(known, on=key, maintain_order="left"),
        item="item",
        strength=pl.col("strength") / (1 + pl.col("known")) ** 3,
        subject="route",
        detail="trip",
        observed="km",
        since="from time",
        until="time",
    )


def _hops(history: History) -> pl.DataFrame:
    """Each event that is somewhere else than its entity's last, with that one's columns as "from ..."."""
    north, east = pl.col(LATITUDE), pl.col(LONGITUDE)
    located = north.abs() <= 90, east.abs() <= 180, (north != 0) | (east != 0), pl.col("failed").ne_missing(True)
    stops = history.windows.events_where(*located, north=north, east=east, country=COUNTRY)
    # Most events are where the one before them was: only the two ends of each stay matter.
    who = history.windows.entity[stops["item"].to_numpy()]
    order = np.sort(who << 32 | np.arange(len(who))) & 2**32 - 1
    arrives = firsts(who[order]) | firsts(stops["north"].to_numpy()[order]) | firsts(stops["east"].to_numpy()[order])
    stops = history.memory.carried("last places", stops[order[arrives | np.roll(arrives, -1)]])
    history.memory.pass_on("last places", stops.unique("entity", keep="last", maintain_order=True))
    before = pl.col("time", "north", "east", "country").shift().over("entity").name.prefix("from ")
    return stops.with_columns(before).drop_nulls("item")


def tell(found: Finding, scene: Scene) -> tuple[str, Selector]:
    trip = f"{phrases.whole(round(found.observed, -1))} km in {phrases.duration(found.until - found.since)}"
    text = f"Moved from {phrases.short(found.detail)}, {trip}: faster than any flight"
    return text, scene.select(since=found.since, until=found.until)


TRAVEL = Signal("travel", "Travel too fast to be true", find, tell, hostile=True, by_subject=False)
