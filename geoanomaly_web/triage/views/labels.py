"""Label sets, and what each source learns from them."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.http import HttpResponseBase
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.utils.text import slugify

from detectors.core.errors import InputError
from detectors.core.schema import LABEL_SCHEMA
from detectors.core.words import Verdict
from detectors.tuning.label_files import write_labels
from geoanomaly_web.accounts.access import Request, allow, fetch, owned
from geoanomaly_web.accounts.models import Role
from geoanomaly_web.pages.inputs import cleaned
from geoanomaly_web.pages.paging import page_of
from geoanomaly_web.sources.models import Source
from geoanomaly_web.triage import label_sets
from geoanomaly_web.triage.downloads import csv_download
from geoanomaly_web.triage.feedback import gain_of
from geoanomaly_web.triage.label_files import import_labels
from geoanomaly_web.triage.labels import rows_of
from geoanomaly_web.triage.models import Case, Label, LabelSet
from geoanomaly_web.triage.models.labels import VERDICTS


class LabelFilter(forms.Form):
    q = forms.CharField(required=False)
    verdict = forms.ChoiceField(required=False, choices=[("", "Any verdict"), *VERDICTS])


class ImportForm(forms.Form):
    file = forms.FileField(help_text="A table with a verdict column, and entity and start, row, or record.")

    def __init__(self, request: Request, label_set: LabelSet, data: Any = None, files: Any = None) -> None:
        super().__init__(data, files)
        sources = owned(request, Source).order_by("name")
        sources = sources.filter(pk=label_set.default_for_id) if label_set.default_for_id else sources
        self.fields["source"] = forms.ModelChoiceField(sources, empty_label=None, label="The source that it speaks of")


@allow(get=Role.VIEWER, post=Role.ANALYST)
def all_sets(request: Request) -> HttpResponseBase:
    if request.method == "POST":
        try:
            return redirect(label_sets.create_label_set(request.workspace, request.POST.get("name", ""), request.user))
        except InputError as refusal:
            messages.error(request, str(refusal))
    sources = owned(request, Source).annotate(sets=Count("label_sets")).order_by("name")
    context = {"sets": _counted(request).prefetch_related("sources"), "sources": sources}
    return render(request, "triage/label_sets.html", context)


@allow(get=Role.VIEWER)
def one_set(request: Request, label_set_id: int) -> HttpResponseBase:
    shown, wanted = fetch(request, _counted(request), label_set_id), LabelFilter(request.GET)
    given = cleaned(wanted)
    labels = shown.labels.select_related("source", "user").defer("members").order_by("-pk")
    if verdict := given["verdict"]:
        labels = labels.filter(verdict=verdict)
    if words := given["q"]:
        labels = labels.filter(Q(entity__icontains=words) | Q(note__icontains=words))
    context = {"set": shown, "filter": wanted, "page": page_of(request, labels), "form": ImportForm(request, shown)}
    sources = owned(request, Source).annotate(learns=Exists(shown.sources.filter(pk=OuterRef("pk")))).order_by("name")
    return render(request, "triage/label_set.html", context | {"sources": sources})


@allow(post=Role.ANALYST)
def import_file(request: Request, label_set_id: int) -> HttpResponseBase:
    chosen = fetch(request, LabelSet, label_set_id)
    form = ImportForm(request, chosen, request.POST, request.FILES)
    try:
        given = cleaned(form)
        new, known = import_labels(chosen, given["source"], given["file"], request.user)
        already = f" {known:,} {pluralize(known, 'was,were')} in the set already." if known else ""
        messages.success(request, f"Imported {new:,} label{pluralize(new)}.{already}")
    except InputError as refusal:
        messages.error(request, str(refusal))
    return redirect(chosen)


@allow(get=Role.VIEWER)
def export(request: Request, label_set_id: int) -> HttpResponseBase:
    chosen = fetch(request, LabelSet, label_set_id)
    table = rows_of(chosen.labels.all()).select(LABEL_SCHEMA.names())
    return csv_download(request, slugify(chosen.name) or "labels", table, f"the label set “{chosen}”", write_labels)


@allow(post=Role.ANALYST)
def rename(request: Request, label_set_id: int) -> HttpResponseBase:
    label_sets.rename(chosen := fetch(request, LabelSet, label_set_id), request.POST.get("name", ""))
    return redirect(chosen)


@allow(post=Role.ADMINISTRATOR)
def delete(request: Request, label_set_id: int) -> HttpResponseBase:
    label_sets.delete_label_set(fetch(request, LabelSet, label_set_id), request.user)
    return redirect("triage:label_sets")


@allow(post=Role.ANALYST)
def remove_label(request: Request, label_id: int) -> HttpResponseBase:
    label_sets.remove_label(label := fetch(request, Label, label_id), request.user)
    return redirect(label.label_set)


@allow(get=Role.VIEWER, post=Role.ANALYST)
def learning(request: Request, source_id: int) -> HttpResponseBase:
    source = fetch(request, Source, source_id)
    if request.method == "POST":
        chosen = [each for each in owned(request, LabelSet) if str(each.pk) in request.POST.getlist("sets")]
        label_sets.set_learning(source, chosen, "feedback" in request.POST, request.user)
        messages.success(request, "Saved. The queue is being re-ranked.")
        return redirect("triage:learning", source.pk)
    if request.htmx:
        gain = gain_of(trained) if (trained := source.active_model) else None
        points = gain and 100 * (gain.with_feedback - gain.without)
        return render(request, "triage/gain.html", {"gain": gain, "difference": points, "source": source})
    effect = (
        source.cases.filter(status=Case.Status.OPEN)
        .exclude(moved_by=None)
        .aggregate(
            raised=Count("pk", filter=Q(lift__gt=0)),
            lowered=Count("pk", filter=Q(lift__lt=0)),
            opened=Count("pk", filter=Q(cause=Case.Cause.FEEDBACK)),
        )
    )
    effect["found"] = source.cases.filter(worked=True, cause=Case.Cause.FEEDBACK, verdict=Verdict.MALICIOUS).count()
    context = {"source": source, "sets": _counted(request), "used": list(source.label_sets.all()), "effect": effect}
    return render(request, "triage/learning.html", context)


def _counted(request: Request) -> QuerySet[LabelSet]:
    counts = {verdict.name.lower(): Count("labels", filter=Q(labels__verdict=verdict)) for verdict in Verdict}
    return owned(request, LabelSet).annotate(total=Count("labels"), **counts).order_by("name")
