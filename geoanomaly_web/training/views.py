from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from geoanomaly_web.accounts.access import Request, allow, fetch
from geoanomaly_web.accounts.models import Role
from geoanomaly_web.pages.paging import page_of
from geoanomaly_web.sources.models import Source
from geoanomaly_web.training import adoption, tasks
from geoanomaly_web.training.forms import ScheduleForm
from geoanomaly_web.training.models import Schedule, TrainedModel
from geoanomaly_web.training.schedules import next_run, set_schedule


@allow(get=Role.VIEWER, post=Role.ANALYST)
def models(request: Request, source_id: int) -> HttpResponse:
    source = fetch(request, Source, source_id)
    schedule = Schedule.objects.filter(source=source).first() or Schedule(source=source)
    form = ScheduleForm(request.POST if request.method == "POST" else None, initial=ScheduleForm.initial_for(schedule))
    if form.is_valid():
        set_schedule(source, form.cleaned_data["cron"], form.cleaned_data["span_days"], request.user)
        messages.success(request, "Saved the schedule.")
        return redirect("training:models", source.pk)
    context = {
        "source": source,
        "page": page_of(request, source.trained_models.select_related("user").order_by("-number"), 20),
        "form": form,
        "schedule": schedule,
        "next_run": next_run(schedule),
    }
    return render(request, "training/models.html", context)


@allow(post=Role.ANALYST)
def retrain(request: Request, source_id: int) -> HttpResponse:
    source = fetch(request, Source, source_id)
    tasks.retrain.enqueue(source, f"Retraining {source}", request.user, forced=True)
    return redirect("training:models", source.pk)


@allow(post=Role.ANALYST)
def roll_back(request: Request, trained_model_id: int) -> HttpResponse:
    """One click, unless that would lose a confirmed incident: then the page that names them comes first."""
    from geoanomaly_web.training.checks import losses_of

    trained = fetch(request, TrainedModel.objects.filter(status=TrainedModel.Status.RETIRED), trained_model_id)
    if not trained.stale_since and losses_of(trained):
        messages.warning(request, f"Rolling back to {trained} would miss confirmed incidents.")
        return redirect("explore:candidate", trained.pk)
    adoption.adopt(trained, request.user)
    return redirect("training:models", trained.source_id)
