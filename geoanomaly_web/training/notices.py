"""A change that reaches everyone at once opens no cases. When a feed brings one, people are told of it once."""

from datetime import timedelta

import polars as pl

from detectors.core.text import printable
from detectors.features.activity import ActivityFeatures
from detectors.features.activity.crowds import LINGERS
from geoanomaly_web.jobs.running import Run
from geoanomaly_web.sources.alerts import alert
from geoanomaly_web.training.models import TrainedModel
from geoanomaly_web.training.results import load_model

MOST_NOTES = 8


def tell_of_changes(run: Run, trained: TrainedModel, items: pl.DataFrame) -> None:
    source, features = run.source, load_model(trained).features
    if trained.status != TrainedModel.Status.ACTIVE or not isinstance(features, ActivityFeatures) or items.is_empty():
        return
    for notice in features.notices(items.filter(pl.col("end") > trained.span[1])):
        if not source.noticed or notice.start > source.noticed + timedelta(LINGERS + 1):
            text = printable(notice.text)
            source.noticed, trained.notes = notice.start, [*trained.notes, text][-MOST_NOTES:]
            with run.committing():
                source.save(update_fields=["noticed"])
                trained.save(update_fields=["notes"])
                alert(source, f"Many changed at once in {source}", text)
