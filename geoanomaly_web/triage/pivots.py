"""What a value, or an entity, touched."""

import ipaddress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

import polars as pl

from detectors.core.errors import InputError
from detectors.core.reasons import Selector
from detectors.core.schema import ADDRESS, FIELD
from geoanomaly_web.sources.models import Source

VALUES_SHOWN, FIELDS_SHOWN = 8, 12
SEARCHED_AT_FIRST = 1_000_000  # events; more only when the analyst asks


@dataclass(frozen=True)
class Tally:
    """The commonest values of one column, each with its events and its share of them."""

    column: str
    distinct: int
    values: list[tuple[str, int, float]]

    @property
    def name(self) -> str:
        return self.column.removeprefix(FIELD)


def entity_selectors(name: str) -> list[Selector]:
    """An address's attempts on accounts that exist are stored under those accounts."""
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return [Selector(values={"entity": [name]})]
    return [Selector(values={column: [name]}) for column in ("entity", ADDRESS)]


def value_selector(source: Source, column: str, value: str, day: date | None) -> Selector:
    """In a large log, the days around `day`; without a day, the whole log."""
    store = source.store
    schema = store.snapshot().schema
    if column not in schema or not (column in ("entity", "action") or column.startswith(FIELD)):
        raise InputError(f"{source} has no field named {column.removeprefix(FIELD)!r}.")
    try:
        values = {column: [float(value) if schema[column] == pl.Float64 else value]}
    except ValueError:
        raise InputError(f"The field {column.removeprefix(FIELD)!r} holds numbers, and {value!r} is not one.") from None
    daily = store.daily()["events"]
    if not day or daily.sum() <= SEARCHED_AT_FIRST:
        return Selector(values=values)
    reach, midnight = (
        timedelta(SEARCHED_AT_FIRST * len(daily) // int(daily.sum()) // 2),
        datetime.combine(day, time(), UTC),
    )
    return Selector(midnight - reach, midnight + reach + timedelta(1), values)


def scored_events(source: Source, selectors: list[Selector]) -> pl.LazyFrame:
    return source.store.snapshot().selected(selectors).filter(pl.col("weight") > 0)


def tallies_of(events: pl.LazyFrame, but: str = "") -> list[Tally]:
    schema = events.collect_schema()
    texts = [name for name in schema if name.startswith(FIELD) and schema[name] == pl.String]
    columns = [name for name in ("action", *texts) if name != but][:FIELDS_SHOWN]
    held = events.select(*columns, pl.col("weight").cast(pl.Int64)).collect()
    tallies = []
    for column in columns:
        counts = held.drop_nulls(column).group_by(column).agg(pl.sum("weight"))
        top = counts.sort("weight", column, descending=[True, False]).with_columns(
            share=pl.col("weight") / pl.sum("weight")
        )
        if top.height:
            tallies.append(Tally(column, top.height, top.head(VALUES_SHOWN).rows()))
    return tallies


def entities_of(events: pl.LazyFrame) -> pl.DataFrame:
    """Who has these events, the busiest first."""
    weight = pl.col("weight").cast(pl.Int64)
    totals = events.group_by("entity").agg(
        events=weight.sum(), failed=(weight * pl.col("failed")).sum(), first=pl.min("time"), last=pl.max("time")
    )
    return totals.sort("events", "entity", descending=[True, False]).collect()
