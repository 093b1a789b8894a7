"""Remove all that triage holds about one entity."""

import re
from dataclasses import replace

import polars as pl
from django.db import transaction
from django.db.models import QuerySet

from detectors.store.event_store import naming
from geoanomaly_web.sources.models import Source
from geoanomaly_web.triage.cases import holding_queue
from geoanomaly_web.triage.evidence import write_lines
from geoanomaly_web.triage.findings import dumped, loaded
from geoanomaly_web.triage.models import Change, Findings, QueueState

ERASED = "[erased]"


def erase_entity(source: Source, entity: str) -> None:
    """Its cases, labels and rules go. Other cases lose the lines that name it, and its name wherever it stands."""
    name = re.compile(rf"(?<![\w.-]){re.escape(entity)}(?![\w-]|\.\w)", re.IGNORECASE)
    with holding_queue(source):
        for case in source.cases.filter(entity=entity, worked=True):
            case.lines_file.unlink(missing_ok=True)
        with transaction.atomic():
            source.cases.filter(entity=entity).delete()
            source.labels.filter(entity=entity).delete()
            source.rules.filter(entity=entity).delete()
        _erase_lines(source, entity)
        _erase_reasons(Findings.objects.filter(case__source=source), entity, name)
        changes = Change.objects.filter(case__source=source)
        changes.update(before=None)  # an undo would bring an old note back
        _erase_text(source.cases.all(), "headline", entity, name)
        _erase_text(changes, "note", entity, name)
        _erase_text(source.labels.all(), "note", entity, name)
        _erase_text(source.rules.all(), "reason", entity, name)
        QueueState.touch(source.pk)


def _erase_text(rows: QuerySet, column: str, entity: str, name: re.Pattern[str]) -> None:
    for pk, text in rows.filter(**{f"{column}__icontains": entity}).values_list("pk", column):
        rows.filter(pk=pk).update(**{column: name.sub(ERASED, text)})


def _erase_lines(source: Source, entity: str) -> None:
    involved = (naming(entity) | pl.any_horizontal(pl.col(pl.String) == entity)).fill_null(False)
    for path in (source.folder / "evidence").glob("*.parquet"):
        lines = pl.read_parquet(path, glob=False)
        if (kept := lines.filter(~involved)).height < lines.height:
            write_lines(path, kept)


def _erase_reasons(rows: QuerySet[Findings], entity: str, name: re.Pattern[str]) -> None:
    for row in rows:
        findings = []
        for finding in loaded(row.reasons):
            reason, selector = finding.reason, finding.reason.selector
            values = {column: [each for each in listed if each != entity] for column, listed in selector.values.items()}
            text, subject = name.sub(ERASED, reason.text), name.sub(ERASED, reason.subject)
            reason = replace(reason, selector=replace(selector, values=values), text=text, subject=subject)
            findings.append(replace(finding, reason=reason))
        if (text := dumped(findings)) != row.reasons:
            rows.filter(pk=row.pk).update(reasons=text)
