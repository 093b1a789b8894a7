"""The normalisation map: a table of numbers and categories becomes points."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from detectors.core.archive import Tree
from detectors.core.points import Floats

LARGEST = 1e100  # squares of this can still be summed
FARTHEST = 1e6  # standard deviations; the same, in float32
MOST_VALUES = 100
# Under `auto`, a table's categories share this many coordinates, within these bounds for each.
SHARED_VALUES, EACH_AT_LEAST, EACH_AT_MOST = 200, 16, 40
KNOWN_VALUES = 2000
RARE_BLANKS = 0.01
HEAVY_SKEW = 2.0  # that of an exponential distribution


def numbers_in(column: pl.Series) -> Floats:
    """A column as floats, with NaN for whatever is missing."""
    return column.cast(pl.Float64).to_numpy().clip(-LARGEST, LARGEST)


def tally(column: pl.Series) -> pl.DataFrame:
    """Each `value` of a category with its `count`, the commonest first."""
    return column.alias("value").drop_nulls().value_counts().sort("count", "value", descending=[True, False])


def transformed(values: Floats, transform: str, unit: float = 1.0) -> Floats:
    if transform == "none":
        return values
    size = np.abs(values) / unit
    return np.copysign(np.log1p(size) if transform == "log" else np.sqrt(size), values)


def skew(values: Floats) -> float:
    deviations = (values - values.mean()) / (values.std() or 1)
    return abs(float(np.mean(deviations * deviations * deviations)))


@dataclass(frozen=True)
class Number:
    """One coordinate. A missing number counts as the middle one, so that it is never strange in itself."""

    name: str
    transform: str
    unit: float
    middle: float
    origin: float
    scale: float
    width = 1

    @classmethod
    def fit(cls, column: pl.Series, map: str, transform: str | None) -> Self:
        values = numbers_in(column)
        values = values[~np.isnan(values)]
        if not len(values):
            values = np.zeros(1)
        unit = 1.0
        if transform is None and map == "auto" and skew(values) > HEAVY_SKEW:
            # Logs start from the column's own small values, so that its unit of measure does not matter.
            transform, unit = "log", max(float(np.quantile(np.abs(values[values != 0]), 0.05)), 1 / LARGEST)
        values = transformed(values, transform or "none", unit)
        middle = float(np.quantile(values, 0.5, method="lower") if map == "auto" else values.mean())
        spread = float(values.std(ddof=1)) if values.min() < values.max() else 0.0
        origin, scale = (0.0, 1.0) if map == "none" else (middle, spread or 1.0)
        return cls(column.name, transform or "none", unit, middle, origin, scale)

    def place(self, values: Floats) -> Floats:
        placed = np.where(np.isnan(values), self.middle, transformed(values, self.transform, self.unit))
        return ((placed - self.origin) / self.scale).clip(-LARGEST, LARGEST)

    def fill(self, column: pl.Series, out: Floats) -> None:
        placed = self.place(numbers_in(column))
        out[:, 0] = placed.clip(-FARTHEST, FARTHEST) if out.dtype == np.float32 else placed


@dataclass(frozen=True)
class Category:
    """A coordinate for each common value and a last one for any other. A blank is zero in all of them.

    Under `auto`, the rarer a value is, the higher it stands in the last coordinate; and where blanks are themselves
    rare, a blank counts as the commonest value.
    """

    name: str
    values: list[str]
    heights: list[float]  # of each value, and last of an unseen one
    width: int
    blank: str | None = None

    @classmethod
    def fit(cls, column: pl.Series, map: str, most: int) -> Self:
        values, counts = tally(column).head(KNOWN_VALUES if map == "auto" else most)
        width = min(len(values), most) + 1
        if map != "auto" or values.is_empty():
            height = 1 / max(column.n_unique() - column.has_nulls(), 1) if map == "standard" else 1.0
            return cls(column.name, values.to_list(), [height] * width, width)
        surprises = np.log((len(column) + 1) / np.append(counts.to_numpy(), 1))
        heights = np.maximum(surprises / surprises[width - 1], 1)
        blank = values[0] if column.null_count() < RARE_BLANKS * len(column) else None
        return cls(column.name, values.to_list(), heights.tolist(), width, blank)

    def fill(self, column: pl.Series, out: Floats) -> None:
        column = column.cast(pl.String).alias("value")
        column = column if self.blank is None else column.fill_null(self.blank)
        known = column.drop_nulls().cast(self.enum, strict=False).to_physical().cast(pl.Int32)
        which = known.fill_null(len(self.values)).to_numpy()
        out[column.is_not_null().to_numpy(), np.minimum(which, self.width - 1)] = np.take(self.heights, which)

    @cached_property
    def enum(self) -> pl.Enum:
        return pl.Enum(self.values)


@dataclass(frozen=True)
class Normalisation:
    map: str
    columns: list[Number | Category]

    @classmethod
    def fit(cls, frame: pl.DataFrame, map: str, transforms: Mapping[str, str]) -> Self:
        """`transforms` names columns of the frame, and overrules the map's own choice for them."""
        share = SHARED_VALUES // max(frame.dtypes.count(pl.String()), 1)
        most = min(max(share, EACH_AT_LEAST), EACH_AT_MOST) if map == "auto" else MOST_VALUES
        columns = [
            Category.fit(column, map, most)
            if column.dtype == pl.String
            else Number.fit(column, map, transforms.get(column.name))
            for column in frame
        ]
        return cls(map, columns)

    @property
    def owners(self) -> list[str]:
        """The frame's column for each coordinate."""
        return [column.name for column in self.columns for _ in range(column.width)]

    def points(self, frame: pl.DataFrame) -> Floats:
        points = np.zeros((len(frame), len(self.owners)), np.float32 if self.map == "auto" else np.float64)
        for start in range(0, len(frame), 16_384):  # columns are written into a block that fits the cache
            block, first = frame.slice(start, 16_384), 0
            for column in self.columns:
                column.fill(block[column.name], points[start : start + len(block), first : first + column.width])
                first += column.width
        return points

    def coordinate(self, name: str, values: Floats) -> tuple[int, Floats] | None:
        """Where a number is among the coordinates, and these values of it there. None for any other column."""
        for column in self.columns:
            if column.name == name and isinstance(column, Number):
                return self.owners.index(name), column.place(np.asarray(values, np.float64))
        return None

    def to_tree(self) -> Tree:
        return asdict(self)

    @classmethod
    def from_tree(cls, tree: Tree) -> Self:
        return cls(tree["map"], [(Category if "values" in kept else Number)(**kept) for kept in tree["columns"]])
