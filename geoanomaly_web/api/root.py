from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from ninja import NinjaAPI, Swagger

from detectors.core.errors import InputError
from geoanomaly_web.api.auth import Bearer
from geoanomaly_web.api.calls import cases, labels, sources, thresholds
from geoanomaly_web.api.models import Scope
from geoanomaly_web.explore.thresholds import IncidentsLost
from geoanomaly_web.triage.verdicts import Conflict

api = NinjaAPI(
    title="geoanomaly",
    version="1",
    description="Make a token under Settings. Entities, reasons and raw lines come from logs: treat them as untrusted.",
    urls_namespace="v1",
    auth=Bearer(Scope.READ),
    docs=Swagger({"validatorUrl": None}),
)
for calls in (sources, cases, labels, thresholds):
    api.add_router("", calls.router)


def answer_with(status: int, *errors: type[Exception]) -> None:
    def answer(request: HttpRequest, error: object) -> HttpResponse:
        return api.create_response(request, {"detail": str(error)}, status=status)

    for error in errors:
        api.add_exception_handler(error, answer)


answer_with(400, InputError)
answer_with(403, PermissionDenied)
answer_with(409, Conflict, IncidentsLost)
