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

# Past these sizes, what has gone unused for longest is forgotten.
LEDGER_BYTES, MOST_CARRIED_ROWS = 200_000_000, 2_000_000


class Ledger:
    """Lends a step the rows of its own keys, to change in place, and leaves what is stored as it was."""

    def __init__(self, stored: Tree, keys: pl.Series) -> None:
        known = stored["keys"].to_series() if stored else keys.clear()
        rows = known.to_frame("key").with_row_index("row")
        found = keys.to_frame("key").join(rows, on="key", how="left", maintain_order="left")["row"]
        self._new: Flags = found.is_null().to_numpy()
        ranks = np.cumsum(self._new) - 1
        self._rows: Codes = np.where(self._new, len(known) + ranks, found.fill_null(0))
        self._keys = pl.concat([known, keys.filter(self._new)], rechunk=True)
        self._stored: dict[str, NDArray[Any]] = stored.get("columns", {})
        self._lent: dict[str, NDArray[Any]] = {}
        # No place is ever given out twice, so places can stand for keys in other ledgers.
        given = stored.get("places given", 0)
        self.places: Codes = self.column("place", dtype=np.uint32)
        self.places[self._new] = given + ranks[self._new]
        self._totals = {"places given": given + int(self._new.sum()), "steps": stored.get("steps", 0) + 1}
        self.column("last step", dtype=np.uint32)[:] = self._totals["steps"]

    def column(self, name: str, *shape: int, dtype: type = np.float32) -> NDArray[Any]:
        """A row for each of the step's keys; zero for a new key."""
        if name not in self._lent:
            if len(stored := self._stored.get(name, ())):
                rows = np.take(stored, self._rows, axis=0, mode="clip")
                rows[self._new] = 0
            else:
                rows = np.zeros((len(self._rows), *shape), dtype)
            self._lent[name] = rows
        return self._lent[name]

    def columns(self, prefix: str, *names: str) -> list[Floats]:
        return [self.column(f"{prefix} {name}") for name in names]

    def to_tree(self) -> Tree:
        keys, columns = self._keys, {name: self._whole(name) for name in self._stored | self._lent}
        size = keys.estimated_size() + sum(column.nbytes for column in columns.values())
        if size > LEDGER_BYTES:
            kept = np.argsort(columns["last step"], kind="stable")[-int(0.8 * len(keys) * LEDGER_BYTES / size) :]
            keys, columns = keys.gather(kept), {name: column[kept] for name, column in columns.items()}
        return {"keys": keys.to_frame("key"), "columns": columns, **self._totals}

    def _whole(self, name: str) -> NDArray[Any]:
        like = (self._stored | self._lent)[name]
        whole = np.zeros((len(self._keys), *like.shape[1:]), like.dtype)
        if name in self._stored:
            whole[: len(self._stored[name])] = self._stored[name]
        if name in self._lent:
            whole[self._rows] = self._lent[name]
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
        self._kept[name] = rows.drop("item", strict=False).tail(MOST_CARRIED_ROWS)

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
