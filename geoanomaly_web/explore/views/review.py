from django.http import HttpResponse
from django.shortcuts import redirect, render

from detectors.core.words import Verdict
from geoanomaly_web.accounts.access import Request, allow
from geoanomaly_web.accounts.models import Role
from geoanomaly_web.explore import reviews
from geoanomaly_web.explore.forms import ReviewVerdictForm
from geoanomaly_web.explore.views.choosing import with_model
from geoanomaly_web.jobs.models import Job
from geoanomaly_web.pages.inputs import cleaned
from geoanomaly_web.training.models import TrainedModel


@allow(get=Role.VIEWER, post=Role.ANALYST)
@with_model
def review(request: Request, trained: TrainedModel) -> HttpResponse:
    if request.method == "POST":
        reviews.start_review(trained, request.user)
        return redirect("explore:review", trained.source_id)
    job = reviews.latest_review(trained)
    context: dict[str, object] = {"job": job, "label_set": reviews.label_set_name(trained.source)}
    if job and job.state == Job.State.DONE:
        number = job.arguments["number"]
        context |= {"number": number, "items": reviews.items_to_judge(trained, number)}
    return _render(request, "explore/review.html", trained, context)


@allow(post=Role.ANALYST)
@with_model
def verdict(request: Request, trained: TrainedModel) -> HttpResponse:
    given = cleaned(ReviewVerdictForm(request.POST))
    item = reviews.judge_item(trained, user=request.user, **given)
    return _render(request, "explore/review_row.html", trained, {"item": item, "number": given["number"]})


def _render(request: Request, template: str, trained: TrainedModel, context: dict) -> HttpResponse:
    return render(
        request, template, {"source": trained.source, "trained": trained, "verdicts": list(Verdict), **context}
    )
