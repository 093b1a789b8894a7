"""An action that the entity has been doing much more often for days or weeks, though no one window stands out."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from detectors.core.reasons import Selector
from detectors.features.activity import phrases
from detectors.features.activity.codes import numbered
from detectors.features.activity.findings import Finding, Signal, findings, midnights, notable
from detectors.features.activity.history import History
from detectors.features.activity.memory import Settling
from detectors.features.activity.scene import SUCCEEDED, Scene

FACTOR = 2.3  # the rise that the test is tuned to
SETTLING_DAYS = 20
FEWEST_DAYS = 10
DOUBT = 1  # standard errors
COMMON = 0.15  # when this share of the other entities have begun to rise too, the evidence is halved
# Evidence is in natural logarithms of odds. No one day makes a trend, and one that has ended is soon forgotten.
MOST_A_DAY, SUSPECT, MOST = 3, 6, 20


def find(history: History) -> Iterator[pl.DataFrame]:
    """Page's cumulative sum on each action's daily use, as overdispersed counts. An entity's days off do not count."""
    windows, cells = history.windows, history.windows.successes
    pair, owner, _ = cells.pairs
    pairs = history.ledgers(cells)[1]
    # Within an hour each further event says less, so that one burst is no trend.
    hours = np.minimum(np.bincount(windows.hours.item, minlength=windows.count)[cells.item], cells.amount)
    use = hours * np.log2(1 + cells.amount / hours) * history.trusted[cells.item]
    own, days = Settling(pairs, "use", SETTLING_DAYS), Settling(history.entities, "use", SETTLING_DAYS)
    squares, events = pairs.columns("use", "squares", "events")
    evidence, last_age, began, count = pairs.columns("rise", "evidence", "age", "began", "count")
    everyone = history.memory.totals("rising", 2)
    strength, since, counted, usual = np.zeros((4, len(pair)), np.float32)
    for items, day in zip(windows.days, cells.days, strict=True):
        today, (p, which), item = windows.day[items.start], numbered(pair[day]), cells.item[day]
        who, age = owner[p], np.empty(len(p), np.float32)
        age[which] = history.age[item]
        mean = (own.settled(p, today) + 0.5) / (days.settled(who, today) + 1)
        dispersion = np.maximum((squares[p] + 4) / (own.total[p] + 2) - mean, 1)
        # A short past may have been a quiet one by chance.
        toll = (FACTOR - 1) * (mean / dispersion + DOUBT * np.sqrt(mean / dispersion / (days.total[who] + 1)))
        held = np.maximum(evidence[p] - toll * np.maximum(age - last_age[p] - 1, 0), 0)
        began[p], count[p] = np.where(held > 0, began[p], today), count[p] * (held > 0)
        daily = events[p] / (days.total[who] + 1e-6)
        # Where work shifts all the time for everyone, a rise says little.
        active, one = np.unique(who, return_index=True)
        everyone += np.array([max(len(np.unique(who[held >= MOST_A_DAY])) - 1, 0), len(active)]) - 0.3 * everyone
        odds = 5 * np.log10(np.maximum(held - 2, 1)) / (1 + (everyone[0] / max(everyone[1], 1) / COMMON) ** 2)
        for column, kept in ((strength, odds), (since, began[p]), (counted, count[p]), (usual, daily)):
            column[day] = kept[which]

        used, done = np.bincount(which, use[day]), np.bincount(which, cells.amount[day])
        accepted = (age < FEWEST_DAYS) | (np.bincount(which, history.expected[item]) > 0)
        gain = np.minimum(used * np.log(FACTOR) / dispersion - toll, MOST_A_DAY)
        evidence[p], last_age[p] = np.clip(held + gain, 0, MOST) * ~accepted, age
        count[p] += done
        lesson = np.where((held > SUSPECT) & ~accepted, 0.1, 1) * (used > 0)
        used = (mean + (used - mean) * lesson).astype(np.float32)
        own.add(p, today, used, accepted)
        squares[p] += used**2
        events[p] += daily + (done - daily) * lesson
        days.add(active, today, np.ones(len(active), np.float32), age[one] < FEWEST_DAYS)

    at = notable(strength)
    yield findings(
        pl.DataFrame(
            {"item": cells.item[at], "pair": pair[at], "day": windows.day[cells.item[at]], "count": cells.amount[at]}
        ),
        item="item",
        strength=pl.Series(strength[at]),
        subject=cells.values.gather(cells.value[at]),
        observed=pl.col("count").cum_sum().over("pair", "day") + counted[at],
        high=pl.Series(usual[at]),
        since=midnights(since[at]),
    )


def tell(found: Finding, scene: Scene) -> tuple[str, Selector]:
    span = phrases.duration(scene.item["end"] - found.since)
    usual = f"about {phrases.number(round(found.high, 1))} a working day" if found.high >= 0.05 else "hardly any"
    text = f"{phrases.times(found.observed, found.subject)} in the last {span}; before that, {usual}"
    return text, scene.select(scene.actions([found.subject]) | SUCCEEDED, found.since)


RISE = Signal("rising use", "An action that has been much more frequent for days", find, tell, lasting=True)
