import numpy as np
import polars as pl
from scipy import sparse

from detectors.core.archive import Tree
from detectors.core.parameters import Parameter, resolve
from detectors.core.points import Floats, Points
from detectors.core.progress import Progress
from detectors.core.reasons import Reason
from detectors.core.schema import FEATURE, Events
from detectors.features.base import Features
from detectors.features.spectrum import Spectrum
from detectors.features.traces.reasons import reasons_of

LENGTH = Parameter("length", int, "How many consecutive calls make a run.", default=4, at_most=12)
PIECE = 1 << 20  # events; grouping takes several times their memory
SWITCHED_CALLS = 200
LIKENESS_COLUMNS = 48
LIKENESS_SAMPLE = 20_000
LIKENESS_ORDER_WEIGHT = 0.5


class TraceFeatures(Features):
    """An item keeps its `calls` in order, and their events' `ids` for its reasons to point at."""

    parameters = (LENGTH,)

    def survey(self, events: Events, labels: pl.DataFrame, progress: Progress) -> None:
        tallies = [scored(piece).select(call=self.call).group_by("call").len() for piece in events]
        counts = pl.concat(tallies).group_by("call").sum().sort("len", "call", descending=[True, False])
        self.fitted["calls"] = counts["call"].head(SWITCHED_CALLS).to_list()

    @property
    def call(self) -> pl.Expr:
        grouped = {action: group for group, actions in self.recipe.groups.items() for action in actions}
        return pl.col("action").replace(grouped) if grouped else pl.col("action")

    def step(self, state: Tree, events: pl.DataFrame, labels: pl.DataFrame) -> tuple[pl.DataFrame, Tree]:
        events = scored(events)
        if self.recipe.off:
            events = events.filter(~self.call.is_in(self.recipe.off))
        if not events["time"].has_nulls() and not events["time"].is_sorted():
            events = events.sort("time", maintain_order=True)
        events = events.select("entity", "time", "sensitive", ids="id", calls=self.call)
        pieces = [gathered(events.slice(start, PIECE)) for start in range(0, len(events) or 1, PIECE)]
        items = joined(pl.concat(pieces, rechunk=False)).select(
            "entity",
            "start",
            "end",
            record=pl.lit(None, pl.UInt64),
            row=pl.lit(None, pl.Int64),
            events=pl.col("ids").list.len(),
            sensitive="sensitive",
            calls="calls",
            ids="ids",
        )
        calls = pl.col("events").cast(pl.Float64)
        distinct = pl.col("calls").list.n_unique().cast(pl.Float64)
        features = {"calls": calls, "distinct calls": distinct, "repeats of a call": calls / distinct}
        return items.with_columns(value.alias(FEATURE + name) for name, value in features.items()), state

    def fit_map(self, items: pl.DataFrame) -> None:
        length = resolve(self.parameters, {LENGTH.name: self.recipe.settings.get(LENGTH.name)})[LENGTH.name]
        spectrum = Spectrum.fit(items["calls"], self.recipe.map, length)
        self.fitted["map"] = spectrum.to_tree()
        self.fitted["usual calls"] = items["events"].median()
        if not spectrum.mixed:
            sample = items["calls"].gather_every(len(items) // LIKENESS_SAMPLE + 1)
            self.fitted["likeness"] = Spectrum.fit(sample, "auto", length).to_tree()

    def points(self, items: pl.DataFrame) -> Points:
        return Spectrum.from_tree(self.fitted["map"]).points(items["calls"])

    def likeness(self, items: pl.DataFrame) -> Floats:
        """A random projection: it keeps distances, the rare runs' share of them included."""
        spectrum = Spectrum.from_tree(self.fitted["likeness" if "likeness" in self.fitted else "map"])
        directions = np.random.default_rng(0).standard_normal((spectrum.edges[-1], LIKENESS_COLUMNS), np.float32)
        return spectrum.points(items["calls"], LIKENESS_ORDER_WEIGHT) @ directions

    def coordinate(self, feature: str, values: Floats) -> tuple[int, Floats] | None:
        """A trace's features are only drawn; its coordinates are runs."""
        return None

    def reasons(self, items: pl.DataFrame, contributions: Points) -> list[list[Reason]]:
        spectrum = Spectrum.from_tree(self.fitted["map"])
        return reasons_of(items, sparse.csr_array(contributions), spectrum, self.fitted["usual calls"])

    @property
    def actions(self) -> list[str]:
        return self.fitted["calls"]

    def switches(self) -> dict[str, str]:
        return dict.fromkeys(self.fitted["calls"], "A call; when it is off, traces are read without it")


def gathered(events: pl.DataFrame) -> pl.DataFrame:
    return (
        events.cast({"calls": pl.Categorical})
        .group_by("entity", maintain_order=True)
        .agg(pl.col("sensitive").any(), "calls", "ids", start=pl.min("time"), end=pl.max("time"))
    )


def joined(stretches: pl.DataFrame) -> pl.DataFrame:
    """Whole traces, from stretches of them in order."""
    is_cut = stretches["entity"].is_duplicated()
    if not is_cut.any():
        return stretches
    numbered = stretches.with_row_index()
    mended = (
        numbered.filter(is_cut)
        .group_by("entity")
        .agg(pl.min("index", "start"), pl.max("end"), pl.col("sensitive").any(), pl.col("calls", "ids").explode())
    )
    return pl.concat([numbered.filter(~is_cut), mended.select(numbered.columns)]).sort("index").drop("index")


def scored(events: pl.DataFrame) -> pl.DataFrame:
    is_call = (events["weight"] > 0) & events["entity"].is_not_null() & events["action"].is_not_null()
    return events if is_call.all() else events.filter(is_call)
