"""Keep a model's scored items in step with its source's events, without a refit."""

import shutil
from datetime import datetime

import polars as pl
from django.db.models import Q

from detectors import pipeline
from detectors.core.archive import load_tree
from detectors.core.files import written_aside
from detectors.core.progress import Progress, portion
from geoanomaly_web.jobs.running import Run
from geoanomaly_web.sources.models import Source
from geoanomaly_web.training.checkpoints import Replay, can_be_cut
from geoanomaly_web.training.health import health_of
from geoanomaly_web.training.manifest import BEGINNING, Manifest, fresh_name
from geoanomaly_web.training.models import TrainedModel
from geoanomaly_web.training.notices import tell_of_changes
from geoanomaly_web.training.results import before, load_model, load_shortlist, scan_items
from geoanomaly_web.triage.labels import labels_for

KEPT_CHECKPOINTS = 8


def mark_changed(source: Source, since: datetime | None, needs_fit: bool = False) -> None:
    """Note that events from this moment on were added or removed; with no moment, anywhere."""
    since = since if since and can_be_cut(source) else BEGINNING
    source.trained_models.filter(Q(stale_since=None) | Q(stale_since__gt=since)).update(stale_since=since)
    source.revision += 1
    source.needs_fit |= needs_fit
    source.save(update_fields=["revision", "needs_fit"])


def catch_up(run: Run, trained: TrainedModel, progress: Progress) -> None:
    """Score again from the last checkpoint before the earliest change."""
    if not trained.stale_since:
        return
    old = Manifest.from_json(trained.files)
    checkpoints = {
        at: name for at, name in old.checkpoints.items() if datetime.fromisoformat(at) <= trained.stale_since
    }
    start = max(checkpoints, default=BEGINNING.isoformat())
    state = load_tree(trained.folder / checkpoints[start]) if checkpoints else {}
    replay = Replay(trained, datetime.fromisoformat(start))
    model, labels = load_model(trained), labels_for(trained.source)
    items = pipeline.score(model, replay, state, labels, portion(progress, 0, 0.9), replay.before_chunk).items
    tell_of_changes(run, trained, items)

    best = load_shortlist(trained).filter(before(replay.since) if checkpoints else False)
    manifest = Manifest(
        parts={at: name for at, name in old.parts.items() if at < start} | {start: write_items(trained, items, best)},
        checkpoints=dict(sorted((checkpoints | replay.saved).items())[-KEPT_CHECKPOINTS:]),
        shortlist=write_items(trained, pipeline.shortlist(pl.concat([best, items], how="diagonal_relaxed"), labels)),
    )
    trained.stale_since = None
    publish(run, trained, manifest)
    # A page that is being drawn may still hold the manifest before this one.
    remove_files(trained, but=manifest.names() | old.names())


def write_items(trained: TrainedModel, items: pl.DataFrame, like: pl.DataFrame | None = None) -> str:
    name = fresh_name(".parquet")
    with written_aside(trained.folder / name) as aside:
        # With no events the engine cannot know the items' columns.
        (like.clear() if like is not None and items.is_empty() else items).write_parquet(aside, compression="lz4")
    return name


def publish(run: Run, trained: TrainedModel, manifest: Manifest) -> None:
    trained.files, trained.revision = manifest.to_json(), fresh_name()
    trained.health = health_of(trained)
    with run.committing():
        trained.save(update_fields=["files", "revision", "stale_since", "health"])


def remove_files(trained: TrainedModel, but: set[str]) -> None:
    for path in trained.folder.iterdir():
        if path.is_file() and path.name not in but:
            path.unlink(missing_ok=True)


def drop_items_before(run: Run, cutoff: datetime) -> None:
    """For retention. The items that stay keep their scores, in every stored model."""
    kept = (pl.col("start") >= cutoff) | pl.col("start").is_null()
    for trained in run.source.trained_models.exclude(status=TrainedModel.Status.DISCARDED):
        old, name = Manifest.from_json(trained.files), fresh_name(".parquet")
        with written_aside(trained.folder / name) as aside:
            scan_items(trained).filter(kept).sink_parquet(aside, compression="lz4")
        manifest = Manifest(
            parts={BEGINNING.isoformat(): name},
            checkpoints={at: file for at, file in old.checkpoints.items() if at >= cutoff.isoformat()},
            shortlist=write_items(trained, load_shortlist(trained).filter(kept)),
        )
        publish(run, trained, manifest)
        remove_files(trained, but=manifest.names())
        shutil.rmtree(trained.folder / "derived", ignore_errors=True)
