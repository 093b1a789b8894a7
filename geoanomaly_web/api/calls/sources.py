from datetime import datetime
from typing import Any

from django.db.models import Prefetch, QuerySet
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from detectors.core.errors import InputError
from detectors.core.recipe import zone_named
from geoanomaly_web.accounts.access import Request, fetch, owned
from geoanomaly_web.api.auth import Bearer
from geoanomaly_web.api.fields import Name
from geoanomaly_web.api.models import Scope
from geoanomaly_web.jobs import recovery
from geoanomaly_web.jobs.models import Job
from geoanomaly_web.sources.models import Source, Upload
from geoanomaly_web.sources.receiving import received
from geoanomaly_web.sources.uploads import add_staged
from geoanomaly_web.training.models import TrainedModel

router = Router(tags=["sources, uploads and jobs"])
SEND, FOLLOW = Bearer(Scope.UPLOAD), Bearer(Scope.READ, Scope.UPLOAD)
# Described by hand, because the files are streamed to disk and never pass through the schema.
FILES = {"properties": {"file": {"type": "array", "items": {"type": "string", "format": "binary"}}}, "type": "object"}


class NewSource(Schema):
    name: Name
    timezone: Name = Field("UTC", description="For times that carry no zone, and for hours of the day.")


class SourceOut(NewSource):
    id: int
    name: str
    kind: str = Field(description="Empty until the first upload is read.")
    model: int | None = Field(None, validation_alias="active_model.number")
    threshold: float = Field(validation_alias="threshold_in_force")
    is_silent: bool
    created: datetime


class UploadOut(Schema):
    id: int
    source_id: int
    job_id: int | None
    name: str
    size: int
    state: Upload.State
    error: str
    receipt: dict[str, Any] | None
    created: datetime


class JobOut(Schema):
    id: int
    source_id: int | None
    title: str
    state: Job.State
    stage: str
    done: float = Field(description="From 0 to 1.")
    error: str
    attempts: int
    created: datetime
    finished: datetime | None


@router.get("/sources", response=list[SourceOut])
@paginate
def list_sources(request: Request) -> QuerySet[Source]:
    active = Prefetch("trained_models", TrainedModel.objects.filter(status=TrainedModel.Status.ACTIVE), "active_models")
    return owned(request, Source).prefetch_related(active).order_by("pk")


@router.post("/sources", response={201: SourceOut}, auth=SEND)
def create_source(request: Request, new: NewSource) -> Status:
    if owned(request, Source).filter(name=new.name).exists():
        raise InputError(f"There is a source named {new.name!r} already.")
    mapping = {"timezone": zone_named(new.timezone).key}
    return Status(201, request.workspace.sources.create(name=new.name, mapping=mapping))


@router.get("/sources/{int:source_id}", response=SourceOut)
def get_source(request: Request, source_id: int) -> Source:
    return fetch(request, Source, source_id)


@router.post(
    "/sources/{int:source_id}/uploads",
    response={202: list[UploadOut]},
    auth=SEND,
    openapi_extra={"requestBody": {"required": True, "content": {"multipart/form-data": {"schema": FILES}}}},
)
def send_logs(request: Request, source_id: int) -> Status:
    """Once this answers, the files are stored. Follow `job_id` to see them read and scored."""
    source = fetch(request, Source, source_id)
    with received(request) as paths:
        return Status(202, add_staged(request.workspace, paths, request.user, source, Upload.Route.API))


@router.get("/sources/{int:source_id}/uploads", response=list[UploadOut])
@paginate
def list_uploads(request: Request, source_id: int) -> QuerySet[Upload]:
    return fetch(request, Source, source_id).uploads.order_by("-pk")


@router.get("/uploads/{int:upload_id}", response=UploadOut)
def get_upload(request: Request, upload_id: int) -> Upload:
    return fetch(request, Upload, upload_id)


@router.get("/jobs", response=list[JobOut])
@paginate
def list_jobs(request: Request, state: Job.State | None = None) -> QuerySet[Job]:
    return owned(request, Job).filter(state__in=[state] if state else Job.State.values).order_by("-pk")


@router.get("/jobs/{int:job_id}", response=JobOut, auth=FOLLOW)
def get_job(request: Request, job_id: int) -> Job:
    return fetch(request, Job, job_id)


@router.post("/jobs/{int:job_id}/cancel", response=JobOut, auth=SEND)
def cancel_job(request: Request, job_id: int) -> Job:
    recovery.cancel(fetch(request, Job, job_id))
    return fetch(request, Job, job_id)


@router.post("/jobs/{int:job_id}/retry", response=JobOut, auth=SEND)
def retry_job(request: Request, job_id: int) -> Job:
    """Queue a failed or cancelled job again."""
    recovery.retry(fetch(request, Job, job_id))
    return fetch(request, Job, job_id)
