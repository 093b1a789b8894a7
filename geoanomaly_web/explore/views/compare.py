from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect, render

from detectors.core.errors import InputError
from detectors.core.words import Verdict
from geoanomaly_web.accounts.access import Request, allow
from geoanomaly_web.accounts.models import Role
from geoanomaly_web.explore.comparisons import latest_comparison, start_comparison
from geoanomaly_web.explore.forms import ComparisonForm
from geoanomaly_web.explore.views.choosing import with_model
from geoanomaly_web.training.models import TrainedModel
from geoanomaly_web.triage.label_files import read_label_file
from geoanomaly_web.triage.labels import labels_for


@allow(get=Role.VIEWER, post=Role.ANALYST)
@with_model
def compare(request: Request, trained: TrainedModel) -> HttpResponse:
    source = trained.source
    form = ComparisonForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        try:
            _start(request, trained, **form.cleaned_data)
        except InputError as error:
            form.add_error("truth" if form.cleaned_data["truth"] else "basis", str(error))
        else:
            return redirect("explore:compare", source.pk)
    context = {"source": source, "trained": trained, "form": form, "job": latest_comparison(source)}
    return render(request, "explore/compare.html", context)


def _start(request: Request, trained: TrainedModel, detectors: list[str], basis: str, truth: Any) -> None:
    source = trained.source
    known = read_label_file(truth, source.timezone, Verdict.MALICIOUS.value) if truth else labels_for(source)
    words = truth.name if truth else ComparisonForm.BASES[basis]
    start_comparison(trained, detectors, known, basis != "verdicts", words, request.user)
