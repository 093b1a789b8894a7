"""From a detector's figures for coordinates to the columns that made a record strange."""

from functools import partial
from typing import Any

import numpy as np
import polars as pl

from detectors.core.archive import Tree
from detectors.core.points import Floats
from detectors.core.reasons import Reason, Selector
from detectors.core.schema import FIELD
from detectors.features.normalisation import Normalisation
from detectors.features.records.predicted import Predictor
from detectors.features.records.recent import counted_events
from detectors.features.records.usual import against_prediction, sentence, shown

MOST_REASONS = 5
LEAST_SHARE = 0.05
FEWEST_SIMILAR, MOST_SIMILAR, SIMILAR_SHARE = 5, 10, 0.25


class Reader:
    """Sets records against what is usual in the baseline, and against a few examples from it."""

    def __init__(self, usual: Tree, counts: list[str], map: Normalisation, examples: pl.DataFrame) -> None:
        self.usual, self.counts, self.map = usual, counts, map
        self.columns = [column.name for column in map.columns]
        self.examples = examples.fill_nan(None).to_dict(as_series=False)
        self.coordinates = np.ascontiguousarray(map.points(examples).T)
        self.owners = np.array(map.owners)
        self.predictors: dict[str, Predictor] = {}

    def reasons(self, items: pl.DataFrame, parts: Floats) -> list[list[Reason]]:
        """`parts` has each column's part in each record's strangeness."""
        shares = (parts + 1e-300) / (parts + 1e-300).sum(axis=1, keepdims=True)
        rows = zip(items.fill_nan(None).iter_rows(named=True), self.map.points(items), shares, strict=True)
        return [self.reasons_of(*row) for row in rows]

    def reasons_of(self, item: dict[str, Any], point: Floats, shares: Floats) -> list[Reason]:
        places = np.argsort(-shares, kind="stable")[:MOST_REASONS]
        reasons: list[Reason] = []
        for column, share in ((self.columns[place], float(shares[place])) for place in places):
            if reasons and share < LEAST_SHARE:
                break
            if text := sentence(
                name_of(column), item[column], self.usual[column], partial(self.similar, point, column)
            ):
                reasons.append(self.reason(item, column, text, share))
        return reasons or [self.combination(item, point, self.columns[places[0]])]

    def similar(self, point: Floats, column: str) -> list[Any]:
        """A column's values in the examples that are nearest in all other columns, the record itself left out."""
        gaps = np.abs(self.coordinates - point[:, None])
        own = np.flatnonzero(~gaps.any(axis=0))[:1]
        distances = (self.owners != column).astype(gaps.dtype) @ gaps
        distances[own] = np.inf
        count = min(int(SIMILAR_SHARE * len(distances)), MOST_SIMILAR)
        nearest = np.argsort(distances, kind="stable")[: count if count >= FEWEST_SIMILAR else 0]
        return [self.examples[column][row] for row in nearest]

    def reason(self, item: dict[str, Any], column: str, text: str, share: float) -> Reason:
        name = name_of(column)
        if name in self.counts:
            return Reason(text, share, "burst", name, counted_events(name, item["entity"], item["start"]), name)
        if column.startswith(FIELD):
            return Reason(text, share, "rare value", name, own_event(item))
        return Reason(text, share, "unusual number", name, own_event(item), name)

    def predicted(self, point: Floats, column: str) -> list[float]:
        if column.startswith(FIELD):
            return []
        if column not in self.predictors:
            values = np.array(self.examples[column], np.float64)
            self.predictors[column] = Predictor(self.coordinates, self.owners == column, values)
        return self.predictors[column].range(point)

    def combination(self, item: dict[str, Any], point: Floats, column: str) -> Reason:
        """For a record in which no value is unusual, overall or among similar records."""
        if self.coordinates.shape[1] == 1:
            text = "Nothing stands out: the model knows only one record"
        elif comparison := against_prediction(item[column], self.predicted(point, column)):
            text = f"{name_of(column)} was {shown(item[column])}{comparison}"
        else:
            text = f"No single value stands out; {name_of(column)}, which was {shown(item[column])}, weighs most"
        return Reason(text, 1, "combination", name_of(column), own_event(item))


def own_event(item: dict[str, Any]) -> Selector:
    return Selector(values={"id": [item["record"]]})


def name_of(column: str) -> str:
    return column.partition(":")[2]
