"""What the pages of a case and of a lone item share: reasons, pictures and raw lines."""

from typing import Any

import polars as pl
from django.http import HttpResponseBase

from detectors.core.schema import FIELD
from geoanomaly_web.accounts.access import Request
from geoanomaly_web.pages.paging import page_of
from geoanomaly_web.triage.downloads import csv_download
from geoanomaly_web.triage.evidence import MOST_LINES_KEPT, Evidence, Lines
from geoanomaly_web.triage.history import timeline_of
from geoanomaly_web.triage.lines import lines_of
from geoanomaly_web.triage.models.labels import Subject


def reason_of(request: Request, evidence: Evidence) -> int | None:
    """The place of the reason that the URL asks for: the first by default, and None for all the lines."""
    places = {str(place + 1): place for place in range(len(evidence.findings))}
    return None if request.GET.get("reason") == "all" else places.get(request.GET.get("reason", ""), 0)


def paged(request: Request, lines: Lines, size: int = 50, newest_first: bool = False) -> dict[str, Any]:
    places = range(len(lines))
    page = page_of(request, places[::-1] if newest_first else places, size)
    events = lines[min(page, default=0) : max(page, default=0) + 1]
    return {"page": page, "lines": lines_of(events.reverse() if newest_first else events, lines.source.pk)}


def lines_context(request: Request, evidence: Evidence) -> dict[str, Any]:
    reason = reason_of(request, evidence)
    context = {"evidence": evidence, "source": evidence.source, "shown": None if reason is None else reason + 1}
    return context | paged(request, evidence.lines(reason))


def pictures_context(evidence: Evidence, subject: Subject) -> dict[str, Any]:
    if not (trained := evidence.source.active_model):
        return {}
    return {
        "trained": trained,
        "timeline": timeline_of(trained, subject.entity, subject) if subject.entity else None,
        "curve": next((finding for finding in evidence.findings if finding.value is not None), None),
    }


def lines_download(request: Request, lines: Lines, what: str) -> HttpResponseBase:
    events = lines[:MOST_LINES_KEPT].select("time", "entity", "action", pl.selectors.starts_with(FIELD), "raw")
    return csv_download(request, "raw-lines", events, f"the raw lines of {what}")
