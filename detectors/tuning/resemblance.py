"""How alike two items are, from 1 for twins to 0 for strangers."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from detectors.core.points import Floats
from detectors.core.threads import in_parallel

Rows = NDArray[np.intp] | slice

REFERENCES = 256
NEIGHBOURHOOD = 0.02  # the share of the items whose distance from an item is its measure of "near"
NARROWEST = 1e-3  # of a neighbourhood, squared, where the items' own spread is 1
FAINTEST_AXIS = 1e-3  # whitening must not blow up rounding errors
INCIDENT_DAYS = 7.0
INCIDENT_WEIGHT = 0.3
TILE = 512  # rows whose distances stay in the processor's cache


@dataclass(frozen=True)
class Space:
    """Points that fade from each other over the size of their own neighbourhoods: quickly in a crowd, slowly apart.

    A row of `left` times a row of `right` is the squared distance of their points, in units of those sizes.
    """

    left: Floats
    right: Floats

    @classmethod
    def of(cls, centred: Floats) -> Self:
        norms = np.einsum("ij,ij->i", centred, centred)[:, None]
        spread = float(norms.mean()) or 1
        points, norms, ones = centred / spread**0.5, norms / spread, np.ones_like(norms)
        left = np.hstack([points, norms, ones], dtype=np.float32)
        right = np.hstack([-2 * points, ones, norms], dtype=np.float32)
        references = right[np.random.default_rng(0).permutation(len(points))[:REFERENCES]].T
        nearest = min(max(int(NEIGHBOURHOOD * references.shape[1]), 2), len(points) - 1)

        def reach(start: int, stop: int) -> Floats:
            return np.partition(left[start:stop] @ references, nearest)[:, [nearest]]

        widths = np.sqrt(np.concatenate(in_parallel(reach, len(points), TILE)).clip(0) + NARROWEST)
        return cls(left / widths, right / widths)

    def __getitem__(self, rows: Rows) -> Self:
        return type(self)(self.left[rows], self.right[rows])

    def to(self, others: Self) -> Floats:
        gaps = self.left @ others.right.T
        np.sqrt(np.abs(gaps, out=gaps), out=gaps)
        return np.exp(np.negative(gaps, out=gaps), out=gaps)


@dataclass(frozen=True)
class Resemblance:
    """Items are alike in their figures, in the relations between those, and as parts of one entity's same week."""

    plain: Space
    whitened: Space
    owners: Floats  # a number for each entity; NaN, which equals nothing, where there is no entity or no time
    days: Floats
    incident_weight: float

    @classmethod
    def of(cls, items: pl.DataFrame, centred: Floats) -> Self:
        spread, axes = np.linalg.eigh((centred.T @ centred).astype(float))
        whitening = axes / np.sqrt(np.abs(spread) + (FAINTEST_AXIS * spread.mean() or 1))
        owner = pl.when(pl.col("start").is_not_null()).then(pl.col("entity").rank("dense").cast(pl.Float32))
        owners, days = items.select(owner, pl.col("start").dt.epoch("s") / 86_400)
        spaces = Space.of(centred), Space.of(centred @ whitening.astype(centred.dtype))
        return cls(*spaces, owners.to_numpy(), days.to_numpy(), INCIDENT_WEIGHT if owners.count() else 0)

    def __len__(self) -> int:
        return len(self.days)

    def __getitem__(self, rows: Rows) -> Self:
        parts = self.plain[rows], self.whitened[rows], self.owners[rows], self.days[rows]
        return type(self)(*parts, self.incident_weight)

    def to(self, others: Self) -> Floats:
        """A row for each of these items, and a column for each of the others."""
        alike = self.plain.to(others.plain)
        alike += self.whitened.to(others.whitened)
        alike *= (1 - self.incident_weight) / 2
        if self.incident_weight:
            rows, columns = np.divmod(np.flatnonzero(self.owners[:, None] == others.owners), len(others))
            apart = np.abs(self.days[rows] - others.days[columns])
            alike[rows, columns] += self.incident_weight * np.exp(-apart / INCIDENT_DAYS)
        return alike
