"""Fit a candidate on a source's events, and store it."""

import hashlib
import json
import shutil
from dataclasses import replace
from datetime import timedelta

import polars as pl
from django.db.models import Max

from detectors import pipeline
from detectors.core.progress import Progress, portion
from detectors.core.recipe import Recipe
from detectors.core.text import printable
from detectors.core.words import Kind
from geoanomaly_web.jobs.running import Run
from geoanomaly_web.sources.models import Source
from geoanomaly_web.training.checkpoints import Replay, can_be_cut, midnight
from geoanomaly_web.training.health import profile_of
from geoanomaly_web.training.manifest import BEGINNING, MODEL_FILE, Manifest, fresh_name
from geoanomaly_web.training.models import Schedule, TrainedModel
from geoanomaly_web.training.pruning import prune_models
from geoanomaly_web.training.results import count_items
from geoanomaly_web.training.scoring import catch_up, write_items
from geoanomaly_web.triage.labels import labels_for


def current_recipe(source: Source) -> Recipe:
    """The choices last adopted, as far as they suit what the source now is."""
    adopted = source.trained_models.exclude(adopted=None).order_by("adopted").last()
    suits = adopted and adopted.recipe["kind"] == source.kind
    recipe = Recipe.from_json(adopted.recipe) if adopted and suits else Recipe(kind=Kind(source.kind))
    return replace(recipe, timezone=source.timezone)


def inputs_of(source: Source, recipe: Recipe, labels: pl.DataFrame) -> str:
    """Equal for two fits only if they would give the same model."""
    choices = json.dumps([source.revision, recipe.to_json(), _span_days(source)], sort_keys=True)
    return hashlib.sha256((choices + labels.write_csv()).encode()).hexdigest()


def fit_model(run: Run, recipe: Recipe, occasion: str, progress: Progress) -> TrainedModel:
    """A candidate that has scored all of the source's events. A job that is run again finds its first one."""
    source, labels = run.source, labels_for(run.source)
    inputs = inputs_of(source, recipe, labels)
    kept = source.trained_models.exclude(status=TrainedModel.Status.DISCARDED)
    trained = kept.filter(job=run.job, inputs=inputs).first()
    if not trained:
        trained = TrainedModel(source=source, job=run.job, user=run.job.user, occasion=occasion, inputs=inputs)
        trained.key, trained.revision = fresh_name(), fresh_name()
        try:
            _fit(trained, recipe, labels, portion(progress, 0, 0.9))
            with run.committing():
                trained.number = 1 + (source.trained_models.aggregate(Max("number"))["number__max"] or 0)
                trained.save()
        except BaseException:
            shutil.rmtree(trained.folder, ignore_errors=True)
            raise
    catch_up(run, trained, portion(progress, 0.9, 1))
    trained.scored = count_items(trained)
    trained.save(update_fields=["scored"])
    prune_models(source)
    return trained


def _fit(trained: TrainedModel, recipe: Recipe, labels: pl.DataFrame, progress: Progress) -> None:
    (first, last), days = trained.source.store.span(), _span_days(trained.source)
    since = BEGINNING
    if days and first and last and can_be_cut(trained.source) and first < midnight(last) - timedelta(days):
        # Older events teach nothing, but are still scored: their cases and confirmed incidents stay in view.
        since, trained.stale_since = midnight(last) - timedelta(days), BEGINNING
    replay = Replay(trained, since)
    scored = pipeline.fit(replay, recipe, labels, portion(progress, 0, 0.9), replay.before_chunk)
    progress("Saving the model", 0.9)
    model, items = scored.model, scored.items
    model.save(trained.folder / MODEL_FILE)
    parts = {BEGINNING.isoformat(): write_items(trained, items)}
    trained.files = Manifest(parts, replay.saved, write_items(trained, pipeline.shortlist(items, labels))).to_json()
    trained.recipe, trained.facts = model.recipe.to_json(), model.facts.to_json()
    trained.notes = [printable(note) for note in model.notes]
    trained.calibrated, trained.default_threshold = model.calibrated, model.default_threshold
    trained.profile = profile_of(items)


def _span_days(source: Source) -> int | None:
    return Schedule.objects.filter(source=source).values_list("span_days", flat=True).first()
