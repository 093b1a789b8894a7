"""Everything that a signal may look at in one step."""

import numpy as np
import polars as pl

from detectors.core.archive import Tree
from detectors.core.labels import OUTSIDE_BASELINE, verdicts_of
from detectors.core.points import Floats
from detectors.core.words import Verdict
from detectors.features.activity.codes import Codes, Flags, firsts
from detectors.features.activity.memory import Ledger, Memory
from detectors.features.activity.windows import Cells, Windows

DOUBTFUL = 3  # an item this strong is as likely hostile as not
LEAST_LESSON = 0.02  # so that even a change that nobody ever clears becomes usual in the end
# What was doubtful is kept out of the baseline altogether: this many days for each power of ten, up to a limit.
HOLD_DAYS, LONGEST_HOLD = 30, 90
ALIKE = 2  # a repeat is kept out only if it is this strong itself
OUTLASTED_LESSON = 0.5
FIRST_DAYS = 3  # what an entity does in these is what it is, however odd


class History:
    """A day's items are judged by the days before it, and then learnt from."""

    def __init__(self, windows: Windows, state: Tree, fitted: Tree, labels: pl.DataFrame) -> None:
        self.windows, self.fitted = windows, fitted
        self.memory = Memory(state, windows.events["time"][0])
        self.entities = self.memory.ledger("entities", windows.entities)
        verdicts = verdicts_of(windows.items, labels)
        self.trusted: Flags = ~verdicts.is_in(OUTSIDE_BASELINE).fill_null(False).to_numpy()
        self.expected: Flags = verdicts.eq_missing(Verdict.EXPECTED.value).to_numpy()
        groups = windows.entities.to_frame("entity").join(fitted["peers"], "entity", "left", maintain_order="left")
        self.group: Codes = groups["group"].fill_null(0).to_numpy().astype(int)
        # Days on which the log is silent for everyone are a gap in it, and do not count.
        days = self.memory.totals("days with events", 1)
        self.today = (days + np.cumsum(firsts(windows.day))).astype(np.float32)
        days += len(windows.days)
        self.age, self.past = self._count_past()
        self.newcomer = np.exp(-0.9 * np.minimum(self.age, 30))  # the chance that anything at all is still new to it
        vouched = self.expected | (self.windows.present & (self.age < FIRST_DAYS))
        self._least = np.where(vouched, 1, LEAST_LESSON).astype(np.float32)

    def _count_past(self) -> tuple[Floats, Floats]:
        """For each item, its entity's active days and windows before that day."""
        days, windows = self.entities.column("days"), self.entities.column("windows")
        age, past = np.empty((2, self.windows.count), np.float32)
        for day in self.windows.days:
            who = self.windows.entity[day]
            age[day], past[day] = days[who], windows[who]
            counted = who[self.windows.present[day] & self.trusted[day]]
            days[counted] += 1
            np.add.at(windows, counted, np.float32(1))
        return age, past

    def ledgers(self, cells: Cells) -> tuple[Ledger, Ledger]:
        """What is kept about each value, and about each pair of an entity and a value."""
        _, entity, value = cells.pairs
        values = self.memory.ledger(f"values of {cells.name}", cells.values)
        return values, self.memory.pairs(f"pairs of {cells.name}", self.entities.places[entity], values.places[value])

    def lesson(self, item: Codes | slice, strength: Floats) -> Floats:
        """How much to learn from each: the chance that it is ordinary."""
        ordinary = 1 / (1 + np.exp(np.minimum(strength - DOUBTFUL, 20) * 2.3))
        return np.maximum(ordinary, self._least[item], dtype=np.float32) * self.trusted[item]

    def held_lesson(self, item: Codes, strength: Floats, ends: Floats, key: Codes) -> Floats:
        """The same for one day's findings, where repeating an attack must not make it normal.

        A doubtful one puts its key on hold until the day in `ends`, or until an analyst expects it. What has outlasted
        its hold with no verdict against it is learnt, and not soon held again.
        """
        lesson, at = self.lesson(item, strength), np.flatnonzero(strength > ALIKE)
        item, strength, key = item[at], strength[at], key[at]
        today, vouched = self.today[item], self._least[item] == 1
        lapsed = (ends[key] == 0) | (today > ends[key] + LONGEST_HOLD)
        opens = (strength > DOUBTFUL) & ~vouched & lapsed
        np.maximum.at(ends, key[opens], (today + np.minimum(HOLD_DAYS * (strength - DOUBTFUL), LONGEST_HOLD))[opens])
        ends[key[self.expected[item]]] = today[self.expected[item]]
        outlasted = np.maximum(lesson[at], OUTLASTED_LESSON * (self.trusted[item] & ~lapsed))
        lesson[at] = np.where((ends[key] > today) & ~vouched, 0, outlasted)
        return lesson
