"""One case: its page, and the ways to walk from it and to take it away."""

from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.contrib.staticfiles import finders
from django.http import Http404, HttpResponseBase
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone

from detectors.core.errors import InputError
from geoanomaly_web.accounts.access import Request, allow, fetch
from geoanomaly_web.accounts.models import Role
from geoanomaly_web.triage.actions import ActionForm, outcome_of
from geoanomaly_web.triage.downloads import download
from geoanomaly_web.triage.evidence import Evidence
from geoanomaly_web.triage.folding import in_fold
from geoanomaly_web.triage.label_sets import other_sets_for
from geoanomaly_web.triage.lines import visible
from geoanomaly_web.triage.models import Case
from geoanomaly_web.triage.suppression import topic_of
from geoanomaly_web.triage.views.evidence import lines_context, lines_download, paged, pictures_context, reason_of
from geoanomaly_web.triage.views.queue import filter_of

Status = Case.Status
CASES = Case.objects.select_related("source", "findings", "assignee", "moved_by", "rule", "follows")
RELATED_SHOWN, LINES_PEEKED, LINES_REPORTED = 6, 6, 500
REPORT_STYLES = ("theme", "layout", "triage/evidence")


@allow(get=Role.VIEWER, post=Role.ANALYST)
def case(request: Request, case_id: int) -> HttpResponseBase:
    shown, status = fetch(request, CASES, case_id), 200
    if request.method == "POST":
        try:
            return _act(request, shown)
        except InputError as refusal:
            messages.error(request, str(refusal))
            shown, status = fetch(request, CASES, case_id), 409
    if shown.status == Status.GONE:
        messages.info(
            request, f"Case {shown.pk} has merged into another or is no longer flagged. This is its first item now."
        )
        return redirect(f"{reverse('triage:item', args=[shown.source_id])}?{shown.item_query}")
    if request.htmx:
        return render(request, "triage/evidence.html", {"case": shown, **lines_context(request, Evidence.of(shown))})
    return render(request, "triage/case.html", _page(request, shown), status=status)


@allow(get=Role.VIEWER)
def neighbour(request: Request, case_id: int) -> HttpResponseBase:
    wanted = filter_of(request)
    other = wanted.beside(fetch(request, Case, case_id), -1 if "back" in request.GET else 1)
    return redirect(f"{other.get_absolute_url() if other else reverse('triage:queue')}?{wanted.query}")


@allow(get=Role.VIEWER)
def peek(request: Request, case_id: int) -> HttpResponseBase:
    evidence = Evidence.of(_standing(request, case_id))
    return render(
        request, "triage/peek.html", {"evidence": evidence, **paged(request, evidence.lines(0), LINES_PEEKED)}
    )


@allow(get=Role.VIEWER)
def lines_csv(request: Request, case_id: int) -> HttpResponseBase:
    evidence = Evidence.of(shown := _standing(request, case_id))
    return lines_download(request, evidence.lines(reason_of(request, evidence)), str(shown))


@allow(get=Role.VIEWER)
def report(request: Request, case_id: int) -> HttpResponseBase:
    """One HTML file that fetches nothing and runs nothing."""
    evidence = Evidence.of(shown := _standing(request, case_id))
    sections = [
        (finding, len(lines), [visible(raw) for raw in lines[:LINES_REPORTED]["raw"]])
        for place, finding in (*enumerate(evidence.findings), (None, None))
        for lines in [evidence.lines(place)]
    ]
    styles = "".join(Path(str(finders.find(f"css/{name}.css"))).read_text("utf-8") for name in REPORT_STYLES)
    context = {"case": shown, "sections": sections, "styles": styles, "now": timezone.now(), "user": request.user}
    context |= {"changes": _history(shown), **pictures_context(evidence, shown)}
    page = render_to_string("triage/report.html", context)
    return download(request, f"case-{shown.pk}.html", page.encode(), f"the report of {shown}")


def _standing(request: Request, case_id: int) -> Case:
    if (shown := fetch(request, CASES, case_id)).status == Status.GONE:
        raise Http404
    return shown


def _act(request: Request, shown: Case) -> HttpResponseBase:
    """A verdict leads on to the next case; anything else stays here."""
    form, wanted = ActionForm(request), filter_of(request)
    if not (version := request.POST.get("version", "")).isdecimal():
        raise InputError("The form does not say which version of the case you saw.")
    shown.version = int(version[:18])
    batch = form.perform([shown])
    moves_on = form.is_verdict and not shown.verdict
    after = wanted.beside(shown, 1) or wanted.cases(Status.OPEN).first() if moves_on else shown
    query = urlencode(wanted.given | ({"done": batch} if batch else {}))
    return redirect(f"{after.get_absolute_url() if after else reverse('triage:queue')}?{query}")


def _page(request: Request, shown: Case) -> dict[str, Any]:
    evidence, others = Evidence.of(shown), shown.source.cases.exclude(pk=shown.pk)
    judged = others.filter(status=Status.JUDGED, theme=shown.theme).select_related("label").defer("label__members")
    same_entity = others.filter(entity=shown.entity).exclude(status__in=[Status.GONE, Status.BELOW]).exclude(entity="")
    return {
        "case": shown,
        "filter": filter_of(request),
        "outcome": outcome_of(request, request.GET.get("done")),
        "changes": _history(shown),
        "similar": judged.order_by("-pk")[:RELATED_SHOWN],
        "same_entity": same_entity.order_by("-start")[:RELATED_SHOWN],
        "alike": in_fold(others.filter(status=Status.OPEN), shown.fold).count(),
        "moved": others.filter(moved_by__case=shown, status=Status.OPEN).count(),
        "topic": topic_of(evidence.findings[0].reason, shown.source.kind),
        "label_sets": other_sets_for(shown.source),
        **lines_context(request, evidence),
        **pictures_context(evidence, shown),
    }


def _history(shown: Case) -> Any:
    return shown.changes.select_related("user").order_by("pk")
