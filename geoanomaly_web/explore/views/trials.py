from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from geoanomaly_web.accounts.access import Request, allow, fetch
from geoanomaly_web.accounts.models import Role
from geoanomaly_web.explore.candidates import adopt_checked, side_by_side, start_trial
from geoanomaly_web.explore.plot_data import features_of
from geoanomaly_web.explore.recipe_forms import DetectorForm, RecipeForm
from geoanomaly_web.explore.stakes import incidents_caught
from geoanomaly_web.explore.thresholds import IncidentsLost
from geoanomaly_web.explore.views.choosing import stored_models, with_model
from geoanomaly_web.jobs.models import Job
from geoanomaly_web.training.models import TrainedModel
from geoanomaly_web.training.results import load_model
from geoanomaly_web.training.tasks import fit_candidate
from geoanomaly_web.triage.incidents import lost_incidents


@allow(get=Role.VIEWER, post=Role.ANALYST)
@with_model
def trials(request: Request, trained: TrainedModel) -> HttpResponse:
    form = RecipeForm(load_model(trained), features_of(trained), request.POST if request.method == "POST" else None)
    if form.is_valid():
        return redirect("explore:fitting", start_trial(trained, form.recipe, request.user).pk)
    source = trained.source
    context = {
        "form": form,
        "models": stored_models().filter(source=source).order_by("-number"),
        "jobs": source.jobs.filter(kind=fit_candidate.name, state__in=Job.UNFINISHED),
    }
    return render(request, "explore/trials.html", {"source": source, "trained": trained, **context})


@allow(get=Role.VIEWER)
@with_model
def parameters(request: Request, trained: TrainedModel) -> HttpResponse:
    form = DetectorForm(load_model(trained), detector=request.GET.get("detector"))
    return render(request, "explore/parameters.html", {"form": form})


@allow(get=Role.VIEWER)
def fitting(request: Request, job_id: int) -> HttpResponse:
    job = fetch(request, Job.objects.filter(kind=fit_candidate.name), job_id)
    if not job.result:
        return render(request, "explore/fitting.html", {"source": job.source, "job": job})
    if request.GET.get("then") == "explore":
        return redirect(reverse("explore:explore", args=[job.source_id], query={"model": job.result["model"]}))
    return redirect("explore:candidate", job.result["model"])


@allow(get=Role.VIEWER, post=Role.ANALYST)
def candidate(request: Request, trained_model_id: int) -> HttpResponse:
    trained = fetch(request, stored_models(), trained_model_id)
    source, active = trained.source, trained.source.active_model
    if request.method == "POST":
        try:
            job = adopt_checked(trained, request.user, "accept_losses" in request.POST)
        except IncidentsLost as refusal:
            messages.error(request, f"Not adopted. {refusal}")
        else:
            messages.success(request, f"{job.title}. The queue will follow in a moment.")
            return redirect("explore:trials", source.pk)
    context = side_by_side([active, trained] if active and active != trained else [trained])
    context["lost"] = lost_incidents(source, trained, trained.threshold)
    context["caught"] = active and incidents_caught(active)
    return render(request, "explore/candidate.html", {"source": source, "trained": trained, **context})
