from datetime import datetime

from django.db.models import QuerySet
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from geoanomaly_web.accounts.access import Request, fetch
from geoanomaly_web.api.auth import Bearer
from geoanomaly_web.api.fields import Text
from geoanomaly_web.api.models import Scope
from geoanomaly_web.explore import thresholds
from geoanomaly_web.explore.models import Threshold
from geoanomaly_web.sources.models import Source

router = Router(tags=["thresholds"])


class NewThreshold(Schema):
    score: float | None = Field(description="4 is 1 in 10,000. Null goes back to the model's default.")
    reason: Text = ""
    accept_losses: bool = Field(
        False, description="Without this, a threshold that misses confirmed incidents gets 409."
    )


class ThresholdOut(Schema):
    id: int
    score: float | None
    actor: str
    reason: str
    created: datetime


@router.get("/sources/{int:source_id}/thresholds", response=list[ThresholdOut])
@paginate
def list_thresholds(request: Request, source_id: int) -> QuerySet[Threshold]:
    """Every saved threshold, newest first."""
    return fetch(request, Source, source_id).thresholds.all()


@router.post("/sources/{int:source_id}/thresholds", response={201: ThresholdOut}, auth=Bearer(Scope.TUNE))
def set_threshold(request: Request, source_id: int, new: NewThreshold) -> Status:
    source = fetch(request, Source, source_id)
    return Status(201, thresholds.set_threshold(source, new.score, request.user, new.reason, new.accept_losses))
