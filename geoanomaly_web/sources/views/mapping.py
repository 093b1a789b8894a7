"""These views load the readers, so they import them when called."""

import json
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any
from zoneinfo import available_timezones

from django.http import HttpResponse
from django.shortcuts import render

from detectors.core.errors import InputError
from geoanomaly_web.accounts.access import Request, allow, fetch
from geoanomaly_web.accounts.models import Role
from geoanomaly_web.pages.inputs import ids_in
from geoanomaly_web.sources.models import Source, Upload
from geoanomaly_web.sources.samples import table_of
from geoanomaly_web.sources.views.uploading import to_receipts

if TYPE_CHECKING:
    from detectors.readers import Mapping

MOST_COLUMNS = 400
EXAMPLES = 4
zones = cache(lambda: sorted(available_timezones()))


@allow(get=Role.VIEWER, post=Role.ANALYST)
def mapping(request: Request, source_id: int) -> HttpResponse:
    """htmx posts each change for a preview; the button posts for real."""
    from detectors.readers import Mapping
    from geoanomaly_web.sources.mapping_form import MappingForm
    from geoanomaly_web.sources.remapping import remap

    source = fetch(request, Source, source_id)
    readable = source.readable_uploads.order_by("pk")
    sample = readable.filter(pk__in=ids_in(request.GET.getlist("upload"))).first() or readable.last()
    chosen = Mapping.from_json(source.mapping)
    form = MappingForm(request.POST or None, initial=chosen.to_json())
    context: dict[str, Any] = {"source": source, "sample": sample, "form": form, "zones": zones()}
    if sample and form.is_valid():
        chosen = form.mapping(request.POST.getlist("role"))
        if not request.htmx:
            try:
                return to_receipts([remap(source, chosen, sample, request.user).pk])
            except InputError as error:
                form.add_error(None, str(error))
    if sample:
        context |= _preview(sample, chosen)
    context["without_original"] = source.uploads.filter(original="", state=Upload.State.READ).count()
    return render(request, "sources/preview.html" if request.htmx else "sources/mapping.html", context)


def _preview(sample: Upload, chosen: "Mapping") -> dict[str, Any]:
    from detectors.readers import ROLES, preview
    from geoanomaly_web.sources.mapping_form import MAIN_ROLES

    seen = preview(sample.path, chosen)
    columns = [
        {
            "name": name,
            "role": role,
            "values": seen.rows[name].drop_nulls().unique(maintain_order=True)[:EXAMPLES].to_list(),
        }
        for name, role in seen.columns.items()
    ]
    columns.sort(key=lambda column: (column["role"] == "ignore") * (len(columns) > 30))
    shown = {name: getattr(seen.mapping, name) for name in ("format", "kind", "pattern")}
    return {
        "seen": seen,
        "shown": json.dumps(shown | {role: name for name, role in seen.columns.items() if role in MAIN_ROLES}),
        "columns": columns[:MOST_COLUMNS],
        "roles": (*MAIN_ROLES, *ROLES),
        "events": table_of(seen.events.head(6), "entity"),
    }


@allow(post=Role.ANALYST)
def day_order(request: Request, upload_id: int) -> HttpResponse:
    from detectors.readers import Mapping
    from geoanomaly_web.sources.remapping import remap

    upload = fetch(request, Upload.objects.exclude(original=""), upload_id)
    if request.POST.get("first") not in ("day", "month"):
        raise InputError("Say whether the day or the month comes first.")
    answered = replace(Mapping.from_json(upload.source.mapping), day_first=request.POST["first"] == "day")
    return to_receipts([remap(upload.source, answered, upload, request.user).pk])
