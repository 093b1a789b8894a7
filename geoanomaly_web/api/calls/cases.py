from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from ninja import Field, FilterSchema, Query, Router, Schema
from ninja.pagination import paginate

from detectors.core.words import Verdict
from geoanomaly_web.accounts.access import Request, fetch, owned
from geoanomaly_web.api.auth import Bearer
from geoanomaly_web.api.fields import Text
from geoanomaly_web.api.models import Scope
from geoanomaly_web.triage.models import Case, LabelSet
from geoanomaly_web.triage.verdicts import judge, reopen

router = Router(tags=["cases and verdicts"])
TRIAGE = Bearer(Scope.TRIAGE)


class CaseFilter(FilterSchema):
    status: Case.Status = Case.Status.OPEN
    source_id: int | None = None
    entity: Text | None = None
    opened__gte: datetime | None = Field(None, alias="opened_since")


class CaseOut(Schema):
    id: int
    source_id: int
    entity: str
    start: datetime | None
    end: datetime | None
    headline: str
    score: float = Field(description="4 is 1 in 10,000, if `calibrated`.")
    calibrated: bool
    priority: float
    status: Case.Status
    verdict: str
    assignee: str | None = Field(None, validation_alias="assignee.username")
    version: int
    opened: datetime


class ReasonOut(Schema):
    text: str
    share: float
    signal: str
    subject: str


class CaseInFull(CaseOut):
    reasons: list[ReasonOut]

    @staticmethod
    def resolve_reasons(case: Case) -> list[Any]:
        from geoanomaly_web.triage.findings import loaded

        return [finding.reason for finding in loaded(case.findings.reasons)]


class LineOut(Schema):
    time: datetime | None
    entity: str | None
    action: str | None
    raw: str


class NewVerdict(Schema):
    verdict: Verdict
    version: int = Field(description="The case's, as you last saw it. If it has changed since, the answer is 409.")
    note: Text = ""
    label_set_id: int | None = Field(None, description="By default, the source's own set.")


class Rows(Sequence):
    """A frame that is read a slice at a time, as the rows that the paginator wants."""

    def __init__(self, lines: Any) -> None:
        self.lines = lines

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, part: Any) -> Any:
        return self.lines[part].select(*LineOut.model_fields).to_dicts()


@router.get("/cases", response=list[CaseOut])
@paginate
def list_cases(request: Request, filters: Query[CaseFilter]) -> QuerySet[Case]:
    """Highest priority first."""
    return filters.filter(owned(request, Case)).select_related("assignee").order_by("-priority", "pk")


@router.get("/cases/{int:case_id}", response=CaseInFull)
def get_case(request: Request, case_id: int) -> Case:
    return fetch(request, Case, case_id)


@router.get("/cases/{int:case_id}/lines", response=list[LineOut])
@paginate
def list_lines(request: Request, case_id: int) -> Rows:
    """The raw lines behind a case, in time order."""
    from geoanomaly_web.triage.evidence import Evidence

    return Rows(Evidence.of(fetch(request, Case, case_id)).lines())


@router.post("/cases/{int:case_id}/verdict", response=CaseOut, auth=TRIAGE)
def give_verdict(request: Request, case_id: int, new: NewVerdict) -> Case:
    label_set = None if new.label_set_id is None else fetch(request, LabelSet, new.label_set_id)
    judge([_as_seen(request, case_id, new.version)], new.verdict, request.user, new.note, label_set)
    return fetch(request, Case, case_id)


@router.delete("/cases/{int:case_id}/verdict", response=CaseOut, auth=TRIAGE)
def reopen_case(request: Request, case_id: int, version: int) -> Case:
    reopen([_as_seen(request, case_id, version)], request.user)
    return fetch(request, Case, case_id)


def _as_seen(request: Request, case_id: int, version: int) -> Case:
    case = fetch(request, Case, case_id)
    case.version = version
    return case
