from collections.abc import Iterable
from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.csrf import csrf_exempt, csrf_protect

from geoanomaly_web.accounts.access import Request, allow, fetch, owned
from geoanomaly_web.accounts.models import Role
from geoanomaly_web.jobs.models import Job
from geoanomaly_web.pages.inputs import ids_in
from geoanomaly_web.sources import uploads
from geoanomaly_web.sources.demo import load_demo
from geoanomaly_web.sources.models import Source, Upload
from geoanomaly_web.sources.receiving import received
from geoanomaly_web.sources.samples import sample_events
from geoanomaly_web.triage.models import Case

MOST_RECEIPTS = 50


def to_receipts(jobs: Iterable[int | None]) -> HttpResponse:
    return redirect(f"{reverse('sources:receipts')}?{urlencode({'job': sorted(set(filter(None, jobs)))}, doseq=True)}")


@csrf_exempt  # only until the files have somewhere to go: the check reads the body
@allow(post=Role.ANALYST)
def upload(request: Request) -> HttpResponse:
    with received(request) as paths:

        @csrf_protect
        def accept(request: Request) -> HttpResponse:
            chosen = ids_in(request.POST.getlist("source"))
            source = fetch(request, Source, chosen[0]) if chosen else None
            return to_receipts(
                each.job_id for each in uploads.add_staged(request.workspace, paths, request.user, source)
            )

        return accept(request)


@allow(post=Role.ANALYST)
def demo(request: Request) -> HttpResponse:
    source = load_demo(request.workspace, request.user)
    job = source.jobs.filter(kind="generate demo", state__in=Job.UNFINISHED).first()
    return to_receipts([job.pk]) if job else redirect(source)


@allow(get=Role.VIEWER)
def receipts(request: Request) -> HttpResponse:
    jobs = owned(request, Job).filter(pk__in=ids_in(request.GET.getlist("job")), source__isnull=False).order_by("pk")
    if not (outcomes := [_outcome(job) for job in jobs.select_related("source")]):
        return redirect("sources:list")
    return render(request, "sources/receipts.html", {"outcomes": outcomes})


def _outcome(job: Job) -> dict[str, object]:
    files = [] if job.is_unfinished else list(job.uploads.order_by("-pk")[:MOST_RECEIPTS])[::-1]
    # What stopped a file is told once, on its receipt.
    told = files and not any(each.state == Upload.State.READ for each in files)
    open_cases = Case.objects.filter(source=job.source, status=Case.Status.OPEN).count()
    return {"job": job, "open_cases": open_cases, "uploads": files, "sample": sample_events(files), "told": told}


@allow(get=Role.VIEWER)
def receipt(request: Request, upload_id: int) -> HttpResponse:
    upload = fetch(request, Upload, upload_id)
    context = {"upload": upload, "source": upload.source, "sample": sample_events([upload])}
    return render(request, "sources/upload.html", context)


@allow(post=Role.ANALYST)
def withdraw(request: Request, upload_id: int) -> HttpResponse:
    upload = fetch(request, Upload, upload_id)
    uploads.withdraw(upload, request.user)
    messages.success(request, f"Withdrawing {upload}. Verdicts stay.")
    return redirect(upload.source)
