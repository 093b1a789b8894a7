"""Where items lie on the cluster map."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from detectors.core.archive import Tree
from detectors.core.points import Floats
from detectors.model import Model
from detectors.plots.marks import marks_of


@dataclass(frozen=True)
class Plane:
    """The two directions in which items differ most. Far items are pulled in, or the rest would shrink to a dot."""

    centre: Floats
    axes: Floats

    @classmethod
    def fit(cls, likeness: Floats) -> Self:
        centre = likeness.mean(axis=0, dtype=float)
        centred = np.pad(likeness - centre, ((0, 0), (0, 2)))  # two spare columns, for a log with fewer features
        spreads, axes = np.linalg.eigh(centred.T @ centred / len(centred))
        return cls(centre, np.ascontiguousarray(axes[:-2, :-3:-1] / (np.sqrt(spreads[-1]) or 1)))

    def place(self, likeness: Floats) -> Floats:
        """Two rows: x and y."""
        return np.ascontiguousarray(np.arcsinh((likeness - self.centre) @ self.axes).T.round(3))


def labelled_marks(model: Model, plane: Tree, judged: pl.DataFrame) -> Tree:
    """Items with a verdict, on the plane of a map made earlier."""
    likeness = model.features.likeness(judged) if judged.height else np.zeros((0, len(plane["centre"])))
    x, y = Plane(np.array(plane["centre"]), np.array(plane["axes"])).place(likeness)
    return marks_of(judged) | {"x": x, "y": y, "verdict": judged["verdict"].to_list()}
