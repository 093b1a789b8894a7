"""Events sorted into items, and each item's events into cells: one cell for each action or value that it holds."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from detectors.core.chunks import in_order
from detectors.core.points import Floats
from detectors.core.recipe import Recipe
from detectors.core.schema import ACCOUNT, ADDRESS, COUNTRY, FIELD, ITEM_SCHEMA, LATITUDE, LONGITUDE, TIME
from detectors.core.threads import side_by_side
from detectors.features.activity.addresses import NETWORK, networks, with_address_copies
from detectors.features.activity.codes import Codes, Flags, coded, firsts, numbered

HOUR, DAY = 3_600_000_000, 86_400_000_000  # microseconds
UNNAMED = "event"  # the action of an event that has none


@dataclass
class Cells:
    """How much of each value each item holds, in the order of the items."""

    name: str
    values: pl.Series
    item: Codes
    value: Codes
    amount: Floats
    entity: Codes
    days: list[slice]

    @cached_property
    def pairs(self) -> tuple[Codes, Codes, Codes]:
        """Each cell's pair of an entity and a value; then each pair's entity, and its value."""
        width = max(len(self.values), 1)
        keys, pair = numbered(self.entity * width + self.value)
        return pair, *np.divmod(keys, width)


class Windows:
    """One step's events and items. It knows nothing of what came before."""

    def __init__(self, events: pl.DataFrame, recipe: Recipe) -> None:
        self.recipe = recipe
        self.events = events = with_address_copies(scored(events, recipe), recipe)
        self.entities, who = coded(events["entity"])
        self.length = length = int(recipe.span.total_seconds()) * 1_000_000
        window = events["time"].dt.epoch("us").to_numpy() // length
        first, width = window.min() if len(window) else 0, max(len(self.entities), 1)
        keys, self.item_of = numbered((window - first) * width + who)
        self.entity, self.start = keys % width, (keys // width + first) * length
        self.count, self.day = len(keys), self.start // DAY
        self._midnights = np.append(np.flatnonzero(firsts(self.day)), self.count)
        self.days = [slice(*edges) for edges in pairwise(self._midnights.tolist())]
        self.failed: Flags = events["failed"].fill_null(False).to_numpy()
        self.weight = events["weight"].to_numpy()

    @cached_property
    def items(self) -> pl.DataFrame:
        start = pl.Series(self.start).cast(TIME)
        columns = {
            "entity": self.entities.gather(self.entity),
            "start": start,
            "end": start + self.recipe.span,
            "record": None,
            "row": None,
            "events": np.bincount(self.item_of, self.weight, self.count).clip(max=2**32 - 1),
            "sensitive": self.holding("sensitive"),
        }
        return pl.DataFrame(columns).cast(ITEM_SCHEMA).with_columns(by_address=self.holding("copy"))

    def events_where(self, *conditions: pl.Expr, **columns: pl.Expr | str) -> pl.DataFrame:
        """Some events, with their `item`. A field that the log lacks is blank."""
        blanks = [
            pl.lit(None, pl.String).alias(field) for field in (ACCOUNT, ADDRESS, COUNTRY) if field not in self.events
        ]
        events = self.events.with_columns(*blanks, item=self.item_of)
        chosen = events.lazy().filter(~pl.col("copy"), *conditions).cast({pl.selectors.categorical(): pl.String})
        return chosen.select("item", "time", "entity", **columns).collect()

    def holding(self, flag: str) -> Flags:
        """The items that hold an event with this flag."""
        return np.bincount(self.item_of[self.events[flag].arg_true().to_numpy()], minlength=self.count) > 0

    def fields(self, dtype: type[pl.DataType]) -> list[str]:
        """The watched fields of one type."""
        unwatched = {ACCOUNT, LATITUDE, LONGITUDE, *(FIELD + name for name in self.recipe.off)}
        schema = self.events.clear().cast({pl.selectors.categorical(): pl.String}).schema
        return [name for name in schema if name.startswith(FIELD) and schema[name] == dtype and name not in unwatched]

    @cached_property
    def successes(self) -> Cells:
        return self._actions("successes", ~self.failed)

    @cached_property
    def present(self) -> Flags:
        """Anyone can fail under a name, so a window of failures alone says nothing of its owner's habits."""
        return np.bincount(self.successes.item, minlength=self.count) > 0

    @cached_property
    def hours(self) -> Cells:
        """The successes in each hour from a window's start: a long window must not hide its night."""
        offsets, done = pl.int_range(0, self.length, HOUR, eager=True), ~self.failed
        if len(offsets) == 1:
            counts = np.bincount(self.successes.item, self.successes.amount, self.count)
            return self._cells("hours", offsets, np.flatnonzero(counts), counts[counts > 0])
        hour = self.events["time"].dt.epoch("us").to_numpy()[done] % self.length // HOUR
        keys, cell = numbered(self.item_of[done] * len(offsets) + hour)
        return self._cells("hours", offsets, keys, np.bincount(cell, self.weight[done]))

    @cached_property
    def failures(self) -> Cells:
        return self._actions("failures", self.failed)

    @cached_property
    def categories(self) -> list[Cells]:
        """The values of each field. A failed attempt neither uses a value nor makes it familiar."""
        return list(chain.from_iterable(side_by_side(self._values_of, self.fields(pl.String))))

    def _values_of(self, field: str) -> list[Cells]:
        values, codes = coded(self.events[field])
        used = (codes >= 0) & ~self.failed
        cells = self._distinct(field, values, self.item_of[used], codes[used])
        if field != ADDRESS:
            return [cells]
        values, codes = coded(networks(values))
        used = codes[cells.value] >= 0
        return [cells, self._distinct(NETWORK, values, cells.item[used], codes[cells.value[used]])]

    @cached_property
    def volumes(self) -> Cells:
        """The sum of each field that holds numbers, over what succeeded."""
        fields = self.fields(pl.Float64)
        sizes = (self.events[field].fill_nan(0).fill_null(0).abs().clip(0, 1e18).to_numpy() for field in fields)
        return self._columns(
            "volume", fields, [np.bincount(self.item_of, size * ~self.failed, self.count) for size in sizes]
        )

    @cached_property
    def varieties(self) -> Cells:
        """The number of different values in each field."""
        tables = [cells for cells in self.categories if cells.name != NETWORK]
        counts = [np.bincount(cells.item, minlength=self.count) for cells in tables]
        return self._columns("variety", [cells.name for cells in tables], counts)

    @property
    def amounts(self) -> list[Cells]:
        return [self.successes, self.failures, self.volumes, self.varieties]

    def count_cells(self) -> None:
        """Now, rather than when a signal first asks and the others have to wait."""
        side_by_side(lambda cells: cells.pairs, [*self.categories, *self.amounts])

    def _columns(self, name: str, fields: list[str], columns: list[Any]) -> Cells:
        amounts = np.array(columns, float).T.ravel()
        keys = np.flatnonzero(amounts)
        return self._cells(name, pl.Series(fields, dtype=pl.String), keys, amounts[keys])

    @cached_property
    def _action_codes(self) -> tuple[pl.Series, Codes]:
        return coded(self.events["action"])

    def _actions(self, name: str, chosen: Flags) -> Cells:
        actions, codes = self._action_codes
        keys, cell = numbered(self.item_of[chosen] * len(actions) + codes[chosen])
        return self._cells(name, actions, keys, np.bincount(cell, self.weight[chosen]))

    def _distinct(self, name: str, values: pl.Series, item: Codes, value: Codes) -> Cells:
        keys = np.sort(item * len(values) + value)
        keys = keys[firsts(keys)]
        return self._cells(name, values, keys, np.ones(len(keys), np.float32))

    def _cells(self, name: str, values: pl.Series, keys: Codes, amount: NDArray[Any]) -> Cells:
        item = keys // max(len(values), 1)
        days = [slice(*edges) for edges in pairwise(np.searchsorted(item, self._midnights).tolist())]
        return Cells(name, values, item, keys - item * len(values), amount, self.entity[item], days)


def scored(events: pl.DataFrame, recipe: Recipe) -> pl.DataFrame:
    """The events that belong to someone, in time order, under their groups' names."""
    owned = events.select((pl.col("weight") > 0) & pl.col("entity").is_not_null() & pl.col("time").is_not_null())
    if not owned.to_series().all():
        events = events.filter(owned.to_series())
    action = pl.col("action").fill_null(UNNAMED)
    if grouped := {action: name for name, actions in recipe.groups.items() for action in actions}:
        action = action.cast(pl.String).replace(grouped)
    return in_order(events.drop("id", "row", "raw", strict=False).with_columns(action), "time")
