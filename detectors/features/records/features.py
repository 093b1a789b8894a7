import numpy as np
import polars as pl

from detectors.core.archive import Tree
from detectors.core.errors import InputError
from detectors.core.points import Floats, Points
from detectors.core.progress import Progress
from detectors.core.reasons import Reason
from detectors.core.schema import FEATURE, FIELD, Events, names_under
from detectors.features.base import Features
from detectors.features.normalisation import Normalisation
from detectors.features.records.reasons import Reader, name_of
from detectors.features.records.recent import COUNTS, counts_possible, recent_counts
from detectors.features.records.usual import usual_in

EXAMPLES = 1024  # records that the model keeps, to say what similar ones have
LIKENESS_COLUMNS = 48
LIKENESS_SAMPLE = 20_000


class RecordFeatures(Features):
    """An item keeps its numbers as features and its categories as fields."""

    def survey(self, events: Events, labels: pl.DataFrame, progress: Progress) -> None:
        categories: dict[str, bool] = {}
        counts: set[str] = set()
        for piece in events:
            categories |= {name: piece.schema[FIELD + name] == pl.String for name in names_under(FIELD, piece)}
            counts.update(counts_possible(piece))
        self.fitted |= {
            "numbers": [name for name, is_category in categories.items() if not is_category],
            "categories": [name for name, is_category in categories.items() if is_category],
            "counts": [name for name in COUNTS if name in counts and name not in categories],
        }

    def step(self, state: Tree, events: pl.DataFrame, labels: pl.DataFrame) -> tuple[pl.DataFrame, Tree]:
        if (events["weight"] == 0).any():
            events = events.filter(pl.col("weight") > 0)
        events = events.with_columns(
            *(field_of(events, name, pl.Float64) for name in self.fitted["numbers"]),
            *(field_of(events, name, pl.String) for name in self.fitted["categories"]),
        )
        counts, state = recent_counts(state, events, self.fitted["counts"])
        items = events.select(
            "entity",
            pl.col("time").alias("start"),
            pl.col("time").alias("end"),
            pl.col("id").alias("record"),
            "row",
            pl.col("weight").alias("events"),
            pl.col("sensitive").fill_null(False),
            *(pl.col(FIELD + name).alias(FEATURE + name) for name in self.fitted["numbers"]),
            *(values.alias(FEATURE + name) for name, values in counts.items()),
            *(FIELD + name for name in self.fitted["categories"]),
        )
        return items, state

    def fit_map(self, items: pl.DataFrame) -> None:
        columns = [FEATURE + name for name in self.fitted["numbers"] + self.fitted["counts"]]
        columns += [FIELD + name for name in self.fitted["categories"]]
        table = items.select(column for column in columns if name_of(column) not in self.recipe.off)
        if not table.width:
            raise InputError("These records have no number or category to score: check the columns' roles.")
        transforms = {FEATURE + name: transform for name, transform in self.recipe.transforms.items()}
        sample = table.gather_every(len(table) // LIKENESS_SAMPLE + 1)
        alike = Normalisation.fit(sample, "auto", transforms)
        if self.recipe.detector == "auto":  # it has rulers of its own for heavy tails
            transforms = dict.fromkeys(table.columns, "none") | transforms
        self.fitted |= {
            "map": Normalisation.fit(table, self.recipe.map, transforms).to_tree(),
            "usual": {column.name: usual_in(column) for column in table},
            "examples": table.sample(min(EXAMPLES, len(table)), seed=0),
            "likeness": {"map": alike.to_tree(), "axes": main_axes(alike.points(sample))},
        }

    @property
    def map(self) -> Normalisation:
        return Normalisation.from_tree(self.fitted["map"])

    def points(self, items: pl.DataFrame) -> Points:
        return self.map.points(items)

    def likeness(self, items: pl.DataFrame) -> Floats:
        likeness = self.fitted["likeness"]
        return Normalisation.from_tree(likeness["map"]).points(items) @ likeness["axes"]

    def coordinate(self, feature: str, values: Floats) -> tuple[int, Floats] | None:
        return self.map.coordinate(FEATURE + feature, values)

    def reasons(self, items: pl.DataFrame, contributions: Points) -> list[list[Reason]]:
        columns = self.map.columns
        firsts = np.cumsum([0, *(column.width for column in columns[:-1])])
        alike = Normalisation.from_tree(self.fitted["likeness"]["map"])
        reader = Reader(self.fitted["usual"], self.fitted["counts"], alike, self.fitted["examples"])
        return reader.reasons(items, np.add.reduceat(np.asarray(contributions, np.float64), firsts, axis=1))

    def switches(self) -> dict[str, str]:
        return (
            dict.fromkeys(self.fitted["numbers"], "A number in each record")
            | dict.fromkeys(self.fitted["categories"], "A category in each record")
            | {name: COUNTS[name].description for name in self.fitted["counts"]}
        )


def field_of(events: pl.DataFrame, name: str, dtype: type[pl.DataType]) -> pl.Expr:
    """A field as the fit knew it: blank where a later file lacks it, or has text for its numbers."""
    column = FIELD + name
    return (pl.col(column) if column in events.schema else pl.lit(None)).cast(dtype, strict=False).alias(column)


def main_axes(points: Floats) -> Floats:
    """The directions in which the points spread most; narrow points keep their own."""
    if points.shape[1] <= LIKENESS_COLUMNS:
        return np.eye(points.shape[1], dtype=np.float32)
    centred = points - points.mean(axis=0)
    return np.linalg.eigh(centred.T @ centred).eigenvectors[:, -LIKENESS_COLUMNS:]
