"""Hold-out reviews. A review is a job, and the file of held-out items that it leaves."""

from pathlib import Path

import polars as pl
from django.db import transaction

from detectors.core.errors import InputError
from detectors.core.files import written_aside
from detectors.core.labels import verdicts_of
from detectors.core.text import printable
from detectors.plots.holdout import around, held_out
from geoanomaly_web.accounts.models import User
from geoanomaly_web.explore.derived import folder_of
from geoanomaly_web.explore.tasks import hold_out
from geoanomaly_web.jobs.models import Job
from geoanomaly_web.jobs.running import Run
from geoanomaly_web.sources.models import Source
from geoanomaly_web.training.models import TrainedModel
from geoanomaly_web.training.results import load_model, scan_items
from geoanomaly_web.triage.label_sets import create_label_set
from geoanomaly_web.triage.labels import label_item, labels_for
from geoanomaly_web.triage.models import LabelSet

EACH_SIDE = 10


def start_review(trained: TrainedModel, user: User) -> Job:
    """On a slice that no earlier review of the source had."""
    earlier = trained.source.jobs.filter(kind=hold_out.name, state=Job.State.DONE).order_by("pk").last()
    number = earlier.arguments["number"] + 1 if earlier else 1
    return hold_out.enqueue(trained.source, f"Fitting without slice {number}", user, model=trained.pk, number=number)


def latest_review(trained: TrainedModel) -> Job | None:
    """None too if its file is gone, as after an erasure."""
    job = trained.source.jobs.filter(kind=hold_out.name, arguments__model=trained.pk).order_by("pk").last()
    is_gone = job and job.state == Job.State.DONE and not _path(trained, job.arguments["number"]).exists()
    return None if is_gone else job


def fit_without_slice(run: Run, trained: TrainedModel, number: int) -> dict[str, int]:
    items = scan_items(trained).collect()
    size, best = held_out(load_model(trained), items, labels_for(run.source), number, run.progress)
    with written_aside(_path(trained, number)) as aside:
        best.write_parquet(aside)
    return {"items": items.height, "held_out": size}


def items_to_judge(trained: TrainedModel, number: int) -> list[dict]:
    """The slice's items on both sides of the threshold, each with its `place` in the slice and its `verdict`."""
    near = around(_slice(trained, number), trained.threshold, EACH_SIDE)
    return near.with_columns(verdict=verdicts_of(near, labels_for(trained.source))).to_dicts()


def judge_item(trained: TrainedModel, number: int, place: int, verdict: str, user: User) -> dict:
    found = _slice(trained, number).filter(place=place)
    if found.is_empty():
        raise InputError("That item is not in the slice. Reload the page.")
    item = found.row(0, named=True)
    label_item(trained.source, item, verdict, user, _label_set(trained.source, user))
    return item | {"verdict": verdict}


def label_set_name(source: Source) -> str:
    return f"Hold-out review of {printable(source.name)[:150]}".strip()


def _label_set(source: Source, user: User) -> LabelSet:
    name = label_set_name(source)
    with transaction.atomic():
        found = source.workspace.label_sets.filter(name__iexact=name).first()
        label_set = found or create_label_set(source.workspace, name, user)
        label_set.sources.add(source)
    return label_set


def _slice(trained: TrainedModel, number: int) -> pl.DataFrame:
    if not (path := _path(trained, number)).exists():
        raise InputError("That slice is gone, since the model has changed. Reload the page and draw a fresh one.")
    return pl.read_parquet(path, glob=False).with_row_index("place")


def _path(trained: TrainedModel, number: int) -> Path:
    return folder_of(trained) / f"slice-{number}.parquet"
