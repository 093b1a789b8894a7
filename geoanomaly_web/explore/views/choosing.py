"""Which source, and which of its models, a page shows."""

from collections.abc import Callable
from functools import wraps

from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render

from geoanomaly_web.accounts.access import Request, View, allow, fetch, owned
from geoanomaly_web.accounts.models import Role
from geoanomaly_web.pages.inputs import ids_in
from geoanomaly_web.sources.models import Source
from geoanomaly_web.training.models import TrainedModel


@allow(get=Role.VIEWER)
def explore_home(request: Request) -> HttpResponse:
    return _home(request, "explore:explore")


@allow(get=Role.VIEWER)
def tune_home(request: Request) -> HttpResponse:
    return _home(request, "explore:tune")


def _home(request: Request, page: str) -> HttpResponse:
    """The source that was asked for, else the one last chosen, else the newest that has a model."""
    sources = owned(request, Source).order_by("pk")
    if asked := _number(request.GET.get("source")):
        request.session["plotted source"] = fetch(request, Source, asked).pk
    source = (
        sources.filter(pk=request.session.get("plotted source", 0)).first()
        or sources.filter(trained_models__status=TrainedModel.Status.ACTIVE).last()
        or sources.last()
    )
    return redirect(page, source.pk) if source else render(request, "explore/no_model.html")


def stored_models() -> QuerySet[TrainedModel]:
    return TrainedModel.objects.exclude(status=TrainedModel.Status.DISCARDED).select_related("source")


def with_model(view: Callable[[Request, TrainedModel], HttpResponse]) -> View:
    """Give a view the source's active model, or the one that `?model=` names."""

    @wraps(view)
    def given_its_model(request: Request, source_id: int) -> HttpResponse:
        source = fetch(request, Source, source_id)
        asked = _number(request.GET.get("model"))
        trained = fetch(request, stored_models().filter(source=source), asked) if asked else source.active_model
        return view(request, trained) if trained else render(request, "explore/no_model.html", {"source": source})

    return given_its_model


def _number(text: str | None) -> int | None:
    if text and not ids_in([text]):
        raise Http404
    return int(text) if text else None
