"""Keep verdicts on their events when a new mapping moves those in time, as another zone or year does.

An event's id does not depend on the mapping. So each verdict and worked case is tied to one of its events
before the re-reading, and afterwards moves as far as that event did.
"""

from dataclasses import replace
from datetime import datetime, timedelta

import polars as pl
from django.db.models import F, Q, QuerySet

from detectors.core.labels import INSTANT
from detectors.core.reasons import Selector
from detectors.core.schema import ADDRESS, TIME
from geoanomaly_web.jobs.running import Run
from geoanomaly_web.sources.models import Source
from geoanomaly_web.triage.evidence import keep_lines
from geoanomaly_web.triage.findings import dumped, loaded
from geoanomaly_web.triage.members import STORED, frame_of
from geoanomaly_web.triage.models import Findings


def anchors_of(source: Source) -> dict[str, list[str]]:
    """From "case 12" or "label 3" to an event's id and time. A verdict on a record names its id already."""
    timed = Q(record="", start__isnull=False)
    holders = {"case": source.cases.filter(timed, worked=True), "label": source.labels.filter(timed, case=None)}
    subjects = pl.concat(_spans(what, rows) for what, rows in holders.items())
    if subjects.is_empty():
        return {}
    snapshot, found = source.store.snapshot(), dict[str, list[str]]()
    for column in (name for name in (ADDRESS, "entity") if name in snapshot.schema):
        events = snapshot.selected([Selector(values={column: subjects["entity"].unique().to_list()})])
        pairs = events.select("id", "time", entity=column).join(subjects.lazy(), on="entity")
        inside = pairs.filter(pl.col("time").is_between("start", pl.max_horizontal("start", pl.col("end") - INSTANT)))
        firsts = inside.group_by("key").agg(pl.col("id", "time").min_by("time")).collect()
        found |= {key: [str(event), time.isoformat()] for key, event, time in firsts.rows()}
    return found


def follow_anchors(run: Run) -> None:
    """An anchor whose file could not be read stays, for the mapping that will."""
    source = run.source
    wanted = Selector(values={"id": [int(event) for event, _ in source.anchors.values()]})
    times = dict(source.store.snapshot().selected([wanted]).select("id", "time").drop_nulls().collect().rows())
    for key, (event, before) in list(source.anchors.items()):
        if int(event) in times:
            del source.anchors[key]
            if shift := times[int(event)] - datetime.fromisoformat(before):
                with run.committing():
                    _move(source, key, shift)
                    source.save(update_fields=["anchors"])
    source.save(update_fields=["anchors"])
    keep_lines(source)


def _spans(what: str, rows: QuerySet) -> pl.DataFrame:
    spans = frame_of(rows, pk=pl.Int64, entity=pl.String, start=TIME, end=TIME)
    end = pl.col("end").fill_null(pl.col("start").dt.offset_by("1h"))
    return spans.with_columns(key=pl.format(what + " {}", "pk"), end=end)


def _move(source: Source, key: str, shift: timedelta) -> None:
    what, pk = key.split()[0], int(key.split()[1])
    span = {"start": F("start") + shift, "end": F("end") + shift}
    for label in source.labels.filter(**{"case" if what == "case" else "pk": pk}):
        source.labels.filter(pk=label.pk).update(members=_moved_members(label.members, shift), **span)
    if what == "case" and source.cases.filter(pk=pk).update(lines_kept=False, **span):
        findings = Findings.objects.get(case=pk)
        findings.members = _moved_members(findings.members, shift)
        findings.reasons = _moved_reasons(findings.reasons, shift)
        findings.save()


def _moved_members(members: str, shift: timedelta) -> str:
    if not members:
        return members
    items = pl.Series([members]).str.json_decode(pl.List(STORED)).explode().struct.unnest()
    return items.with_columns(pl.col("start", "end") + shift // INSTANT).write_json()


def _moved_reasons(reasons: str, shift: timedelta) -> str:
    def moved(moment: datetime | None) -> datetime | None:
        return moment and moment + shift

    findings = []
    for finding in loaded(reasons):
        selector = finding.reason.selector
        selector = replace(selector, start=moved(selector.start), end=moved(selector.end))
        findings.append(replace(finding, start=moved(finding.start), reason=replace(finding.reason, selector=selector)))
    return dumped(findings)
