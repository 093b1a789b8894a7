"""Work at an hour, or on a day of the week, when the entity does not work."""

import calendar
from collections.abc import Iterator
from itertools import groupby

import numpy as np
import polars as pl

from detectors.core.points import Floats
from detectors.core.reasons import Selector
from detectors.features.activity.codes import firsts
from detectors.features.activity.findings import Finding, Signal, findings, notable
from detectors.features.activity.history import History
from detectors.features.activity.peers import MOST_GROUPS
from detectors.features.activity.scene import Scene

_APART = abs((np.arange(24)[:, None] - np.arange(24) + 12) % 24 - 12)
_ALIKE = (np.arange(7)[:, None] >= 5) == (np.arange(7) >= 5)
# How much work in one slot makes another usual. An hour's shift, as when the clocks change, is no surprise.
NEAR_HOURS = np.select([_APART == 0, _APART == 1, _APART == 2], [0.6, 0.19, 0.01]).astype(np.float32)
NEAR_DAYS = (0.7 * np.eye(7) + 0.3 * _ALIKE / _ALIKE.sum(axis=0)).astype(np.float32)
GROUP_PRIOR = 50  # everyone's slots weigh as much as this many windows of a peer group
USUAL_SHARE = 0.1  # of the busiest slot


def oddities(history: History, name: str, slot_of: pl.Expr, near: Floats, prior: float, gain: float) -> pl.DataFrame:
    """How much likelier the slot is for an intruder, who may come at any time, than for the entity.

    Its peers' slots weigh as much as `prior` windows of its own. A newcomer may keep any hours.
    """
    windows, slots = history.windows, len(near)
    opens = firsts(windows.start)
    local = windows.items["start"].filter(opens).dt.convert_time_zone(windows.recipe.timezone).to_frame()
    slot = local.select(slot_of).to_series().to_numpy().astype(int)[np.cumsum(opens) - 1]
    own, peers = history.entities.column(name, slots), history.memory.totals(name, MOST_GROUPS + 1, slots)
    learnt = history.entities.column(f"{name} learnt")
    strength, usual = np.zeros(windows.count, np.float32), np.zeros(windows.count)
    unknown = history.newcomer / slots + 1e-6
    for day in windows.days:
        who, at = windows.entity[day], slot[day]
        group, everyone = history.group[who], peers.sum(axis=0) + 0.1
        shares = (peers + GROUP_PRIOR * everyone / everyone.sum()) @ near
        shares /= shares.sum(axis=1, keepdims=True)
        nearby = np.einsum("ij,ij->i", own.take(who, axis=0), near.take(at, axis=0))
        chance = (nearby + prior * shares.take(group * slots + at)) / (learnt[who] + prior)
        strength[day] = -gain * np.log10((chance + unknown[day]) * slots) * windows.present[day]
        odd = own[who[found := notable(strength[day])]]
        usual[found + day.start] = (odd > USUAL_SHARE * odd.max(axis=1, keepdims=True)) @ 2.0 ** np.arange(slots)

        lesson = history.lesson(day, strength[day] + 0.5) * windows.present[day]
        np.add.at(own.ravel(), who * slots + at, lesson)
        np.add.at(learnt, who, lesson)
        peers += np.bincount(group * slots + at, lesson, peers.size).reshape(peers.shape)
    at = notable(strength)
    return findings(item=at, strength=strength[at], subject=slot[at], observed=usual[at])


def find_hours(history: History) -> Iterator[pl.DataFrame]:
    yield oddities(history, "hours", pl.col("start").dt.hour(), NEAR_HOURS, prior=15, gain=1.4)


def find_weekdays(history: History) -> Iterator[pl.DataFrame]:
    found = oddities(history, "weekdays", pl.col("start").dt.weekday() - 1, NEAR_DAYS, prior=100, gain=1)
    yield found.filter(history.age[found["item"].to_numpy()] >= 5)  # it takes a week to know a week


def _stretches(found: Finding, slots: int) -> list[list[int]]:
    """The runs of usual slots. They are the bits of `observed`, and are read round from the odd one."""
    round_from = ((int(found.subject) + step) % slots for step in range(1, slots))
    return [list(run) for usual, run in groupby(round_from, lambda slot: int(found.observed) >> slot & 1) if usual]


def tell_hour(found: Finding, scene: Scene) -> tuple[str, Selector]:
    hours = max(int(scene.recipe.span.total_seconds()) // 3600, 1)
    usual = ", ".join(f"{run[0]:02}:00 to {(run[-1] + hours) % 24:02}:00" for run in _stretches(found, 24))
    return f"{scene.events} at {scene.local():%H:%M %Z}; usually active {usual or 'at other hours'}", scene.select()


def tell_weekday(found: Finding, scene: Scene) -> tuple[str, Selector]:
    days = calendar.day_name
    usual = ", ".join(days[run[0]] + f" to {days[run[-1]]}" * (len(run) > 1) for run in _stretches(found, 7))
    return f"{scene.events} on a {days[int(found.subject)]}; usually active {usual or 'on other days'}", scene.select()


ODD_HOUR = Signal("odd hour", "Work at an unusual time of day", find_hours, tell_hour, firsts=True, by_subject=False)
ODD_DAY = Signal(
    "odd day", "Work on an unusual day of the week", find_weekdays, tell_weekday, firsts=True, by_subject=False
)
