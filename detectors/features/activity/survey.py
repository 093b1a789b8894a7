"""What is learnt of everyone before any item is judged, so that an entity without a past can be judged too."""

import numpy as np
import polars as pl

from detectors.core.archive import Tree
from detectors.core.points import Floats
from detectors.core.recipe import Recipe
from detectors.core.threads import side_by_side
from detectors.features.activity.codes import Codes, Flags, coded, numbered
from detectors.features.activity.peers import QUARTERS
from detectors.features.activity.windows import DAY, Cells, Windows, scored

# Of the logarithm of an amount, where the log has nothing to go by.
USUAL = {"mean": 0.3, "within": 0.2, "between": 0.1, "high": 0.5}
MOST_USAGE = 2_000_000  # rows


def usage_of(events: pl.DataFrame, recipe: Recipe) -> pl.DataFrame:
    """How often each entity did each action in each part of the day."""
    events = scored(events.select("time", "entity", "action", "weight"), recipe)
    (entities, who), (actions, what) = side_by_side(coded, [events["entity"], events["action"]])
    when = events["time"].dt.epoch("us").to_numpy() // (DAY // QUARTERS) % QUARTERS
    sizes = len(entities), len(actions), QUARTERS
    keys, cell = numbered((who.astype(np.int64) * len(actions) + what) * QUARTERS + when)
    entity, action, part = np.unravel_index(keys, sizes)
    usage = {"entity": entities.gather(entity), "action": actions.gather(action), "part": part.astype(np.uint8)}
    return pl.DataFrame(usage | {"count": np.bincount(cell, events["weight"].to_numpy()).astype(np.int64)})


def merged(usages: list[pl.DataFrame]) -> pl.DataFrame:
    """Their sum. Where entities or actions never repeat, only the largest counts are kept."""
    usage = usages[0] if len(usages) == 1 else pl.concat(usages).group_by("entity", "action", "part").sum()
    return usage if len(usage) <= MOST_USAGE else usage.top_k(MOST_USAGE, by=["count", "entity", "action", "part"])


def action_shares(usage: pl.DataFrame) -> pl.DataFrame:
    """Each action's `count`, and its `share` of the average entity's work. The commonest come first."""
    counts = usage.group_by("entity", "action").agg(pl.sum("count"))
    # Flattened a little, as counts are within a window; and whole, to add up the same in any order.
    own = (1e6 * pl.col("count") / pl.sum("count").over("entity")) ** 0.75
    actions = counts.with_columns(share=own.ceil()).group_by("action").agg(pl.sum("count", "share"))
    actions = actions.with_columns(pl.col("share") / pl.sum("share"))
    return actions.sort("count", "action", descending=[True, False])


def norms_of(cells: Cells, windows: Windows, trusted: Flags) -> Tree:
    """The logarithm of each amount across entities, and the habits of those that are always far above it."""
    pair, entity, value = cells.pairs
    size = pl.col("size")
    rows = pl.DataFrame({"pair": pair, "size": np.log(cells.amount), "part": _parts(windows)[cells.item]})
    pairs = (
        rows.filter(trusted[cells.item])
        .group_by("pair")
        .agg(n=pl.len(), own=size.mean(), variance=size.var(), top=size.max())
    )
    pairs = pairs.cast({pl.Float64: pl.Float32})  # rounds away the order in which threads added up
    chosen = pairs["pair"].to_numpy()
    pairs = pairs.with_columns(entity=windows.entities.gather(entity[chosen]), value=cells.values.gather(value[chosen]))
    everyone = _everyone(pairs, cells.name)

    # A habit is a size that was reached in every part of the log, as a service account's job is.
    peaks = rows.filter((trusted & windows.present)[cells.item]).group_by("pair", "part").agg(size.max())
    peaks = peaks.group_by("pair").agg(peak=size.min().cast(pl.Float32), parts=pl.len())
    habits = pairs.join(peaks.filter(pl.col("parts") == _part_count(windows)), on="pair").join(everyone, on="value")
    habits = habits.filter(pl.col("peak") > pl.col("mean") + 2 * pl.col("within").sqrt())
    return {"everyone": everyone.sort("value"), "habits": habits.select("entity", "value", "peak").sort(pl.all())}


def _everyone(pairs: pl.DataFrame, name: str) -> pl.DataFrame:
    """Its middle, its variance `within` one entity and `between` them, and a `high` that few entities ever reach."""
    steady = pl.col("variance").filter(pl.col("n") >= 3)
    # Two imagined entities vote on a count too, so that the only one to do a thing does not set its norm.
    votes = pl.col("own").append(pl.repeat(USUAL["mean"], 2 * (name != "volume"), dtype=pl.Float32))
    everyone = pairs.group_by("value").agg(
        mean=votes.median(),
        within=(steady.median().fill_null(0) * steady.len() + 2 * USUAL["within"]) / (steady.len() + 2),
        between=(1.5 * (votes - votes.median()).abs().quantile(0.6)) ** 2 + USUAL["between"],
        high=pl.col("top").sort(descending=True).get(pl.len() // 50 + 2, null_on_oob=True),
    )
    if name == "failures":  # those who fail a lot may be many, and still are no norm
        return everyone.with_columns(pl.col(name).clip(upper_bound=2 * usual) for name, usual in USUAL.items())
    return everyone


def _part_count(windows: Windows) -> int:
    """Four, unless that would leave parts without a night in a log that has several."""
    days = (windows.start[-1] - windows.start[0] + windows.length) / DAY
    return round(days) if 1.5 < days < 4 else 4


def _parts(windows: Windows) -> Codes:
    elapsed = windows.start - windows.start[0]
    return elapsed * _part_count(windows) // (elapsed[-1] + windows.length)


def priors_of(cells: Cells, windows: Windows, norms: Tree) -> list[Floats]:
    """For each pair of an entity and a value: each of everyone's figures in `USUAL`, and the entity's habit."""
    _, entity, value = cells.pairs
    everyone = cells.values.to_frame("value").join(norms["everyone"], on="value", how="left", maintain_order="left")
    named = pl.DataFrame({"entity": windows.entities.gather(entity), "value": cells.values.gather(value)})
    habits = named.join(norms["habits"], on=["entity", "value"], how="left", maintain_order="left")
    figures = [everyone[name].fill_null(USUAL[name]).cast(pl.Float32).to_numpy()[value] for name in USUAL]
    return [*figures, habits["peak"].fill_null(-np.inf).to_numpy()]
