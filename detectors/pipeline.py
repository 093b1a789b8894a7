"""Fit and score: the one path that the command line, the tasks and Python users call."""

from collections.abc import Callable
from contextlib import closing
from copy import deepcopy
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from detectors.algorithms import detector_class
from detectors.algorithms.base import Detector
from detectors.core.archive import Tree
from detectors.core.chunks import as_chunks, in_order
from detectors.core.errors import InputError
from detectors.core.labels import NO_LABELS, in_baseline
from detectors.core.parameters import Parameter, resolve
from detectors.core.points import Floats
from detectors.core.progress import Progress, portion, silent
from detectors.core.reasons import Reason
from detectors.core.recipe import Recipe
from detectors.core.schema import ITEM_SCHEMA, Events
from detectors.core.tails import Tail
from detectors.core.threads import one_ahead
from detectors.features import features_class
from detectors.features.base import Features
from detectors.model import FEWEST_TO_CALIBRATE, Facts, Model
from detectors.tuning import priorities
from detectors.tuning.priorities import FeedbackGain, shortlist
from detectors.tuning.thresholds import default_threshold

__all__ = ["Scored", "explain", "feedback_gain", "fit", "parameters_of", "prioritise", "refit", "score", "shortlist"]

MOST_TO_FIT = 1_000_000
BATCH = 100_000
Mask = NDArray[np.bool_]
# Is given each chunk of events and the state just before it.
Checkpoint = Callable[[pl.DataFrame, Tree], None]


@dataclass(frozen=True)
class Scored:
    model: Model
    items: pl.DataFrame  # in time order, with `raw` and `score`
    state: Tree  # each entity's history after these items


def parameters_of(recipe: Recipe) -> tuple[Parameter, ...]:
    """What `recipe.settings` may hold: the parameters of its detector and of its map."""
    return detector_class(recipe.detector, recipe.kind).parameters + features_class(recipe.kind).parameters


def fit(
    events: pl.DataFrame | Events,
    recipe: Recipe,
    labels: pl.DataFrame = NO_LABELS,
    progress: Progress = silent,
    before_chunk: Checkpoint | None = None,
) -> Scored:
    """Fit a model and score the log with it. Malicious items and bad data are scored, but teach it nothing."""
    settings = resolve(parameters_of(recipe), recipe.settings)
    features = features_class(recipe.kind)(replace(recipe, settings={name: settings[name] for name in recipe.settings}))
    chunks = as_chunks(events, recipe.kind)
    if not any(chunk.height for chunk in chunks):
        raise InputError("Nothing to fit on: the log has no event to score.")
    features.survey(chunks, labels, portion(progress, 0, 0.15))
    items, state = _make_items(features, {}, chunks, labels, portion(progress, 0.15, 0.6), before_chunk)
    return _fit_items(features, items, in_baseline(items, labels).to_numpy(), state, portion(progress, 0.6, 1))


def refit(model: Model, items: pl.DataFrame, baseline: ArrayLike, progress: Progress = silent) -> Scored:
    """A new model, fitted on those of these items that `baseline` marks, and all of them scored by it."""
    return _fit_items(deepcopy(model.features), items, np.asarray(baseline, bool), model.state, progress)


def score(
    model: Model,
    events: pl.DataFrame | Events,
    state: Tree | None = None,
    labels: pl.DataFrame = NO_LABELS,
    progress: Progress = silent,
    before_chunk: Checkpoint | None = None,
) -> Scored:
    """Score new events. Without a state they carry on from the end of the fit; `{}` is no history."""
    chunks = as_chunks(events, model.recipe.kind)
    before = model.state if state is None else state
    items, after = _make_items(model.features, before, chunks, labels, portion(progress, 0, 0.6), before_chunk)
    raw = _raw(model.features, model.detector, items, np.ones(items.height, bool), portion(progress, 0.6, 1))
    return Scored(model, _with_scores(model, items, raw), after)


def explain(model: Model, items: pl.DataFrame) -> list[list[Reason]]:
    """Each item's reasons, weightiest first."""
    return [
        reasons
        for batch in items.iter_slices(BATCH)
        for reasons in model.features.reasons(batch, model.detector.explain(model.features.points(batch)))
    ]


def prioritise(model: Model, items: pl.DataFrame, labels: pl.DataFrame = NO_LABELS) -> pl.DataFrame:
    """Each item's `priority`, and in `moved_by` the row of `labels` that moved it most, if any did."""
    return priorities.prioritise(items, labels, model.features.likeness)


def feedback_gain(model: Model, items: pl.DataFrame, labels: pl.DataFrame) -> FeedbackGain | None:
    """How well judged items are ranked with and without the other verdicts; None while there are too few."""
    return priorities.feedback_gain(items, labels, model.features.likeness)


def _make_items(
    features: Features,
    state: Tree,
    chunks: Events,
    labels: pl.DataFrame,
    progress: Progress,
    before_chunk: Checkpoint | None,
) -> tuple[pl.DataFrame, Tree]:
    parts: list[pl.DataFrame] = []
    with closing(one_ahead(lambda chunk: (chunk, features.prepare(chunk)), filter(len, chunks))) as steps:
        for chunk, step in steps:
            # The number of chunks is not known beforehand, so the share nears the whole without reaching it.
            progress("Building items", len(parts) / (len(parts) + 4))
            if before_chunk:
                before_chunk(chunk, state)
            items, state = step(state, labels)
            parts.append(in_order(items, "start"))
    items = pl.concat(parts, rechunk=False) if parts else pl.DataFrame(schema=ITEM_SCHEMA)
    return in_order(items, "start"), state


def _fit_items(features: Features, items: pl.DataFrame, baseline: Mask, state: Tree, progress: Progress) -> Scored:
    if not baseline.any():
        raise InputError("Nothing to fit on: no item is left that is not labelled malicious or bad data.")
    recipe = features.recipe
    method = detector_class(recipe.detector, recipe.kind)
    detector = method(**{parameter.name: recipe.settings.get(parameter.name) for parameter in method.parameters})
    raw, held_out = _fit_detector(features, detector, items, baseline, progress)
    facts = Facts.of(items.select("entity", "start", "end").filter(baseline))
    notes = [*features.notes, *detector.notes, *_notes_on(facts)]
    calibration = Tail.fit(held_out, ceiling=detector.ceiling, light=detector.light_tailed)
    model = Model(features, detector, calibration, default_threshold(items), facts, notes, state)
    return Scored(model, _with_scores(model, items, raw), state)


def _fit_detector(
    features: Features, detector: Detector, items: pl.DataFrame, baseline: Mask, progress: Progress
) -> tuple[Floats, Floats]:
    """Every item's raw figure, and figures for the baseline from fits that had not seen them."""
    progress("Fitting", 0)
    chosen, raw = _sampled(baseline), np.empty(items.height)
    sample = items.filter(chosen)
    features.fit_map(sample)
    points = features.points(sample)
    del sample
    raw[chosen] = detector.fit_raw(points)
    raw[~chosen] = _raw(features, detector, items, ~chosen, portion(progress, 0.3, 0.7))
    progress("Calibrating", 0.7)
    spare = baseline & ~chosen
    if spare.sum() >= chosen.sum() and not detector.holds_out_attacks:
        return raw, raw[spare]
    return raw, detector.held_out_raw(points, raw[chosen])


def _sampled(baseline: Mask) -> Mask:
    if baseline.sum() <= MOST_TO_FIT:
        return baseline
    chosen = np.zeros_like(baseline)
    chosen[np.random.default_rng(0).choice(np.flatnonzero(baseline), MOST_TO_FIT, replace=False)] = True
    return chosen


def _raw(features: Features, detector: Detector, items: pl.DataFrame, wanted: Mask, progress: Progress) -> Floats:
    """By slices: to pick rows by number, polars would first copy all the items into one piece."""
    parts: list[Floats] = [np.empty(0)]
    for start in range(0, items.height, BATCH):
        progress("Scoring", start / items.height)
        if (batch := items.slice(start, BATCH).filter(wanted[start : start + BATCH])).height:
            parts.append(detector.raw(features.points(batch)))
    return np.concatenate(parts)


def _with_scores(model: Model, items: pl.DataFrame, raw: Floats) -> pl.DataFrame:
    """In the items' own pieces: polars joins up columns that are cut differently, which doubles their memory."""
    edges = [0, *accumulate(items["start"].chunk_lengths())]
    parts = (
        items[start:stop].with_columns(raw=raw[start:stop], score=model.calibration.score(raw[start:stop]))
        for start, stop in pairwise(edges)
    )
    return pl.concat(parts, rechunk=False)


def _notes_on(facts: Facts) -> list[str]:
    if facts.items < FEWEST_TO_CALIBRATE:
        return [
            f"Too few items to calibrate ({facts.items}; it takes {FEWEST_TO_CALIBRATE}): "
            "scores put items in order, but do not say how rare they are."
        ]
    if facts.items > MOST_TO_FIT:
        return [f"The detector was fitted on a random {MOST_TO_FIT:,} of the {facts.items:,} items."]
    return []
