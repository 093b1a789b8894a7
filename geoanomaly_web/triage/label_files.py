"""Import labels into a set."""

import tempfile
from pathlib import Path

import polars as pl
from django.core.files import File
from django.db import transaction

from detectors.core.errors import InputError
from detectors.core.schema import LABEL_SCHEMA
from detectors.tuning.label_files import read_labels, spelt_as
from geoanomaly_web.accounts import audit
from geoanomaly_web.accounts.models import User
from geoanomaly_web.sources.models import Source
from geoanomaly_web.training.results import scan_items
from geoanomaly_web.triage import tasks
from geoanomaly_web.triage.label_sets import learners_of, set_for
from geoanomaly_web.triage.labels import rows_of
from geoanomaly_web.triage.models import Label, LabelSet

LARGEST_FILE, MOST_LABELS = 200 * 2**20, 100_000
KEYS = ["entity", "start", "end", "record", "row"]


def import_labels(label_set: LabelSet, source: Source, file: File, user: User | None) -> tuple[int, int]:
    """Add a file's verdicts on this source, which then learns from the set. Counts the new and the known."""
    set_for(source, label_set)
    labels = _anchored(source, read_label_file(file, source.timezone)).unique(KEYS, keep="last", maintain_order=True)
    standing = rows_of(label_set.labels.filter(source=source)).unique(KEYS, keep="last")
    new = labels.join(standing, on=LABEL_SCHEMA.names(), how="anti", nulls_equal=True, maintain_order="left")
    stored = new.with_columns(pl.col("entity", "record").cast(pl.String).fill_null(""))
    rows = [Label(label_set=label_set, source=source, user=user, **row) for row in stored.iter_rows(named=True)]
    with transaction.atomic():
        Label.objects.bulk_create(rows, batch_size=2_000)
        label_set.sources.add(source)
        audit.record(source.workspace, user, audit.Topic.VERDICT, f"Imported {len(rows):,} labels into “{label_set}”")
        for learner in learners_of([label_set]):
            tasks.rerank(learner, user)
    return new.height, labels.height - new.height


def read_label_file(file: File, timezone: str, verdict: str | None = None) -> pl.DataFrame:
    """`verdict` is that of rows which give none."""
    if file.size > LARGEST_FILE:
        raise InputError(f"A label file may have up to {LARGEST_FILE >> 20} MB.")
    with tempfile.TemporaryDirectory() as folder:
        with (path := Path(folder) / Path(file.name or "labels.csv").name[-100:]).open("wb") as copy:
            copy.writelines(file.chunks())
        labels = read_labels(path, timezone, verdict=verdict)
    if labels.height > MOST_LABELS:
        raise InputError(f"{file.name} has {labels.height:,} labels; a file may have up to {MOST_LABELS:,}.")
    if labels["entity"].str.contains("\0").any():
        raise InputError(f"{file.name} names an entity that holds a NUL character.")
    return labels


def _anchored(source: Source, labels: pl.DataFrame) -> pl.DataFrame:
    """In the log's own spelling, and with row numbers tied to their records, which outlast a change of files."""
    if not (trained := source.active_model):
        return labels
    items = scan_items(trained)
    labels = spelt_as(items.select(pl.col("entity").unique()).collect().to_series(), labels)
    rows = labels.filter(pl.col("record").is_null())["row"].drop_nulls()
    found = items.select(KEYS).filter(pl.col("row").is_in(rows.implode())).collect()
    joined = labels.join(found, on="row", how="left", suffix=" found", maintain_order="left")
    return joined.select(*(pl.coalesce(key, f"{key} found") for key in KEYS[:-1]), "row", "verdict")
