"""The home page, and what keeps it current."""

import re
from threading import Semaphore
from typing import Any

import polars as pl
from django.conf import settings
from django.db.models import Count, QuerySet, Sum
from django.http import Http404, HttpResponseBase, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from detectors.core.errors import InputError
from detectors.core.schema import TIME
from geoanomaly_web.accounts.access import Request, allow, owned
from geoanomaly_web.accounts.models import Role
from geoanomaly_web.jobs.models import Job
from geoanomaly_web.pages.paging import page_of
from geoanomaly_web.training.models import TrainedModel
from geoanomaly_web.triage import tasks, verdicts
from geoanomaly_web.triage.actions import ActionForm, outcome_of, own_changes
from geoanomaly_web.triage.downloads import csv_download
from geoanomaly_web.triage.folding import Fold, folded, in_fold
from geoanomaly_web.triage.members import frame_of
from geoanomaly_web.triage.models import Case, QueueState
from geoanomaly_web.triage.queue import LISTED, QueueFilter

Status = Case.Status
BELOW_SHOWN = 10
# Every verdict makes every open page ask for its list again. They take turns, and leave the processor to the verdicts.
DRAWING = Semaphore(2)


def filter_of(request: Request) -> QueueFilter:
    return QueueFilter(request.GET, request.workspace, request.user)


@allow(get=Role.VIEWER)
def queue(request: Request) -> HttpResponseBase:
    with DRAWING:
        context = _listing(request) | {"outcome": outcome_of(request, request.GET.get("done"))}
        return render(request, "triage/queue_list.html" if request.htmx else "triage/queue.html", context)


@allow(get=Role.VIEWER)
def pulse(request: Request) -> HttpResponseBase:
    return JsonResponse({"stamp": _stamp(request)})


@allow(post=Role.ANALYST)
def act(request: Request) -> HttpResponseBase:
    """On the chosen rows: cases as `id:version`, and folds."""
    form, versions = ActionForm(request), _pairs(request, "case")
    cases = list(owned(request, Case).filter(pk__in=versions))
    if len(cases) < len(versions):
        raise Http404
    for case in cases:
        case.version = versions[case.pk]
    for key, newest in _pairs(request, "fold").items():
        alike = in_fold(filter_of(request).cases(Status.OPEN), key).filter(pk__lte=newest)
        if not (room := alike[: max(verdicts.MOST_AT_ONCE - len(cases), 0)]):
            raise verdicts.Conflict("Those cases were judged while you were looking. Nothing of yours was saved.")
        cases += room
    return render(request, "triage/outcome.html", {"outcome": outcome_of(request, form.perform(cases))})


@allow(post=Role.ANALYST)
def undo(request: Request) -> HttpResponseBase:
    first, *_ = verdicts.undo(own_changes(request, request.POST.get("batch")), request.user)
    if request.htmx:
        return render(request, "triage/outcome.html", {"undone": first})
    return redirect(f"{first.get_absolute_url()}?{filter_of(request).query}")


@allow(get=Role.VIEWER)
def export(request: Request) -> HttpResponseBase:
    texts = ("entity", "record", "headline", "status", "verdict", "assignee__username", "label__note")
    columns: dict[str, Any] = {"id": pl.Int64, "source__name": pl.String, "start": TIME, "end": TIME, "items": pl.Int64}
    columns |= {
        "score": pl.Float64,
        "priority": pl.Float64,
        "calibrated": pl.Boolean,
        **dict.fromkeys(texts, pl.String),
    }
    names = {"id": "case", "source__name": "source", "headline": "reason", "assignee__username": "assignee"}
    table = frame_of(filter_of(request).cases(), **columns).rename(names | {"label__note": "note"})
    link = pl.format(settings.PUBLIC_URL + reverse("triage:case", args=[0]).replace("0", "{}"), "case")
    table = table.select("case", "source", "entity", pl.exclude("case", "source", "entity"), link=link)
    return csv_download(request, "cases", table, "a list of cases")


def _listing(request: Request) -> dict[str, Any]:
    stamp, wanted = _stamp(request), filter_of(request)  # the stamp first, so that no later change is missed
    statuses = wanted.matching().filter(status__in=LISTED).values_list("status")
    counts = dict(statuses.annotate(count=Count("*")))
    cases, folds = folded(wanted.cases()) if wanted.folds else (wanted.cases(), {})
    counts["all"] = sum(counts.values())
    # The rows are not counted by one more search: they are the cases less those that are folded away.
    page = page_of(request, range(counts.get(wanted.shown_status, 0) - sum(fold.size - 1 for fold in folds.values())))
    ids = cases.values_list("pk", flat=True)[min(page, default=0) : max(page, default=0) + 1]
    is_last = wanted.shown_status == Status.OPEN and not page.has_next()
    below = wanted.cases(Status.BELOW).values_list("pk", flat=True)[: BELOW_SHOWN if is_last else 0]
    models = TrainedModel.objects.filter(source__in=wanted.source_ids, status=TrainedModel.Status.ACTIVE)
    models = models.select_related("source__queue_state").defer("files", "profile", "health")
    return {
        "filter": wanted,
        "source": next((each for each in wanted.sources if str(each.pk) == wanted.given.get("source")), None),
        "stamp": stamp,
        "tabs": [(status, counts.get(status, 0)) for status in (*LISTED, "all")],
        "columns": 5 + request.membership.is_analyst + (len(wanted.source_ids) > 1),
        "page": page,
        "rows": _rows(list(ids), folds),
        "below": _rows(list(below), {}),
        "models": models,
        "noted": [trained for trained in models if trained.notes],
        "has_cases": Case.objects.filter(source__in=[source.pk for source in wanted.sources]).exists(),
    }


def _rows(ids: list[int], folds: dict[int, Fold]) -> list[tuple[Case, Fold | None]]:
    """Only the cases that are shown are joined to what they name."""
    cases = (
        Case.objects.select_related("source", "assignee", "moved_by", "rule").defer("moved_by__members").in_bulk(ids)
    )
    return [(cases[pk], folds.get(pk)) for pk in ids if pk in cases]


def _stamp(request: Request) -> str:
    """Changes when the list may have."""
    revisions = QueueState.objects.filter(source__workspace=request.workspace).aggregate(all=Sum("revision"))
    jobs: QuerySet[Job] = owned(request, Job).filter(state__in=Job.UNFINISHED).exclude(kind__in=tasks.UNREMARKABLE)
    return f"{revisions['all']}-{jobs.count()}"


def _pairs(request: Request, name: str) -> dict[int, int]:
    found = [re.fullmatch(r"(\d{1,18}):(\d{1,18})", value) for value in request.POST.getlist(name)]
    if not all(found):
        raise InputError(f"Each {name} must be given as two numbers, such as 12:0.")
    return {int(match[1]): int(match[2]) for match in found if match}
