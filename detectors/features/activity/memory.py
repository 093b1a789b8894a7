"""What is remembered from one step to the next: columns of numbers under keys."""

from datetime import datetime
from threading import Lock
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from detectors.core.archive import Tree
from detectors.core.points import Floats
from detectors.features.activity.codes import Codes, Flags


class Ledger:
    """Lends a step the rows of its own keys, to change in place, and leaves what is stored as it was."""

    def __init__(self, stored: Tree, keys: pl.Series) -> None:
        known = stored["keys"].to_series() if stored else keys.clear()
        places = known.to_frame("key").with_row_index("place")
        found = keys.to_frame("key").join(places, on="key", how="left", maintain_order="left")["place"]
        new = found.is_null()
        # A key keeps its place for good, so places can stand for keys in other ledgers.
        self.places: Codes = np.where(new, len(known) + np.cumsum(new.to_numpy()) - 1, found.fill_null(0))
        self._keys = pl.concat([known, keys.filter(new)], rechunk=True)
        self._stored: dict[str, NDArray[Any]] = stored.get("columns", {})
        self._lent: dict[str, NDArray[Any]] = {}

    def column(self, name: str, *shape: int, dtype: type = np.float32) -> NDArray[Any]:
        """A row for each of the step's keys; zero for a new key."""
        if name not in self._lent:
            self._lent[name] = self._whole(name, np.zeros((0, *shape), dtype))[self.places]
        return self._lent[name]

    def columns(self, prefix: str, *names: str) -> list[Floats]:
        return [self.column(f"{prefix} {name}") for name in names]

    def to_tree(self) -> Tree:
        columns = {name: self._whole(name, like) for name, like in (self._stored | self._lent).items()}
        for name, rows in self._lent.items():
            columns[name][self.places] = rows
        return {"keys": self._keys.to_frame("key"), "columns": columns}

    def _whole(self, name: str, like: NDArray[Any]) -> NDArray[Any]:
        whole = np.zeros((len(self._keys), *like.shape[1:]), like.dtype)
        if name in self._stored:
            whole[: len(self._stored[name])] = self._stored[name]
        return whole


class Memory:
    """The state of one step. Signals run side by side: they share ledgers, but no column or name."""

    def __init__(self, state: Tree, begins: datetime) -> None:
        self._state, self._begins = state, begins
        self._ledgers: dict[str, Ledger] = {}
        self._kept: Tree = {}
        self._opening = Lock()

    def ledger(self, name: str, keys: pl.Series) -> Ledger:
        with self._opening:
            if name not in self._ledgers:
                self._ledgers[name] = Ledger(self._state.get(name, {}), keys)
        return self._ledgers[name]

    def pairs(self, name: str, first: Codes, second: Codes) -> Ledger:
        """A ledger under two places at once, such as an entity's and a value's."""
        return self.ledger(name, pl.Series(first.astype(np.int64) << 32 | second))

    def totals(self, name: str, *shape: int) -> Floats:
        """Numbers about everyone, to change in place."""
        return self._kept.setdefault(name, np.array(self._state.get(name, np.zeros(shape))))

    def carried(self, name: str, rows: pl.DataFrame) -> pl.DataFrame:
        """The rows that the last step passed on, which have no `item` now, and then these."""
        passed = self._state.get(name, rows.clear())
        if "time" in passed:  # a log may be scored against a later baseline
            passed = passed.filter(pl.col("time") <= self._begins)
        return pl.concat([passed, rows], how="diagonal").select(rows.columns)

    def pass_on(self, name: str, rows: pl.DataFrame) -> None:
        self._kept[name] = rows.drop("item", strict=False)

    def to_tree(self) -> Tree:
        return self._state | self._kept | {name: ledger.to_tree() for name, ledger in self._ledgers.items()}


class Settling:
    """Sums whose latest additions count only in part: each settles in with a half-life."""

    def __init__(self, ledger: Ledger, name: str, half_life: float) -> None:
        self.total, self._fresh, self._day = ledger.columns(name, "total", "fresh", "day")
        self._rate = np.float32(np.log(2) / half_life)

    def settled(self, rows: Codes, today: int) -> Floats:
        return np.maximum(self.total[rows] - self._still_fresh(rows, today), 0)

    def add(self, rows: Codes, today: int, amounts: Floats, at_once: Flags) -> None:
        self._fresh[rows], self._day[rows] = self._still_fresh(rows, today), today
        np.add.at(self.total, rows, amounts)
        np.add.at(self._fresh, rows, amounts * ~at_once)

    def _still_fresh(self, rows: Codes, today: int) -> Floats:
        return self._fresh[rows] * np.exp(np.minimum(self._day[rows] - np.float32(today), 0) * self._rate)
