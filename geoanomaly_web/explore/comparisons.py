"""Compare detectors on a source's verdicts or on a truth file. A comparison is a job, and its result."""

import uuid
from typing import Any

import polars as pl

from detectors.core.errors import InputError
from detectors.core.files import written_aside
from detectors.core.progress import Progress, portion
from detectors.core.recipe import Recipe
from detectors.plots.comparison import graded, trial, with_detector
from detectors.plots.marks import KEYS
from detectors.tuning.label_files import spelt_as
from geoanomaly_web.accounts.models import User
from geoanomaly_web.explore.derived import folder_of
from geoanomaly_web.explore.tasks import compare_detectors
from geoanomaly_web.jobs.models import Job
from geoanomaly_web.jobs.running import Run
from geoanomaly_web.sources.models import Source
from geoanomaly_web.training.models import TrainedModel
from geoanomaly_web.training.results import scan_items


def start_comparison(
    trained: TrainedModel, detectors: list[str], truth: pl.DataFrame, rest_is_ordinary: bool, basis: str, user: User
) -> Job:
    """`basis` says in words where the truth came from."""
    keys = scan_items(trained).select(*KEYS, "end").collect()
    truth, name = spelt_as(keys["entity"], truth), f"truth-{uuid.uuid4().hex}.parquet"
    graded(keys, truth, rest_is_ordinary)  # refuses what cannot be measured, before any fit
    with written_aside(folder_of(trained) / name) as aside:
        truth.write_parquet(aside)
    choices = {"detectors": detectors, "truth": name, "rest_is_ordinary": rest_is_ordinary, "basis": basis}
    return compare_detectors.enqueue(trained.source, "Comparing detectors", user, model=trained.pk, **choices)


def latest_comparison(source: Source) -> Job | None:
    return source.jobs.filter(kind=compare_detectors.name).order_by("pk").last()


def run_trials(
    run: Run, trained: TrainedModel, detectors: list[str], truth: str, rest_is_ordinary: bool
) -> list[dict[str, Any]]:
    if not (path := folder_of(trained) / truth).exists():
        raise InputError("The model has changed since this comparison was asked for. Start a new one.")
    known = pl.read_parquet(path, glob=False)
    results = []
    for place, detector in enumerate(detectors):
        report = portion(run.progress, place / len(detectors), (place + 1) / len(detectors))
        recipe = with_detector(Recipe.from_json(trained.recipe), detector)
        try:
            result = trial(run.source.store.chunks(), recipe, known, rest_is_ordinary, _named(detector, report))
        except InputError as error:
            result = {"problem": str(error)}
        results.append({"detector": detector, **result})
    return results


def _named(detector: str, progress: Progress) -> Progress:
    return lambda stage, done: progress(f"{detector}: {stage}", done)
