"""Do scores mean what they say? Fit on the earlier half of a log, and count the ordinary items flagged in the later."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta

import polars as pl
from scipy.stats import binom

from benchmarks.harness import SEED, Row
from benchmarks.labelled import Labelled
from detectors import pipeline
from detectors.core.words import DETECTOR_NAMES, Kind
from detectors.tuning.cases import case_curve

PROMISES = (1e-2, 1e-3)
MOST_CLEAN_CASES = 10


def rows(quick: bool) -> Iterator[Row]:
    logs = [Labelled.shared("backoffice"), Labelled.shared("kdd"), generated(100 if quick else 400)]
    for log in logs:
        for detector in DETECTOR_NAMES:
            yield from (kept_promises(log, detector, spoilt) for spoilt in (False, True))
    users = 200 if quick else 1000
    counts = [clean_cases(users, SEED + month) for month in range(3)]
    work = f"cases in each of three generated months of {users:,} users without incidents"
    yield Row(work, ", ".join(map(str, counts)), target=f"{MOST_CLEAN_CASES}", met=max(counts) <= MOST_CLEAN_CASES)


def generated(users: int) -> Labelled:
    """Incidents come in the later half of a generated log. Without its first third, both halves have some."""
    log, time = Labelled.generated(users, 90, SEED), pl.col("time")
    return replace(log, events=log.events.filter(time >= time.min().dt.truncate("1d") + timedelta(30)))


def halves(log: Labelled) -> tuple[pl.DataFrame, pl.DataFrame]:
    time = pl.col("time")
    middle = (time.min() + (time.max() - time.min()) / 2).dt.truncate("1d")
    early = time < middle if log.kind == Kind.ACTIVITY else pl.col("row") < pl.len() / 2
    return log.events.filter(early), log.events.filter(~early)


def kept_promises(log: Labelled, detector: str, spoilt: bool) -> Row:
    early, late = halves(log)
    model = pipeline.fit(early if spoilt else early.filter(~log.hostile(early)), log.recipe(detector)).model
    items = pipeline.score(model, late).items
    scores = items["score"].to_numpy()[~log.hostile(items)]
    ratios, met = [], True
    for chance in PROMISES:
        promised, observed = chance * len(scores), int((10**-scores <= chance).sum())
        low, high = binom.interval(0.99, len(scores), chance)
        met &= observed <= max(2 * promised, high) and (spoilt or observed >= min(promised / 2, low))
        ratios.append(f"{observed / promised:.2f}")
    work = f"{log.name}, {detector}{', hostile items left in' * spoilt}: flags over promised at 1 in 100; 1 in 1,000"
    return Row(work, "; ".join(ratios), target="at most 2" if spoilt else "0.5 to 2", met=bool(met))


def clean_cases(users: int, seed: int) -> int:
    log = Labelled.generated(users, 30, seed, incidents=False)
    scored = pipeline.fit(log.events, log.recipe())
    return int(case_curve(scored.items, [scored.model.default_threshold])[0])
