from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar

import polars as pl

from detectors.core.archive import Tree
from detectors.core.parameters import Parameter
from detectors.core.points import Floats, Points
from detectors.core.progress import Progress
from detectors.core.reasons import Reason
from detectors.core.recipe import Recipe
from detectors.core.schema import Events

Step = Callable[[Tree, pl.DataFrame], tuple[pl.DataFrame, Tree]]  # from the state and the labels


class Features(ABC):
    """One kind's way from events to items, from items to points, and from a detector's figures back to words."""

    parameters: ClassVar[tuple[Parameter, ...]] = ()

    def __init__(self, recipe: Recipe, fitted: Tree | None = None) -> None:
        self.recipe = recipe
        self.fitted: Tree = fitted or {}

    @abstractmethod
    def survey(self, events: Events, labels: pl.DataFrame, progress: Progress) -> None:
        """Learn what needs the whole span before items can be made: the vocabulary, the fields, the peer groups."""

    @abstractmethod
    def step(self, state: Tree, events: pl.DataFrame, labels: pl.DataFrame) -> tuple[pl.DataFrame, Tree]:
        """Turn the next events into items, given what came before. `{}` is no history; `state` is not changed.

        A log cut at any midnights UTC gives the same items as the log in one piece.
        """

    def prepare(self, events: pl.DataFrame) -> Step:
        """The step on these events, with the work that needs no state done. It may run beside an earlier step."""
        return lambda state, labels: self.step(state, events, labels)

    @abstractmethod
    def fit_map(self, items: pl.DataFrame) -> None:
        """Learn the feature map from the baseline's items."""

    @abstractmethod
    def points(self, items: pl.DataFrame) -> Points:
        """The points that the recipe's detector works on."""

    @abstractmethod
    def likeness(self, items: pl.DataFrame) -> Floats:
        """Dense points of a few dozen columns, near each other where an analyst would call the items alike."""

    @abstractmethod
    def coordinate(self, feature: str, values: Floats) -> tuple[int, Floats] | None:
        """The column of `points` that holds a feature, and these values of it there; None if it has no column."""

    @abstractmethod
    def reasons(self, items: pl.DataFrame, contributions: Points) -> list[list[Reason]]:
        """Each item's reasons, at least one, weightiest first, from the detector's `explain`."""

    @abstractmethod
    def switches(self) -> dict[str, str]:
        """The names that `Recipe.off` can hold, each with a short description; those now off included."""

    @property
    def actions(self) -> list[str]:
        """The names that `Recipe.groups` may gather."""
        return []

    @property
    def notes(self) -> list[str]:
        """What the analyst should know of this fit, such as that history is short."""
        return self.fitted.get("notes", [])
