from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from geoanomaly_web.accounts.access import Request, allow, fetch
from geoanomaly_web.accounts.models import Role
from geoanomaly_web.explore import stakes
from geoanomaly_web.explore.forms import BudgetForm, ThresholdForm
from geoanomaly_web.explore.thresholds import IncidentsLost, set_threshold
from geoanomaly_web.explore.views.choosing import with_model
from geoanomaly_web.explore.views.explore import plotted
from geoanomaly_web.pages.inputs import cleaned
from geoanomaly_web.pages.paging import page_of
from geoanomaly_web.sources.models import Source
from geoanomaly_web.training.models import TrainedModel

HISTORY_ROWS = 10
# Where saving may lead back to.
PAGES = {"explore": "explore:explore", "review": "explore:review"}


@allow(get=Role.VIEWER)
@with_model
def tune(request: Request, trained: TrainedModel) -> HttpResponse:
    history = page_of(request, trained.source.thresholds.all(), HISTORY_ROWS)
    return render(request, "explore/tune.html", plotted(request, trained) | {"page": history})


@allow(post=Role.ANALYST)
def save(request: Request, source_id: int) -> HttpResponse:
    source, given = fetch(request, Source, source_id), cleaned(ThresholdForm(request.POST))
    back = PAGES.get(request.POST.get("back", ""), "explore:tune")
    try:
        set_threshold(source, user=request.user, **given)
    except IncidentsLost as refusal:
        return render(request, "explore/confirm_threshold.html", {"source": source, "lost": refusal.lost, "back": back})
    messages.success(request, "The threshold is saved, and the queue is following it.")
    return redirect(back, source.pk)


@allow(get=Role.VIEWER)
@with_model
def suggestions(request: Request, trained: TrainedModel) -> HttpResponse:
    budget = cleaned(BudgetForm(request.GET))["budget"]
    found = {"by_budget": stakes.suggested_by_budget(trained, budget), "by_labels": stakes.suggested_by_labels(trained)}
    return render(request, "explore/suggestions.html", {"trained": trained, "budget": budget, **found})
