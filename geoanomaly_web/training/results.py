"""Read a trained model and its scored items."""

from datetime import datetime
from functools import lru_cache
from pathlib import Path

import polars as pl

from detectors.model import Model
from geoanomaly_web.training.manifest import MODEL_FILE, Manifest
from geoanomaly_web.training.models import TrainedModel

_model_at = lru_cache(maxsize=4)(Model.load)


def load_model(trained: TrainedModel) -> Model:
    return _model_at(trained.folder / MODEL_FILE)


def scan_items(trained: TrainedModel) -> pl.LazyFrame:
    """Every scored item in time order: the fit's, and those of events that came later."""
    parts = []
    for name, end in Manifest.from_json(trained.files).spans():
        part = pl.scan_parquet(trained.folder / name, glob=False)
        parts.append(part.filter(before(end)) if end else part)
    return pl.concat(parts, how="diagonal_relaxed")


def count_items(trained: TrainedModel) -> int:
    return scan_items(trained).select(pl.len()).collect().item()


def load_shortlist(trained: TrainedModel) -> pl.DataFrame:
    """The best items and the sensitive ones, in time order."""
    return _frame_at(trained.folder / Manifest.from_json(trained.files).shortlist).clone()


def before(moment: datetime) -> pl.Expr:
    """Items without a time count as the earliest."""
    return (pl.col("start") < moment) | pl.col("start").is_null()


@lru_cache(maxsize=4)
def _frame_at(path: Path) -> pl.DataFrame:
    return pl.read_parquet(path, glob=False)
