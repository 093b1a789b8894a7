"""Far more of something in a window than is usual: an action, failures, bytes, different hosts."""

from collections.abc import Callable, Iterator

import numpy as np
import polars as pl

from detectors.core.points import Floats
from detectors.core.reasons import Selector
from detectors.core.schema import ADDRESS, BYTES
from detectors.features.activity import phrases
from detectors.features.activity.findings import Finding, Signal, findings, notable
from detectors.features.activity.history import History
from detectors.features.activity.scene import FAILED, SUCCEEDED, Scene
from detectors.features.activity.survey import priors_of
from detectors.features.activity.windows import Cells

PRIOR_WINDOWS = 12  # everyone's variance weighs as much as this many of the entity's own windows
FREEDOM = 25  # of Student's t: real tails are heavier than the normal's, however long the past
HABIT = 1.2  # deviations: a size that is a habit, or that an analyst expects, is no finding; one well above it is


def excesses(history: History, cells: Cells) -> pl.DataFrame:
    """Logarithms of amounts are taken as normal, with the entity's mean and variance shrunk toward everyone's."""
    pair, pairs = cells.pairs[0], history.ledgers(cells)[1]
    norms = history.fitted["norms"][cells.name]
    prior, within, between, high, habit = priors_of(cells, history.windows, norms)
    size = np.log(cells.amount, dtype=np.float32) - prior[pair]
    # Small counts jump by whole steps, however steady they have been.
    grain = 0.02 + (0.2 * np.exp(-prior) if cells.name != "volume" else 0 * prior)
    reach = np.maximum(high - prior, 0.1)
    windows, sums, squares, peak, hold = pairs.columns("size", "windows", "sum", "squares", "peak", "hold")
    np.maximum(peak, habit - prior, out=peak)
    strength, seen, means, scatters = np.zeros((4, len(pair)), np.float32)
    for day in cells.days:
        p, x, item = pair[day], size[day], cells.item[day]
        n, total, noise = windows[p], sums[p], within[p]
        seen[day], means[day] = n, total / (n + 1e-6)
        scatters[day] = np.maximum(squares[p] - total * means[day], 0)
        weight = n + noise / between[p]
        spread = np.sqrt((scatters[day] + PRIOR_WINDOWS * noise) / (n + PRIOR_WINDOWS) + noise / weight + grain[p])
        strength[day] = _student(np.minimum(x - total / weight, 2 * (x - peak[p]) + HABIT * spread) / spread)
        # An entity that is hardly known may yet turn out to be like the largest few.
        like_others = _student(2 * x / reach[p]) + 2 * np.log10(1 + n)
        strength[day] = np.minimum(strength[day], like_others)

        lesson, expected = history.held_lesson(item, strength[day], hold, p), history.expected[item]
        np.maximum.at(peak, p[expected], x[expected])
        for column, amount in ((windows, lesson), (sums, lesson * x), (squares, lesson * x * x)):
            np.add.at(column, p, amount)

    at = notable(strength)
    n, p, past = seen[at], pair[at], history.past[cells.item[at]]
    own = n >= 0.5
    middle = prior[p] + own * means[at]
    reach = np.where(own, 1.64 * np.sqrt((scatters[at] + within[p]) / (n + 1)), np.maximum(reach[p], 0.4))
    subject, judged_by_others = cells.values.gather(cells.value[at]), ~own & (past == 0)
    shared = subject.is_in(norms["everyone"].drop_nulls("high")["value"].implode()).to_numpy()
    return findings(
        item=cells.item[at],
        strength=strength[at],
        subject=subject,
        observed=cells.amount[at],
        low=pl.Series(np.where(judged_by_others, np.nan, np.exp(middle - reach) * (n > 0.9 * past)), nan_to_null=True),
        high=np.exp(middle + reach) * (own | (judged_by_others & shared)),
    )


def _student(deviations: Floats) -> Floats:
    """Close to -log10 of the upper tail of Student's t."""
    squared = FREEDOM * np.log1p(np.maximum(deviations, 0) ** 2 / FREEDOM)
    return squared / 4.6 + np.log10(4 + 6.3 * squared) / 2


def find_failures(history: History) -> Iterator[pl.DataFrame]:
    windows = history.windows
    found = excesses(history, windows.failures)
    found = found.filter(~windows.holding("excused")[found["item"].to_numpy()])
    only = pl.when(pl.col("address").n_unique() == 1).then(pl.first("address"))
    failed = windows.events_where(pl.col("failed"), subject="action", address=ADDRESS)
    sources = failed.group_by("item", "subject").agg(source=only)
    yield found.join(sources, on=["item", "subject"], how="left").with_columns(detail="source").drop("source")


def _usually(found: Finding, amount: Callable[[float], str] = phrases.whole) -> str:
    if found.low is None:
        return f"others usually have {amount(found.high)} at most" if found.high else "hardly anyone else has any"
    return f"usually {phrases.between(found.low, found.high, amount)}"


def tell_burst(found: Finding, scene: Scene) -> tuple[str, Selector]:
    text = f"{phrases.times(found.observed, found.subject)} {scene.within}; {_usually(found)}"
    return text, scene.select(scene.actions([found.subject]) | SUCCEEDED)


def tell_failures(found: Finding, scene: Scene) -> tuple[str, Selector]:
    source = f" from {phrases.short(found.detail)}" if found.detail not in (None, scene.item["entity"]) else ""
    text = f"{phrases.times(found.observed, found.subject, failed=True)}{source} {scene.within}; {_usually(found)}"
    return text, scene.select(scene.actions([found.subject]) | FAILED)


def tell_volume(found: Finding, scene: Scene) -> tuple[str, Selector]:
    if found.subject == BYTES:
        text = f"{phrases.size(found.observed)} {scene.within}; {_usually(found, phrases.size)}"
    else:
        total = f"{phrases.quoted(phrases.field(found.subject))} adds up to {phrases.number(found.observed)}"
        text = f"{total} {scene.within}; {_usually(found, phrases.number)}"
    return text, scene.select(SUCCEEDED)


def tell_variety(found: Finding, scene: Scene) -> tuple[str, Selector]:
    values = phrases.counted(found.observed, f"different {phrases.noun(found.subject)}")
    return f"{values} {scene.within}; {_usually(found)}", scene.select(SUCCEEDED)


def _finder(table: str) -> Callable[[History], list[pl.DataFrame]]:
    return lambda history: [excesses(history, getattr(history.windows, table))]


BURST = Signal("burst", "Far more of one action than usual", _finder("successes"), tell_burst)
FAILURES = Signal("failures", "Far more failures than usual", find_failures, tell_failures, hostile=True)
VOLUME = Signal("volume", "A sum, such as bytes, far above the usual", _finder("volumes"), tell_volume, weight=0.85)
VARIETY = Signal("variety", "Many more different hosts or files than usual", _finder("varieties"), tell_variety)
