from django.db.models import Count, Max, Min, Q, Sum
from django.db.models.functions import Lower
from django.http import HttpResponse, JsonResponse
from django.shortcuts import render
from django_htmx.http import HttpResponseStopPolling, trigger_client_event

from geoanomaly_web.accounts.access import Request, allow, fetch, owned
from geoanomaly_web.accounts.models import Role
from geoanomaly_web.pages.paging import page_of
from geoanomaly_web.sources.models import Source, Upload
from geoanomaly_web.sources.templatetags.sources import latest_job

FIGURES = {
    "events": Sum("uploads__accepted", default=0),
    "first": Min("uploads__first"),
    "last": Max("uploads__last"),
    "last_upload": Max("uploads__created"),
    "last_warning": Max("uploads__created", filter=~Q(uploads__warning="")),
    "upload_count": Count("uploads"),
    "failures": Count("uploads", filter=Q(uploads__state=Upload.State.FAILED)),
}


@allow(get=Role.VIEWER)
def source_list(request: Request) -> HttpResponse:
    sources = owned(request, Source).annotate(**FIGURES).order_by(Lower("name"))
    return render(request, "sources/list.html", {"sources": sources, "has_demo": any(each.is_demo for each in sources)})


@allow(get=Role.VIEWER)
def detail(request: Request, source_id: int) -> HttpResponse:
    source = fetch(request, Source.objects.annotate(**FIGURES), source_id)
    uploads = source.uploads.select_related("user", "job").order_by("-pk")
    context = {"source": source, "page": page_of(request, uploads, 25), "latest": uploads.first()}
    return render(request, "sources/detail.html", context)


@allow(get=Role.VIEWER)
def daily(request: Request, source_id: int) -> HttpResponse:
    return JsonResponse(fetch(request, Source, source_id).store.daily().to_dict(as_series=False))


@allow(get=Role.VIEWER)
def pulse(request: Request) -> HttpResponse:
    """Has a page drawn again once a feed, the schedule or a colleague has started a job that it does not show."""
    if request.GET.get("seen") == str(latest_job(request.workspace)):
        return HttpResponse()
    return trigger_client_event(HttpResponseStopPolling(), "job-ended")
