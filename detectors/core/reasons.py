from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from typing import Any, Self

import polars as pl


@dataclass(frozen=True)
class Selector:
    """A filter on events that can be stored as JSON. Every condition that is given must hold."""

    start: datetime | None = None
    end: datetime | None = None  # exclusive
    values: dict[str, list[Any]] = field(default_factory=dict)  # event column → the values it may have

    def expression(self, schema: pl.Schema) -> pl.Expr:
        if not self.values.keys() <= schema.keys():
            return pl.lit(False)
        conditions = [
            pl.col(column).is_in(pl.Series(values, dtype=schema[column]).implode(), nulls_equal=True)
            for column, values in self.values.items()
        ]
        if self.start:
            conditions.append(pl.col("time") >= self.start)
        if self.end:
            conditions.append(pl.col("time") < self.end)
        return pl.all_horizontal(conditions) if conditions else pl.lit(True)

    def to_json(self) -> dict[str, Any]:
        start, end = (moment and moment.isoformat() for moment in (self.start, self.end))
        return {"start": start, "end": end, "values": self.values}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        start, end = (stored[edge] and datetime.fromisoformat(stored[edge]) for edge in ("start", "end"))
        return cls(start, end, stored["values"])


@dataclass(frozen=True)
class Reason:
    """One thing that made an item strange."""

    text: str  # a plain sentence with observed against usual; holds log text, so escape it
    share: float  # of the item's strangeness, 0 to 1
    signal: str  # the sort of reason, such as "burst"
    subject: str  # the action, field or run that it is about; cases with one signal and subject are alike
    selector: Selector  # exactly the events that it counted
    feature: str | None = None  # the feature whose bell curve shows it best, without its prefix

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"selector": self.selector.to_json()}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return replace(cls(**stored), selector=Selector.from_json(stored["selector"]))
