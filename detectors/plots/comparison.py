"""Detectors side by side on one log whose truth is known."""

import time
from dataclasses import asdict, replace

import polars as pl

from detectors import pipeline
from detectors.core.archive import Tree
from detectors.core.errors import InputError
from detectors.core.labels import verdicts_of
from detectors.core.progress import Progress, silent
from detectors.core.recipe import Recipe
from detectors.core.schema import Events
from detectors.core.words import Verdict
from detectors.tuning.evaluation import evaluate


def with_detector(recipe: Recipe, detector: str) -> Recipe:
    """The same choices under another detector, less the settings that it does not have."""
    known = {parameter.name for parameter in pipeline.parameters_of(replace(recipe, detector=detector))}
    return replace(recipe, detector=detector, settings={n: v for n, v in recipe.settings.items() if n in known})


def graded(items: pl.DataFrame, truth: pl.DataFrame, rest_is_ordinary: bool) -> pl.DataFrame:
    """The `score` of each item whose truth is known, and whether it is `hostile`."""
    verdicts = verdicts_of(items, truth)
    if rest_is_ordinary:
        verdicts = verdicts.fill_null(Verdict.EXPECTED.value)
    known = items.select("score", hostile=verdicts == Verdict.MALICIOUS.value)
    known = known.filter(verdicts.is_in([Verdict.MALICIOUS.value, Verdict.EXPECTED.value]))
    if not known["hostile"].any():
        raise InputError("No item of this log is named as malicious, so there is nothing to measure detection on.")
    if known["hostile"].all():
        raise InputError("No item of this log is known to be ordinary, so false alarms cannot be measured.")
    return known


def trial(
    events: pl.DataFrame | Events,
    recipe: Recipe,
    truth: pl.DataFrame,
    rest_is_ordinary: bool,
    progress: Progress = silent,
) -> Tree:
    """The fit is told nothing of the truth, since keeping known attacks out of its baseline would flatter it."""
    started = time.perf_counter()
    known = graded(pipeline.fit(events, recipe, progress=progress).items, truth, rest_is_ordinary)
    evaluation = evaluate(known["score"], known["hostile"])
    return asdict(evaluation) | {
        "detection_at": list(evaluation.detection_at.values()),
        "items": known.height,
        "hostile": known["hostile"].sum(),
        "seconds": time.perf_counter() - started,
    }
