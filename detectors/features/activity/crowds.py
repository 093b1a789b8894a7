"""A change that reaches everyone at once is one notice, and nobody's case."""

from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np
import polars as pl

from detectors.features.activity import phrases
from detectors.features.activity.findings import SEPARATOR
from detectors.features.activity.history import History

SHARE, FEWEST = 0.2, 5  # of the entities on a busy day
# What a crowd may share, and the strength below which that is too common to make one: the very value (one new proxy),
# the subject (a new laptop each), or only the signal (every action renamed).
LIKENESSES = ((["signal", "subject", "detail"], 2), (["signal", "subject"], 2), (["signal"], 4))
LINGERS = 4  # days, for those who come to it late
NEVER_A_CHANGE = ("break-in", "many accounts", "probing", "sensitive")  # a crowd of these is a larger attack
GRADUAL = ("rising use", "unusual work")  # these drift together all the time, which is no news


@dataclass(frozen=True)
class Notice:
    start: datetime
    text: str  # holds log text, so escape it


def mark_crowds(found: pl.DataFrame, history: History) -> pl.DataFrame:
    """Give a `crowd`, the number of entities that had the same that day, to the findings that are no one's own."""
    windows, item = history.windows, found["item"].to_numpy()
    counts = [np.count_nonzero(np.bincount(windows.entity[day])) for day in windows.days]
    active = pl.DataFrame({"day": np.unique(windows.day), "active": counts})
    active = history.memory.carried("active entities", active).unique("day", keep="last").sort("day")
    history.memory.pass_on("active entities", active.tail(7))
    active = active.with_columns(pl.col("active").rolling_max(7, min_samples=1))
    # Only what has a past can change.
    changed = ~found["signal"].is_in(NEVER_A_CHANGE) & pl.Series(history.age[item] > 0)
    changes = found.with_columns(day=windows.day[item], entity=windows.entity[item]).with_row_index().filter(changed)
    crowd = pl.Series("crowd", dtype=pl.UInt32).clear(found.height)
    changes = changes.with_columns(pl.col("subject", "detail").fill_null("")).sort("day")
    for key, least in LIKENESSES:
        crowds = _crowds(changes.filter(pl.col("strength") > least), key, active, history)
        joined = changes.join_asof(crowds, on="day", by=key, tolerance=LINGERS, check_sortedness=False)
        inside = (joined["strength"] < 1.5 * joined["level"] + 1).fill_null(False)
        crowd.scatter(joined["index"].filter(inside), joined["crowd"].filter(inside))
        changes = changes.filter(~inside)
    return found.with_columns(crowd)


def _crowds(changes: pl.DataFrame, key: list[str], active: pl.DataFrame, history: History) -> pl.DataFrame:
    clear = changes.group_by("day", *key, "entity").agg(pl.max("strength"))
    crowds = clear.group_by("day", *key).agg(crowd=pl.len(), level=pl.median("strength")).join(active, on="day")
    crowds = crowds.filter(pl.col("crowd") >= pl.max_horizontal(FEWEST, SHARE * pl.col("active"))).drop("active")
    crowds = history.memory.carried(name := f"crowds by {key[-1]}", crowds).sort("day", *key)
    history.memory.pass_on(name, crowds.filter(pl.col("day") >= history.windows.day[-1] - LINGERS))
    return crowds


def notices_of(found: pl.DataFrame) -> list[Notice]:
    """One notice for each run of days on which there was a crowd, from findings with their item's `start`."""
    crowded = found.filter(~pl.col("signal").is_in(GRADUAL)).sort("start", "strength", descending=[False, True])
    crowded = crowded.with_columns(run=(pl.col("start").diff() > timedelta(LINGERS)).fill_null(True).cum_sum())
    return [_notice(run) for run in crowded.partition_by("run")]


def _notice(run: pl.DataFrame) -> Notice:
    start, is_new = run["start"][0], pl.col("signal").is_in(["new value", "new action"])
    main = run.sort(is_new, "crowd", descending=True, maintain_order=True).row(0, named=True)
    sort, subject = main["signal"], main["subject"]
    if sort.startswith("new"):
        sort = f"new {phrases.noun(subject)}, such as {phrases.quoted(main['detail'].split(SEPARATOR)[0])}"
    elif subject and not sort.startswith("odd"):
        sort = f"{sort} of {phrases.quoted(phrases.field(subject))}"
    crowd = f"{main['crowd']:,} entities changed in the same way at once ({sort})"
    return Notice(start, f"On {start:%B} {start.day}, {start.year}, {crowd}. That opens no cases.")
