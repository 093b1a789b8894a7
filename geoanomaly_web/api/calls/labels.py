from datetime import datetime

from django.db.models import QuerySet
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from detectors.core.words import Verdict
from geoanomaly_web.accounts.access import Request, fetch, owned
from geoanomaly_web.api.auth import Bearer
from geoanomaly_web.api.fields import Name
from geoanomaly_web.api.models import Scope
from geoanomaly_web.sources.models import Source
from geoanomaly_web.triage import label_sets
from geoanomaly_web.triage.models import Label, LabelSet

router = Router(tags=["label sets"])


class NewLabelSet(Schema):
    name: Name
    source_ids: list[int] = Field([], max_length=1000, description="The sources that learn from it.")


class LabelSetOut(Schema):
    id: int
    name: str
    source_ids: list[int]
    created: datetime

    @staticmethod
    def resolve_source_ids(label_set: LabelSet) -> list[int]:
        return [source.pk for source in label_set.sources.all()]


class LabelOut(Schema):
    id: int
    source_id: int
    case_id: int | None
    entity: str
    start: datetime | None
    end: datetime | None
    record: str
    verdict: Verdict
    note: str
    user: str | None = Field(None, validation_alias="user.username")
    created: datetime


@router.get("/label-sets", response=list[LabelSetOut])
@paginate
def list_label_sets(request: Request) -> QuerySet[LabelSet]:
    return owned(request, LabelSet).prefetch_related("sources").order_by("pk")


@router.post("/label-sets", response={201: LabelSetOut}, auth=Bearer(Scope.TRIAGE))
def create_label_set(request: Request, new: NewLabelSet) -> Status:
    sources = [fetch(request, Source, source_id) for source_id in new.source_ids]
    return Status(201, label_sets.create_label_set(request.workspace, new.name, request.user, sources))


@router.get("/label-sets/{int:label_set_id}/labels", response=list[LabelOut])
@paginate
def list_labels(request: Request, label_set_id: int) -> QuerySet[Label]:
    """The set's verdicts, oldest first."""
    return fetch(request, LabelSet, label_set_id).labels.select_related("user").defer("members").order_by("pk")
