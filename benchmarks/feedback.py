"""What verdicts are worth: an analyst judges the top ten unjudged items twenty times, as in the sets' `replay.py`."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from benchmarks.harness import SEED, Row, seconds_of
from benchmarks.labelled import Labelled
from detectors import pipeline
from detectors.core.schema import LABEL_SCHEMA
from detectors.core.words import Verdict
from detectors.model import Model
from detectors.tuning.priorities import SHORTLIST

ROUNDS, BATCH = 20, 10
VERDICTS = ROUNDS * BATCH
# What coniferest's PineForest finds by `replay.py`.
PINEFOREST = {
    "backoffice": 21,
    "commands": 61,
    "hdfs": 115,
    "annthyroid": 166,
    "mammography": 121,
    "pendigits": 133,
    "letter": 21,
    "wilt": 3,
}
TARGET, WRONG_SHARE, TARGET_WHEN_WRONG = 960, 0.15, 800
Places = NDArray[np.intp]


@dataclass(frozen=True)
class Queue:
    model: Model
    items: pl.DataFrame
    hostile: NDArray[np.bool_]

    @classmethod
    def of(cls, log: Labelled) -> Self:
        scored = pipeline.fit(log.events, log.recipe())
        return cls(scored.model, scored.items, log.hostile(scored.items))

    def labels(self, judged: Places, malicious: NDArray[np.bool_]) -> pl.DataFrame:
        verdicts = pl.Series(np.where(malicious, Verdict.MALICIOUS.value, Verdict.EXPECTED.value))
        return self.items[judged].with_columns(verdict=verdicts).select(LABEL_SCHEMA.names())

    def unjudged(self, judged: Places, malicious: NDArray[np.bool_]) -> Places:
        """The other items, in the order that these verdicts give them."""
        priority = pipeline.prioritise(self.model, self.items, self.labels(judged, malicious))["priority"]
        order = np.argsort(-priority.to_numpy(), kind="stable")
        return order[~np.isin(order, judged)]

    def unaided(self) -> Places:
        return self.unjudged(np.zeros(0, np.intp), np.zeros(0, bool))

    def replay(self, wrong: float = 0) -> Places:
        """The items that the analyst gets to judge, when this share of the verdicts is wrong."""
        random, judged, malicious = np.random.default_rng(0), np.zeros(0, np.intp), np.zeros(0, bool)
        for _ in range(ROUNDS):
            top = self.unjudged(judged, malicious)[:BATCH]
            judged = np.append(judged, top)
            malicious = np.append(malicious, self.hostile[top] ^ (random.random(len(top)) < wrong))
        return judged


def rows(quick: bool) -> Iterator[Row]:
    total = total_when_wrong = 0
    for name in ("commands", "letter") if quick else PINEFOREST:
        queue, peer = Queue.of(Labelled.shared(name)), PINEFOREST[name]
        readings = queue.replay(), queue.unaided()[:VERDICTS], queue.replay(WRONG_SHARE)
        found, unaided, when_wrong = (int(queue.hostile[judged].sum()) for judged in readings)
        total, total_when_wrong = total + found, total_when_wrong + when_wrong
        ours = f"{found} ({unaided} unaided; {when_wrong} with wrong verdicts)"
        least = max(peer, unaided)
        yield Row(f"hostile items found in 200 verdicts on {name}", ours, str(peer), str(least), found >= least)
    yield Row("on all these sets", f"{total:,}", str(sum(PINEFOREST.values())), str(TARGET), total >= TARGET)
    work, met = f"with {WRONG_SHARE:.0%} of verdicts wrong", total_when_wrong >= TARGET_WHEN_WRONG
    yield Row(work, f"{total_when_wrong:,}", "", str(TARGET_WHEN_WRONG), met)
    log = Labelled.generated(*((300, 60) if quick else (1000, 90)), SEED)
    queue = Queue.of(log)
    yield slow_insiders(queue, log.of_incident("slow insider").hostile(queue.items))
    yield from speeds(queue)


def slow_insiders(queue: Queue, insider: NDArray[np.bool_]) -> Row:
    found, unaided = insider[queue.replay()].sum(), insider[queue.unaided()[:VERDICTS]].sum()
    work = f"hours of slow insiders found in 200 verdicts, among {queue.items.height:,} generated hours"
    return Row(work, f"{found} of {insider.sum()} ({unaided} unaided)", "", str(unaided), bool(found >= unaided))


def speeds(queue: Queue) -> Iterator[Row]:
    order = queue.unaided()
    items = queue.items[np.sort(order[:SHORTLIST])]
    for count in (200, 5000):
        labels = queue.labels(order[:count], queue.hostile[order[:count]])
        seconds = seconds_of(partial(pipeline.prioritise, queue.model, items, labels), repeats=3)
        yield Row(f"re-rank {items.height:,} items by {count:,} verdicts", f"{seconds:.2f} s", "", "1 s", seconds < 1)
