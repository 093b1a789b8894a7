"""What `auto` works on: every signal's findings, as a column of the items and as points."""

from itertools import chain

import numpy as np
import polars as pl

from detectors.core.points import Floats
from detectors.core.threads import side_by_side
from detectors.features.activity.crowds import mark_crowds
from detectors.features.activity.findings import FINDING_SCHEMA, NOTABLE, SEPARATOR, Signal
from detectors.features.activity.history import History
from detectors.features.activity.signals import SIGNALS
from detectors.features.activity.signals.mix import MIX
from detectors.features.activity.signals.novelty import NEW_ACTION
from detectors.features.activity.signals.persistence import PERSISTENCE, accumulate
from detectors.features.activity.signals.rise import RISE
from detectors.features.activity.signals.sensitive import SENSITIVE

FINDINGS = "findings"
SIGNAL = pl.Enum(list(SIGNALS))
NO_FINDINGS = pl.DataFrame(schema={**FINDING_SCHEMA, "signal": SIGNAL, "crowd": pl.UInt32})
MOST_FINDINGS = 3  # of one signal in one item


def gather(history: History) -> pl.DataFrame:
    """Every finding of the step, in the order of the items and then strongest first."""
    off = history.windows.recipe.off
    signals = [signal for signal in SIGNALS.values() if signal.name not in off]

    def find(signal: Signal) -> list[pl.DataFrame]:
        return [table.with_columns(signal=pl.lit(signal.name, SIGNAL)) for table in signal.find(history)]

    tables = chain.from_iterable(side_by_side(find, signals))
    found = pl.concat([NO_FINDINGS.drop("crowd"), *tables]).filter(~pl.col("subject").is_in(off).fill_null(False))
    found = _as_news(mark_crowds(_without_habits(found, history), history), history)
    if PERSISTENCE.name not in off:
        signs = found.filter(pl.col("crowd").is_null(), ~pl.col("signal").is_in([RISE.name, SENSITIVE.name]))
        # Just under the weakest finding, or a figure that hovers there would look like a change.
        strongest = np.full(history.windows.count, NOTABLE - 0.25, np.float32)
        np.maximum.at(strongest, signs["item"].to_numpy(), signs["strength"].to_numpy())
        runs = accumulate(history, strongest).with_columns(signal=pl.lit(PERSISTENCE.name, SIGNAL))
        found = pl.concat([found, runs], how="diagonal")
    found = found.sort("item", -pl.col("strength"), "signal", "subject", maintain_order=True)
    return found.filter(pl.int_range(pl.len()).over("item", "signal") < MOST_FINDINGS)


def _without_habits(found: pl.DataFrame, history: History) -> pl.DataFrame:
    """A large job that an entity has run all along, if only weekly, is neither new nor somebody else's work."""
    rows = found.filter(about := pl.col("signal").is_in([MIX.name, NEW_ACTION.name]))
    named = pl.struct(
        entity=history.windows.items["entity"].gather(rows["item"]),
        value=pl.col("detail").str.split(SEPARATOR).list.first(),
    )
    habits = history.fitted["norms"]["successes"]["habits"].select("entity", "value").to_struct()
    return pl.concat([found.filter(~about), rows.filter(~named.is_in(habits.implode()))])


def _as_news(found: pl.DataFrame, history: History) -> pl.DataFrame:
    """Something never seen before is less news in each further window of the day.

    It can only be as rare as the log is long, so a young log's are raised: else scores would creep up for a month.
    """
    windows, is_first = history.windows, pl.col("signal").is_in([name for name in SIGNALS if SIGNALS[name].firsts])
    firsts = found.filter(is_first)
    item = firsts["item"].to_numpy()
    entity_day = pl.Series(windows.day[item] * windows.count + windows.entity[item])
    repeats = pl.col("item").rank("dense").over("signal", entity_day) - 1
    youth = 1 + 0.3 * np.log10(np.clip(30 / history.today[item], 1, 4))
    firsts = firsts.with_columns((pl.col("strength") * youth - 0.3 * repeats.clip(0, 6)).cast(pl.Float32))
    return pl.concat([found.filter(~is_first), firsts.filter(pl.col("strength") > 0.5)])


def unpacked(items: pl.DataFrame, *fields: str) -> pl.DataFrame:
    """The items' findings, with the position of their `item`."""
    rows = items.select(FINDINGS).with_row_index("item").drop_nulls().explode(FINDINGS)
    return rows.select("item", pl.col(FINDINGS).struct.field(*fields))


def strengths(items: pl.DataFrame, spare: int = 0) -> Floats:
    """A column for each signal: its strongest finding, and an echo of the others. Then `spare` empty ones."""
    found = unpacked(items, "signal", "strength", "crowd").filter(pl.col("crowd").is_null())
    signal, strength = found["signal"].to_physical().to_numpy(), found["strength"].to_numpy()
    echo = np.array([signal.echo for signal in SIGNALS.values()], np.float32)[signal] * strength
    table = np.zeros((items.height, len(SIGNALS) + spare), np.float32)
    places = found["item"].to_numpy().astype(int) * table.shape[1] + signal
    np.maximum.at(table.ravel(), places, strength - echo)
    np.add.at(table.ravel(), places, echo)
    return table
