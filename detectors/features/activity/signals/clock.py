"""Work at an hour, or on a day of the week, when the entity does not work."""

import calendar
from collections.abc import Iterator
from itertools import groupby

import numpy as np
import polars as pl

from detectors.core.points import Floats
from detectors.core.reasons import Selector
from detectors.core.schema import TIME
from detectors.features.activity import phrases
from detectors.features.activity.codes import Codes, numbered
from detectors.features.activity.findings import Finding, Signal, findings, notable
from detectors.features.activity.history import History
from detectors.features.activity.peers import MOST_GROUPS
from detectors.features.activity.scene import SUCCEEDED, Scene
from detectors.features.activity.windows import HOUR

_APART = abs((np.arange(24)[:, None] - np.arange(24) + 12) % 24 - 12)
_ALIKE = (np.arange(7)[:, None] >= 5) == (np.arange(7) >= 5)
# How much work in one slot makes another usual. An hour's shift, as when the clocks change, is no surprise.
NEAR_HOURS = np.select([_APART == 0, _APART == 1, _APART == 2], [0.6, 0.19, 0.01]).astype(np.float32)
NEAR_DAYS = (0.7 * np.eye(7) + 0.3 * _ALIKE / _ALIKE.sum(axis=0)).astype(np.float32)
GROUP_PRIOR = 50  # everyone's slots weigh as much as this many hours of a peer group
USUAL_SHARE = 0.1  # of the busiest slot
OFF_HOURS = 0.25  # of an even share
STRAYING = 0.5  # how much work in one slot of the off-hours makes the others usual
HOURS_GAIN = 1.55  # an odd hour says more of intent than an odd day does
MINUTE = HOUR // 60


def oddities(history: History, name: str, slot_of: pl.Expr, near: Floats, prior: float, gain: Floats) -> pl.DataFrame:
    """How much likelier the slot is for an intruder, who may come at any time, than for the entity.

    Its peers' slots weigh as much as `prior` hours of its own. A newcomer may keep any hours. Each item's
    `gain` scales its strength.
    """
    windows, cells, slots = history.windows, history.windows.hours, len(near)
    begins = windows.start[cells.item] + cells.values.to_numpy()[cells.value]
    slot = _slots(begins, slot_of, windows.recipe.timezone)
    own, peers = history.entities.column(name, slots), history.memory.totals(name, MOST_GROUPS + 1, slots)
    learnt, hold = history.entities.columns(name, "learnt", "hold")
    strength, usual = np.zeros(len(slot), np.float32), np.zeros(len(slot))
    unknown = history.newcomer[cells.item] / slots + 1e-6
    for day in cells.days:
        who, at = cells.entity[day], slot[day]
        group, everyone = history.group[who], peers.sum(axis=0) + 0.1
        shares = (peers + GROUP_PRIOR * everyone / everyone.sum()) @ near
        shares /= shares.sum(axis=1, keepdims=True)
        share, off = shares.take(group * slots + at), shares < OFF_HOURS / slots
        seen = np.einsum("ij,ij->i", own.take(who, axis=0), near.take(at, axis=0)) + prior * share
        # Whoever works in some of the slots that their peers keep free may well work in another.
        stray = np.flatnonzero(share < OFF_HOURS / slots)
        strays = np.einsum("ij,ij->i", own[who[stray]], off[group[stray]])
        seen[stray] += STRAYING * strays * share[stray] / (shares * off).sum(axis=1)[group[stray]]
        strength[day] = -gain[cells.item[day]] * np.log10((seen / (learnt[who] + prior) + unknown[day]) * slots)
        odd = own[who[found := notable(strength[day])]]
        usual[found + day.start] = (odd > USUAL_SHARE * odd.max(axis=1, keepdims=True)) @ 2.0 ** np.arange(slots)

        lesson = history.held_lesson(cells.item[day], strength[day], hold, who)
        np.add.at(own.ravel(), who * slots + at, lesson)
        np.add.at(learnt, who, lesson)
        # A habit teaches less each time, so that one tireless account does not open the night to its peers.
        peers += np.bincount(group * slots + at, lesson * prior * share / seen, peers.size).reshape(peers.shape)

    at = notable(strength)
    ends = np.minimum(begins[at] + HOUR, windows.start[cells.item[at]] + windows.length)
    rows = pl.DataFrame({"item": cells.item[at], "subject": slot[at], "strength": strength[at], "observed": usual[at]})
    rows = rows.with_columns(high=cells.amount[at], since=begins[at], until=ends - 1)
    rows = rows.group_by("item", "subject").agg(
        pl.max("strength", "observed", "until"), pl.sum("high"), pl.min("since")
    )
    return findings(rows.sort("item", "strength", "subject").unique("item", keep="last", maintain_order=True))


def _slots(moments: Codes, slot_of: pl.Expr, zone: str) -> Codes:
    """Far fewer moments differ than there are, and a zone's rules are slow to apply."""
    first = moments.min(initial=moments.max(initial=0))
    minutes, which = numbered((moments - first) // MINUTE)
    local = pl.Series("start", minutes * MINUTE + first).cast(TIME).dt.convert_time_zone(zone)
    return local.to_frame().select(slot_of).to_series().to_numpy().astype(int)[which]


def find_hours(history: History) -> Iterator[pl.DataFrame]:
    gain = np.full(history.windows.count, HOURS_GAIN)
    yield oddities(history, "hours", pl.col("start").dt.hour(), NEAR_HOURS, prior=15, gain=gain)


def find_weekdays(history: History) -> Iterator[pl.DataFrame]:
    """It takes a week to know a week: a service account's first Sunday is not odd."""
    windows, first = history.windows, history.entities.column("first day")
    who, opens = np.unique(windows.entity, return_index=True)
    first[who] = np.where(first[who] == 0, windows.day[opens], first[who])
    known = (windows.day - first[windows.entity] >= 7) & (history.age >= 5)
    yield oddities(history, "weekdays", pl.col("start").dt.weekday() - 1, NEAR_DAYS, prior=100, gain=1.0 * known)


def _stretches(found: Finding, slots: int) -> list[list[int]]:
    """The runs of usual slots. They are the bits of `observed`, and are read round from the odd one."""
    round_from = ((int(found.subject) + step) % slots for step in range(1, slots))
    return [list(run) for usual, run in groupby(round_from, lambda slot: int(found.observed) >> slot & 1) if usual]


def _told(found: Finding, scene: Scene, when: str, usual: str) -> tuple[str, Selector]:
    text = f"{phrases.counted(found.high, 'event')} {when}; usually active {usual}"
    return text, scene.select(SUCCEEDED, found.since, found.until)


def tell_hour(found: Finding, scene: Scene) -> tuple[str, Selector]:
    usual = ", ".join(f"{run[0]:02}:00 to {(run[-1] + 1) % 24:02}:00" for run in _stretches(found, 24))
    return _told(found, scene, f"at {scene.local(found.since):%H:%M %Z}", usual or "at other hours")


def tell_weekday(found: Finding, scene: Scene) -> tuple[str, Selector]:
    days = calendar.day_name
    usual = ", ".join(days[run[0]] + f" to {days[run[-1]]}" * (len(run) > 1) for run in _stretches(found, 7))
    return _told(found, scene, f"on a {days[int(found.subject)]}", usual or "on other days")


ODD_HOUR = Signal("odd hour", "Work at an unusual time of day", find_hours, tell_hour, firsts=True, by_subject=False)
ODD_DAY = Signal(
    "odd day", "Work on an unusual day of the week", find_weekdays, tell_weekday, firsts=True, by_subject=False
)
