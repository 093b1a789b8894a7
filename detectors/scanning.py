"""From files or a frame to scored items and explained cases, in one call."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

from detectors import pipeline
from detectors.core.chunks import in_order
from detectors.core.errors import InputError
from detectors.core.labels import NO_LABELS, verdicts_of
from detectors.core.progress import Progress, portion, silent
from detectors.core.recipe import Recipe
from detectors.core.sheets import write_table
from detectors.core.words import Kind
from detectors.model import Model
from detectors.readers import Mapping, Reading, Receipt, read
from detectors.tuning.label_files import read_labels, spelt_as
from detectors.tuning.top_cases import Case, top_cases

File = str | PathLike[str]
Log = File | Sequence[File] | pl.DataFrame
KEYS = {Kind.ACTIVITY: ["entity", "start"], Kind.RECORDS: ["row"], Kind.TRACES: ["entity"]}


@dataclass(frozen=True, repr=False)
class Scan:
    model: Model
    receipt: Receipt
    labels: pl.DataFrame
    items: pl.DataFrame  # with their features, `raw`, `score`, `priority`, `moved_by`, `flagged` and `verdict`

    @property
    def scores(self) -> pl.DataFrame:
        """A row an item: what `--scores` writes."""
        keys = KEYS[self.model.recipe.kind]
        scores = self.items.select(*keys, "raw", "score", "priority", "flagged")
        return in_order(scores, "row") if "row" in keys else scores

    def write_scores(self, path: File) -> None:
        write_table(self.scores, path)

    def cases(self, count: int = 10) -> list[Case]:
        """The top cases by priority. Where there are fewer, the strangest items below the threshold follow."""
        return top_cases(
            self.items, self.model.default_threshold, count, lambda items: pipeline.explain(self.model, items)
        )


def scan(
    log: Log,
    *,
    baseline: Log | Model | None = None,
    labels: File | None = None,
    progress: Progress = silent,
    **options: Any,
) -> Scan:
    """Score a log: a file, several files, or a polars or pandas frame.

    The model is fitted on `baseline`, or else on the log itself; a `Model` is used as it is. `labels` changes priority
    only. The options are the fields of `Mapping` (entity, time, timezone, ...) and of `Recipe` (detector, window, ...).
    """
    if isinstance(baseline, Model):
        options = {"kind": baseline.recipe.kind, "timezone": baseline.recipe.timezone} | options
    mapping, recipe = _choices(options)
    verdicts = NO_LABELS if labels is None else read_labels(labels, recipe.timezone)
    if baseline is not None and not isinstance(baseline, Model):
        learnt = _read(baseline, mapping, portion(progress, 0, 0.15))
        baseline = _fit(learnt, recipe, portion(progress, 0.15, 0.5)).model
        # The same fields in the same roles, in whatever format.
        mapping, progress = replace(learnt.receipt.mapping, format=mapping.format), portion(progress, 0.5, 1)
    reading = _read(log, mapping, portion(progress, 0, 0.3), lasting_ids=verdicts["record"].count() > 0)
    progress = portion(progress, 0.3, 1)
    scored = (
        pipeline.score(baseline, reading.events, progress=progress) if baseline else _fit(reading, recipe, progress)
    )
    model, items = scored.model, scored.items
    verdicts = spelt_as(items["entity"], verdicts)
    items = items.with_columns(
        *pipeline.prioritise(model, items, verdicts),
        flagged=pl.col("score") >= model.default_threshold,
        verdict=verdicts_of(items, verdicts),
    )
    return Scan(model, reading.receipt, verdicts, items)


def _choices(options: dict[str, Any]) -> tuple[Mapping, Recipe]:
    of_mapping, of_recipe = ({field.name for field in fields(choices)} for choices in (Mapping, Recipe))
    if unknown := sorted(options.keys() - of_mapping - of_recipe):
        raise InputError(f"Unknown option {unknown[0]!r}: choose from {', '.join(sorted(of_mapping | of_recipe))}.")
    given = {name: value for name, value in options.items() if value is not None}
    recipe = Recipe(**{name: given[name] for name in given.keys() & of_recipe})
    return Mapping(**{name: given[name] for name in given.keys() & of_mapping}), recipe


def _fit(reading: Reading, recipe: Recipe, progress: Progress) -> pipeline.Scored:
    return pipeline.fit(reading.events, replace(recipe, kind=reading.receipt.kind), progress=progress)


def _read(log: Log, mapping: Mapping, progress: Progress, lasting_ids: bool = False) -> Reading:
    if isinstance(log, str | PathLike | Sequence):
        files = [log] if isinstance(log, str | PathLike) else log
        reading = read([Path(file) for file in files], mapping, progress, evidence=lasting_ids)
        if not reading.receipt.accepted:
            raise InputError(f"Nothing to score: none of the {reading.receipt.read:,} records is an entity's action.")
        return reading
    # Through a file, a frame's columns are recognised exactly as an upload's would be.
    with TemporaryDirectory() as folder:
        path = Path(folder, "frame.csv")
        if isinstance(log, pl.DataFrame):
            log.write_csv(path)
        else:
            log.to_csv(path, index=any(log.index.names))
        return _read(path, mapping, progress, lasting_ids)
