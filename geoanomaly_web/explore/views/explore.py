from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from geoanomaly_web.accounts.access import Request, allow
from geoanomaly_web.accounts.models import Role
from geoanomaly_web.explore.candidates import start_trial
from geoanomaly_web.explore.plot_data import features_of
from geoanomaly_web.explore.recipe_forms import DetectorForm
from geoanomaly_web.explore.views.choosing import with_model
from geoanomaly_web.training.models import TrainedModel
from geoanomaly_web.training.results import load_model


@allow(get=Role.VIEWER, post=Role.ANALYST)
@with_model
def explore(request: Request, trained: TrainedModel) -> HttpResponse:
    form = DetectorForm(load_model(trained), request.POST if request.method == "POST" else None)
    if form.is_valid():
        job = start_trial(trained, form.recipe, request.user)
        return redirect(reverse("explore:fitting", args=[job.pk], query={"then": "explore"}))
    return render(request, "explore/explore.html", plotted(request, trained) | {"form": form})


def plotted(request: Request, trained: TrainedModel) -> dict[str, Any]:
    """The context of a page with plots: the features on offer, and those that the address chose."""
    features = features_of(trained)
    defaults = dict(zip(("feature", "x", "y"), features[:1] + features[:2], strict=False))
    asked = {name: request.GET[name] for name in defaults if request.GET.get(name) in features}
    return {
        "source": trained.source,
        "trained": trained,
        "features": sorted(features, key=str.casefold),
        "chosen": defaults | asked,
    }
