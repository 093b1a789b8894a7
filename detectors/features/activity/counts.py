"""The counts of each action in a window: what the plots draw, and what the geometric detectors work on."""

import numpy as np
import polars as pl

from detectors.core.schema import FEATURE

OTHER = "other actions"


def count_table(actions: pl.DataFrame, items: int, vocabulary: list[str]) -> pl.DataFrame:
    """A row an item and a column an action, from rows of `item`, `action` and `count`. The last column is the rest."""
    names = [*vocabulary, OTHER]
    places = actions["action"].cast(pl.Enum(names), strict=False).to_physical().fill_null(len(vocabulary))
    table = np.zeros((len(names), items), np.uint32)
    np.add.at(table, (places.to_numpy(), actions["item"].to_numpy()), actions["count"].to_numpy())
    return pl.DataFrame({FEATURE + name: column for name, column in zip(names, table, strict=True)})
