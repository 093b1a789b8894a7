"""An immutable fit, which scores new items without the log that it was fitted on."""

from dataclasses import dataclass
from datetime import datetime
from os import PathLike
from pathlib import Path
from typing import Self

import polars as pl

from detectors.algorithms import detector_class
from detectors.algorithms.base import Detector
from detectors.core.archive import Tree, load_tree, save_tree
from detectors.core.recipe import Recipe
from detectors.core.tails import Tail
from detectors.features import features_class
from detectors.features.base import Features

FEWEST_TO_CALIBRATE = 30


@dataclass(frozen=True)
class Facts:
    """What a model was fitted on."""

    items: int
    entities: int
    first: datetime | None
    last: datetime | None

    @classmethod
    def of(cls, items: pl.DataFrame) -> Self:
        entities = pl.col("entity").drop_nulls().n_unique()
        return cls(*items.select(pl.len(), entities, pl.min("start"), pl.max("end")).row(0))

    def to_json(self) -> Tree:
        first, last = (moment and moment.isoformat() for moment in (self.first, self.last))
        return {"items": self.items, "entities": self.entities, "first": first, "last": last}

    @classmethod
    def from_json(cls, stored: Tree) -> Self:
        first, last = (stored[edge] and datetime.fromisoformat(stored[edge]) for edge in ("first", "last"))
        return cls(stored["items"], stored["entities"], first, last)


@dataclass(frozen=True)
class Model:
    features: Features
    detector: Detector
    calibration: Tail
    default_threshold: float
    facts: Facts
    notes: list[str]  # what the analyst should know of this fit
    state: Tree  # each entity's history at the end of the fit

    @property
    def recipe(self) -> Recipe:
        return self.features.recipe

    @property
    def calibrated(self) -> bool:
        """Whether a score may be read as "1 in N". If not, scores still put the items in order."""
        return self.facts.items >= FEWEST_TO_CALIBRATE

    def save(self, path: str | PathLike[str]) -> None:
        tree = {
            "recipe": self.recipe.to_json(),
            "features": self.features.fitted,
            "detector": self.detector.to_tree(),
            "calibration": self.calibration.to_tree(),
            "default_threshold": self.default_threshold,
            "facts": self.facts.to_json(),
            "notes": self.notes,
            "state": self.state,
        }
        save_tree(Path(path), tree)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        tree = load_tree(Path(path))
        recipe = Recipe.from_json(tree["recipe"])
        return cls(
            features=features_class(recipe.kind)(recipe, tree["features"]),
            detector=detector_class(recipe.detector, recipe.kind).from_tree(tree["detector"]),
            calibration=Tail.from_tree(tree["calibration"]),
            default_threshold=tree["default_threshold"],
            facts=Facts.from_json(tree["facts"]),
            notes=tree["notes"],
            state=tree["state"],
        )
