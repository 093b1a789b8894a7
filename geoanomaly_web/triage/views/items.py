"""What a point in a plot opens: the case that holds the item, or else the item itself."""

from django import forms
from django.contrib import messages
from django.http import HttpResponseBase
from django.shortcuts import redirect, render

from geoanomaly_web.accounts.access import Request, allow, fetch
from geoanomaly_web.accounts.models import Role
from geoanomaly_web.pages.errors import error_page
from geoanomaly_web.pages.inputs import cleaned
from geoanomaly_web.sources.models import Source
from geoanomaly_web.triage.actions import ActionForm
from geoanomaly_web.triage.items import case_holding, evidence_for, find_item, label_on
from geoanomaly_web.triage.label_sets import other_sets_for
from geoanomaly_web.triage.labels import label_item
from geoanomaly_web.triage.models import Case
from geoanomaly_web.triage.views.evidence import lines_context, pictures_context


class ItemKeys(forms.Form):
    entity = forms.CharField(required=False, strip=False)
    start = forms.DateTimeField(required=False)
    record = forms.IntegerField(required=False, min_value=0, max_value=2**64 - 1)
    row = forms.IntegerField(required=False, min_value=0, max_value=2**63 - 1)


@allow(get=Role.VIEWER, post=Role.ANALYST)
def item(request: Request, source_id: int) -> HttpResponseBase:
    source, keys = fetch(request, Source, source_id), cleaned(ItemKeys(request.GET))
    trained = source.active_model
    if not trained or (found := find_item(trained, **keys)).is_empty():
        return error_page(
            404, "No such item", f"{source} has no such item. Its events may have been withdrawn or have expired."
        )
    if holder := case_holding(source, found):
        if request.method == "POST":
            messages.error(request, "This item has come into a case while you were looking. Give your verdict here.")
        return redirect(holder)
    values = found.row(0, named=True)
    if request.method == "POST":
        given = ActionForm(request).cleaned_data
        label_item(source, values, given["do"], request.user, given["label_set"], given["note"])
        return redirect(request.get_full_path())
    evidence = evidence_for(trained, found)
    if request.htmx:
        return render(request, "triage/evidence.html", lines_context(request, evidence))
    shown = Case(source=source, entity=values["entity"] or "", calibrated=trained.calibrated)
    for name in ("start", "end", "row", "score"):
        setattr(shown, name, values[name])
    context = {"item": shown, "label": label_on(source, found), "label_sets": other_sets_for(source)}
    return render(
        request, "triage/item.html", context | lines_context(request, evidence) | pictures_context(evidence, shown)
    )
