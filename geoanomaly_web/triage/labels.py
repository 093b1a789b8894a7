"""Labels as the engine reads them, and a verdict on a single item."""

from typing import Any

import polars as pl
from django.db import transaction
from django.db.models import QuerySet

from detectors.core.labels import label_of
from detectors.core.schema import LABEL_SCHEMA
from geoanomaly_web.accounts import audit
from geoanomaly_web.accounts.models import User
from geoanomaly_web.sources.models import Source
from geoanomaly_web.training.models import TrainedModel
from geoanomaly_web.training.results import scan_items
from geoanomaly_web.triage import tasks
from geoanomaly_web.triage.checks import checked_note, checked_verdict
from geoanomaly_web.triage.label_sets import set_for
from geoanomaly_web.triage.members import SUBJECT, exploded, frame_of
from geoanomaly_web.triage.models import Label, LabelSet


def labels_for(source: Source) -> pl.DataFrame:
    """All that the source learns from, oldest first."""
    return label_rows(source).select(LABEL_SCHEMA.names())


def label_rows(source: Source) -> pl.DataFrame:
    """The same with each label's `id` and `case_id`. A case's label has a row for each of its items."""
    rows = rows_of(Label.objects.filter(label_set__sources=source))
    return rows.with_columns(row=pl.when(source_id=source.pk).then("row"))  # a row number means nothing elsewhere


def rows_of(labels: QuerySet[Label]) -> pl.DataFrame:
    keys = {"id": pl.Int64, "case_id": pl.Int64, "source_id": pl.Int64}
    stored = frame_of(labels.order_by("pk"), **SUBJECT, verdict=pl.String, members=pl.String, **keys)
    return exploded(stored).select(*LABEL_SCHEMA, *keys)


def labelled_items(trained: TrainedModel, labels: pl.DataFrame) -> pl.DataFrame:
    """The model's items that these labels speak of."""
    named = pl.any_horizontal(
        pl.col(key).is_in(labels[key].drop_nulls().unique().implode()) for key in ("entity", "record", "row")
    )
    keys = scan_items(trained).select(*SUBJECT).with_row_index("place").filter(named).collect()
    places = keys["place"].filter(label_of(keys, labels).is_not_null())
    return (
        scan_items(trained)
        .with_row_index("place")
        .filter(pl.col("place").is_in(places.implode()))
        .drop("place")
        .collect()
    )


def label_item(
    source: Source,
    item: dict[str, Any],
    verdict: str,
    user: User | None,
    label_set: LabelSet | None = None,
    note: str = "",
) -> Label:
    """Judge one item, in place of any earlier verdict on it in the same set."""
    verdict, note = checked_verdict(verdict), checked_note(note)
    record = "" if item.get("record") is None else str(item["record"])
    keys = {"entity": item.get("entity") or "", "start": item.get("start"), "end": item.get("end"), "record": record}
    with transaction.atomic():
        labels = set_for(source, label_set).labels
        labels.filter(source=source, case=None, **keys).delete()
        label = labels.create(source=source, verdict=verdict, user=user, note=note, row=item.get("row"), **keys)
        audit.record(source.workspace, user, audit.Topic.VERDICT, f"Judged an item of {source} {verdict}")
        tasks.rerank(source, user)
    return label
