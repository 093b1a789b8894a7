"""The counts of each action in a window: what the plots draw, and what the geometric detectors work on."""

from typing import Any

import numpy as np
import polars as pl

from detectors.core.archive import Tree
from detectors.core.errors import InputError
from detectors.core.points import Floats
from detectors.core.reasons import Reason
from detectors.core.recipe import Recipe
from detectors.core.schema import FEATURE
from detectors.features.activity import phrases
from detectors.features.activity.scene import Scene
from detectors.features.activity.windows import Windows
from detectors.features.normalisation import Normalisation

OTHER = "other actions"
MOST_REASONS, SLIGHT_SHARE = 4, 0.05


def count_table(windows: Windows, vocabulary: list[str], dtype: str) -> pl.DataFrame:
    """A column for each action in the vocabulary, and a last one for the rest."""
    names = [*vocabulary, OTHER]
    table = np.zeros((len(names), windows.count), np.uint32)
    for cells in (windows.successes, windows.failures):
        places = cells.values.cast(pl.Enum(names), strict=False).to_physical().fill_null(len(vocabulary)).to_numpy()
        np.add.at(
            table.ravel(), places.astype(int)[cells.value] * windows.count + cells.item, cells.amount.astype(np.uint32)
        )
    table = table.clip(max=np.iinfo(dtype).max).astype(dtype, copy=False)
    return pl.DataFrame({FEATURE + name: column for name, column in zip(names, table, strict=True)})


def other_actions(windows: Windows, vocabulary: list[str]) -> pl.DataFrame:
    """Rows of an `item` and the names of its actions that have no column."""
    rows = []
    for cells in (windows.successes, windows.failures):
        rest = ~cells.values.is_in(vocabulary).to_numpy()[cells.value]
        rows.append(pl.DataFrame({"item": cells.item[rest], OTHER: cells.values.gather(cells.value[rest])}))
    return pl.concat(rows).unique().sort("item", OTHER)


class Counts:
    """Items as points of their counts."""

    def __init__(self, recipe: Recipe, fitted: Tree) -> None:
        self.recipe, self.fitted = recipe, fitted

    def fit(self, items: pl.DataFrame) -> None:
        names = [name for name in (*self.fitted["vocabulary"], OTHER) if name not in self.recipe.off]
        if self.recipe.map == "none" and OTHER in names and not items[FEATURE + OTHER].max():
            names.remove(OTHER)  # the counts as they are, and no more
        if not names:
            raise InputError("Every feature is switched off: switch one on.")
        counts = _columns(items, names)
        self.fitted["map"] = Normalisation.fit(counts, self.recipe.map, self.recipe.transforms).to_tree()
        self.fitted["usual"] = np.array([[column.quantile(q) for q in (0.05, 0.95)] for column in counts])

    @property
    def map(self) -> Normalisation:
        return Normalisation.from_tree(self.fitted["map"])

    def points(self, items: pl.DataFrame) -> Floats:
        return self.map.points(_columns(items, self.map.owners))

    def reasons(self, items: pl.DataFrame, contributions: Floats) -> list[list[Reason]]:
        names, explained = self.map.owners, []
        for item, weights in zip(items.iter_rows(named=True), contributions, strict=True):
            shares = weights / (weights.sum() or 1)
            first, *rest = np.argsort(-shares, kind="stable")[:MOST_REASONS]
            places = [first, *(place for place in rest if shares[place] >= SLIGHT_SHARE)]
            explained.append([self._reason(item, names[place], place, float(shares[place])) for place in places])
        return explained

    def _reason(self, item: dict[str, Any], name: str, place: int, share: float) -> Reason:
        scene, count = Scene(item, self.recipe), item[FEATURE + name]
        actions = (item[OTHER] or []) if name == OTHER else [name]
        what = phrases.times(count, name)
        if name == OTHER:
            what = phrases.counted(count, "rare action") + (f" ({phrases.listed(actions)})" if actions else "")
        text = f"{what} {scene.within}; usually {phrases.between(*self.fitted['usual'][place])}"
        return Reason(text, share, "count", name, scene.select(scene.actions(actions)), name)


def _columns(items: pl.DataFrame, names: list[str]) -> pl.DataFrame:
    return pl.DataFrame({name: items[FEATURE + name] for name in names})
