"""Find one item, and the case that holds it."""

from datetime import datetime

import polars as pl
from django.db.models import Q

from detectors import pipeline
from detectors.core.labels import INSTANT, label_of, matches
from geoanomaly_web.sources.models import Source
from geoanomaly_web.training.models import TrainedModel
from geoanomaly_web.training.results import load_model, scan_items
from geoanomaly_web.triage.evidence import Evidence
from geoanomaly_web.triage.findings import findings_from
from geoanomaly_web.triage.labels import rows_of
from geoanomaly_web.triage.members import SUBJECT, members_in
from geoanomaly_web.triage.models import Case, Label


def find_item(
    trained: TrainedModel,
    entity: str = "",
    start: datetime | None = None,
    record: int | None = None,
    row: int | None = None,
) -> pl.DataFrame:
    """The item with the most exact of these keys, as a frame of one row or of none."""
    if record is not None:
        wanted = pl.col("record") == pl.lit(record, pl.UInt64)
    elif row is not None:
        wanted = pl.col("row") == row
    else:
        wanted = pl.col("entity") == entity
        if start and trained.recipe["kind"] != "traces":
            wanted &= (pl.col("start") <= start) & ((pl.col("end") > start) | (pl.col("start") == start))
    found = scan_items(trained).with_row_index("place").filter(wanted).select("place", "score").collect()
    best = found.sort("score", descending=True)["place"].head(1)
    return scan_items(trained).slice(best[0] if len(best) else 0, len(best)).collect()


def case_holding(source: Source, item: pl.DataFrame) -> Case | None:
    entity, start, end, record = item.select("entity", "start", "end", "record").row(0)
    cases = source.cases.exclude(status=Case.Status.GONE).filter(entity=entity or "")
    if not entity:
        cases = cases.filter(record=record)
    elif start:
        cases = cases.filter(Q(start__lt=end + INSTANT, end__gt=start) | Q(start=None))
    for case in cases.select_related("findings").order_by("-pk"):
        if matches(item.select(*SUBJECT), members_in(case.entity, case.findings.members)).height:
            return case
    return None


def evidence_for(trained: TrainedModel, item: pl.DataFrame) -> Evidence:
    (reasons,) = pipeline.explain(load_model(trained), item)
    return Evidence(trained.source, findings_from([(item.row(0, named=True), reasons)]), item.select(*SUBJECT))


def label_on(source: Source, item: pl.DataFrame) -> Label | None:
    entity, record = item.select("entity", "record").row(0)
    labels = source.labels.filter(Q(entity=entity) if entity else Q(record=record))
    rows = rows_of(labels)
    return labels.filter(pk=rows["id"].gather(label_of(item, rows))[0]).first()
