"""The plots' data."""

from django.http import HttpResponse

from geoanomaly_web.accounts.access import Request, allow
from geoanomaly_web.accounts.models import Role
from geoanomaly_web.explore import plot_data, stakes
from geoanomaly_web.explore.views.choosing import with_model
from geoanomaly_web.training.models import TrainedModel


@allow(get=Role.VIEWER)
@with_model
def ladder(request: Request, trained: TrainedModel) -> HttpResponse:
    return _json(plot_data.ladder_json(trained))


@allow(get=Role.VIEWER)
@with_model
def bell(request: Request, trained: TrainedModel) -> HttpResponse:
    return _json(plot_data.bell_json(trained, request.GET.get("feature", "")))


@allow(get=Role.VIEWER)
@with_model
def hill(request: Request, trained: TrainedModel) -> HttpResponse:
    return _json(plot_data.hill_json(trained, request.GET.get("x", ""), request.GET.get("y", "")))


@allow(get=Role.VIEWER)
@with_model
def cluster_map(request: Request, trained: TrainedModel) -> HttpResponse:
    return _json(plot_data.map_json(trained))


@allow(get=Role.VIEWER)
@with_model
def labelled(request: Request, trained: TrainedModel) -> HttpResponse:
    return _json(plot_data.labelled_json(trained))


@allow(get=Role.VIEWER)
@with_model
def judged(request: Request, trained: TrainedModel) -> HttpResponse:
    return _json(stakes.judged_json(trained))


def _json(content: bytes) -> HttpResponse:
    return HttpResponse(content, content_type="application/json")
