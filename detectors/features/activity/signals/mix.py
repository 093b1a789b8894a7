"""Work that looks more like somebody else's than like the entity's own."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from detectors.core.points import Floats
from detectors.core.reasons import Selector
from detectors.features.activity import phrases
from detectors.features.activity.findings import NOTABLE, SEPARATOR, Finding, Signal, findings
from detectors.features.activity.history import History
from detectors.features.activity.memory import Settling
from detectors.features.activity.scene import SUCCEEDED, Scene

PRIOR_WINDOWS = 8  # everyone's figures weigh as much as this many of the entity's own windows
SETTLING_DAYS = 20  # new work enters the baseline this slowly, so that an intruder does not soon become it
BREADTH = 0.35  # actions come together, so n different ones count as n to this power of independent draws
ROUTINE = 0.2  # what is this share of the entity's work is its own, even if others do more of it
NAMED = 3


def find(history: History) -> Iterator[pl.DataFrame]:
    """The likelihood ratio of everyone's mix of actions to the entity's, against how much it varies for this entity."""
    windows, cells = history.windows, history.windows.successes
    pair, common = cells.pairs[0], _common_shares(history)[cells.value]
    weight = np.sqrt(cells.amount)
    weight = (weight / np.bincount(cells.item, weight)[cells.item]).astype(np.float32)
    draws = np.bincount(cells.item, minlength=windows.count) ** BREADTH
    own, whole = (Settling(ledger, "mix", SETTLING_DAYS) for ledger in (history.ledgers(cells)[1], history.entities))
    sums, squares = history.entities.columns("ratio", "sum", "squares")
    everyone = history.memory.totals("ratio variance", 2)
    strength, usual = np.zeros(windows.count, np.float32), np.zeros(len(pair), np.float32)
    for items, day in zip(windows.days, cells.days, strict=True):
        today, who, p = windows.day[items.start], windows.entity[items], pair[day]
        item, n = cells.item[day] - items.start, whole.total[who]
        past = own.settled(p, today) * (n / (whole.settled(who, today) + 1e-6))[item]
        usual[day] = (past + PRIOR_WINDOWS * common[day]) / (n[item] + PRIOR_WINDOWS)
        ratio = np.bincount(item, weight[day] * np.log(common[day] / usual[day]), len(who)) * draws[items]
        scatter = np.maximum(squares[who] - sums[who] ** 2 / (n + 1e-6), 0)
        variance = (scatter + PRIOR_WINDOWS * everyone[0] / (everyone[1] + 1)) / (n + PRIOR_WINDOWS) + 0.7
        # People do stand in for each other, so the evidence levels off.
        strength[items] = 2.2 * np.arcsinh(ratio / np.sqrt(variance) + 0.5)

        lesson = history.lesson(items, strength[items] + 0.5) * windows.present[items]
        own.add(p, today, weight[day] * lesson[item], history.expected[items][item])
        whole.add(who, today, lesson, history.expected[items])
        everyone += lesson @ (scatter / (n + 1)), lesson.sum()
        np.add.at(sums, who, (lesson * ratio).astype(np.float32))
        np.add.at(squares, who, (lesson * ratio**2).astype(np.float32))

    at = np.flatnonzero((strength[cells.item] > NOTABLE) & (usual < common))
    at = at[np.lexsort((weight[at] * np.log(usual[at] / common[at]), cells.item[at]))]
    at = at[np.arange(len(at)) - np.searchsorted(cells.item[at], cells.item[at]) < NAMED]
    rows = pl.DataFrame({"item": cells.item[at], "count": cells.amount[at], "usual": usual[at]})
    rows = (
        rows.with_columns(action=cells.values.gather(cells.value[at]))
        .group_by("item")
        .agg("action", pl.sum("count", "usual"))
        .filter(pl.col("usual") < ROUTINE)
    )
    yield findings(
        rows,
        item="item",
        strength=pl.Series(strength[rows["item"].to_numpy()]),
        subject=pl.col("action").list.first(),
        detail=pl.col("action").list.join(SEPARATOR),
        observed="count",
        high="usual",
    )


def _common_shares(history: History) -> Floats:
    """Each action's share of everyone's work. A fifth is spread evenly, so that no action is impossible."""
    known, actions = history.fitted["actions"], history.windows.successes.values
    shares = actions.replace_strict(known["action"], known["share"], default=0, return_dtype=pl.Float32)
    return 0.8 * shares.to_numpy() + 0.2 / len(known)


def tell(found: Finding, scene: Scene) -> tuple[str, Selector]:
    part = f"{phrases.number(found.observed)} of {scene.events} {'is' if found.observed == 1 else 'are'}"
    text = f"Unusual work: {part} {phrases.listed(found.values, 'or')}; usually {phrases.share(found.high)}"
    return text, scene.select(scene.actions(found.values) | SUCCEEDED)


MIX = Signal("unusual work", "A mix of actions that is more like somebody else's", find, tell, weight=0.9)
