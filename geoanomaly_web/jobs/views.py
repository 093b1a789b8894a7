import shutil

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import Error, connection
from django.db.models import Count, Min, Q
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe
from django_htmx.http import trigger_client_event

from geoanomaly_web.accounts.access import Request, allow, fetch, owned
from geoanomaly_web.accounts.models import Role
from geoanomaly_web.jobs import presence, recovery
from geoanomaly_web.jobs.kinds import QUICK, WORK
from geoanomaly_web.jobs.models import Job
from geoanomaly_web.pages.paging import page_of


@login_not_required
@require_safe
def health(request: HttpRequest) -> HttpResponse:
    try:
        missing = presence.missing_services()
    except Error:
        missing = ["database"]
    return JsonResponse({"missing": missing}, status=503 if missing else 200)


@allow(get=Role.ADMINISTRATOR)
def status(request: Request) -> HttpResponse:
    unfinished = Job.objects.filter(state__in=Job.UNFINISHED)
    depth = {
        "waiting": Count("pk", filter=Q(state=Job.State.QUEUED)),
        "running": Count("pk", filter=Q(state=Job.State.RUNNING)),
        "oldest": Min("created"),
    }
    jobs = owned(request, Job).exclude(queue=QUICK, state=Job.State.DONE).select_related("source").order_by("-pk")
    context = {
        "missing": presence.missing_services(),
        "processes": presence.present(),
        "queues": {queue: unfinished.filter(queue=queue).aggregate(**depth) for queue in (WORK, QUICK)},
        "stack": f"{connection.display_name} and {'Redis' if settings.REDIS_URL else 'the embedded broker'}",
        "free": shutil.disk_usage(settings.DATA_DIR).free,
        "page": page_of(request, jobs, 25),
    }
    return render(request, "jobs/status.html", context)


@allow(get=Role.VIEWER)
def progress(request: Request, job_id: int) -> HttpResponse:
    job = fetch(request, Job, job_id)
    response = render(request, "jobs/progress.html", {"job": job})
    return response if job.is_unfinished else trigger_client_event(response, "job-ended", {"state": job.state})


@allow(post=Role.ANALYST)
def cancel(request: Request, job_id: int) -> HttpResponse:
    recovery.cancel(fetch(request, Job, job_id))
    return redirect("jobs:progress", job_id)


@allow(post=Role.ANALYST)
def retry(request: Request, job_id: int) -> HttpResponse:
    recovery.retry(fetch(request, Job, job_id))
    return redirect("jobs:progress", job_id)
