"""A re-rank may drop a case while an analyst is reading it. Their verdict brings it back."""

import polars as pl

from detectors import pipeline
from detectors.core.text import printable
from detectors.tuning.top_cases import ITEMS_EXPLAINED
from geoanomaly_web.training.models import TrainedModel
from geoanomaly_web.training.results import load_model, scan_items
from geoanomaly_web.triage import members
from geoanomaly_web.triage.findings import dumped, findings_from
from geoanomaly_web.triage.items import case_holding
from geoanomaly_web.triage.models import Case, Findings


def revival_of(case: Case) -> tuple[Findings, str] | None:
    """The findings and headline of a case that has gone, unless its items have gone too or are in another case."""
    trained = case.source.active_model
    if not trained or (items := _items_of(trained, case)).is_empty():
        return None
    if any(case_holding(case.source, item) for item in items.iter_slices(1)):
        return None
    model, strangest = load_model(trained), items.head(ITEMS_EXPLAINED)
    findings = findings_from(list(zip(strangest.to_dicts(), pipeline.explain(model, strangest), strict=True)))
    held = items.with_columns(score=pipeline.prioritise(model, items)["priority"]).select(members.encoded()).item()
    stored = Findings(case_id=case.pk, members=held, reasons=dumped(findings), model_number=trained.number)
    return stored, printable(findings[0].reason.text)


def revive(findings: Findings, headline: str) -> None:
    """In the transaction that takes the case up, or the next re-rank would drop it again."""
    gone = Case.objects.filter(pk=findings.case_id, status=Case.Status.GONE)
    if gone.update(status=Case.Status.BELOW, went=None, headline=headline):
        findings.save()


def _items_of(trained: TrainedModel, case: Case) -> pl.DataFrame:
    """As many as it had of the strangest in its span."""
    own = pl.col("record") == pl.lit(int(case.record), pl.UInt64) if case.record else pl.col("entity") == case.entity
    if case.start:
        own &= (pl.col("start") >= case.start) & (pl.col("end") <= case.end)
    return scan_items(trained).filter(own).sort("score", descending=True).head(case.items).collect()
