"""One entity, and one value of any field: what each did or touched."""

from typing import Any

from django import forms
from django.db.models import Count, Q
from django.http import HttpResponseBase
from django.shortcuts import render

from geoanomaly_web.accounts.access import Request, allow, fetch
from geoanomaly_web.accounts.models import Role
from geoanomaly_web.pages.inputs import cleaned
from geoanomaly_web.pages.paging import page_of
from geoanomaly_web.sources.models import Source
from geoanomaly_web.training.models import TrainedModel
from geoanomaly_web.training.results import load_model
from geoanomaly_web.triage import history, pivots
from geoanomaly_web.triage.downloads import csv_download
from geoanomaly_web.triage.evidence import Lines
from geoanomaly_web.triage.models import Case
from geoanomaly_web.triage.queue import LISTED
from geoanomaly_web.triage.views.evidence import lines_download, paged

CASES_SHOWN, PEERS_SHOWN, ENTITIES_SHOWN = 25, 12, 15


class EntityName(forms.Form):
    name = forms.CharField(strip=False)


class Pivot(forms.Form):
    field = forms.CharField(strip=False)
    value = forms.CharField(strip=False)
    day = forms.DateField(required=False)

    def clean_day(self) -> Any:
        day = self.cleaned_data["day"]
        return day if day and 1900 < day.year < 9000 else None


@allow(get=Role.VIEWER)
def entity(request: Request, source_id: int) -> HttpResponseBase:
    """Its slower parts are fetched apart, each by `part`."""
    source = fetch(request, Source, source_id)
    name, trained = cleaned(EntityName(request.GET))["name"], source.active_model
    selectors, context = pivots.entity_selectors(name), {"source": source, "name": name, "trained": trained}
    if response := _lines_part(request, Lines(source, selectors), f"one {source.entity_noun}"):
        return response
    if request.GET.get("part") == "usual":
        context |= {
            "tallies": pivots.tallies_of(pivots.scored_events(source, selectors)),
            "day": source.store.span()[1],
        }
        return render(request, "triage/tallies.html", context | {"peers": _peers(trained, name)})
    cases = (
        source.cases.filter(entity=name)
        .exclude(status=Case.Status.GONE)
        .select_related("label")
        .defer("label__members")
    )
    context |= {"cases": cases.order_by("-start", "-pk")[:CASES_SHOWN], "case_count": cases.count()}
    if trained:
        items = history.items_of(trained, name)
        context |= {"timeline": history.timeline_of(trained, name), "hours": history.usual_hours(trained, name)}
        context |= {"events": items["events"].sum(), "first": items["start"].min(), "last": items["end"].max()}
    return render(request, "triage/entity.html", context)


@allow(get=Role.VIEWER)
def pivot(request: Request, source_id: int) -> HttpResponseBase:
    source, given = fetch(request, Source, source_id), cleaned(Pivot(request.GET))
    column, value, day = given["field"], given["value"], given["day"]
    selector = pivots.value_selector(source, column, value, day)
    if response := _lines_part(request, Lines(source, [selector]), "one value"):
        return response
    events, context = pivots.scored_events(source, [selector]), {"source": source, "value": value, "selector": selector}
    if request.GET.get("part") == "usual":
        return render(
            request, "triage/tallies.html", context | {"tallies": pivots.tallies_of(events, but=column), "day": day}
        )
    entities = pivots.entities_of(events)
    if request.GET.get("part") == "entities.csv":
        return csv_download(request, "entities", entities, f"who has one value in {source}")
    page = page_of(request, range(entities.height), ENTITIES_SHOWN)
    rows = entities[list(page)].to_dicts()
    cases = source.cases.filter(entity__in=[row["entity"] for row in rows], status__in=LISTED).values("entity")
    hostile, waiting = Count("pk", filter=Q(verdict="malicious")), Count("pk", filter=Q(status=Case.Status.OPEN))
    counts = {row["entity"]: row for row in cases.annotate(malicious=hostile, open=waiting)}
    context |= {"field": column.removeprefix("f:"), "page": page, "events": entities["events"].sum()}
    return render(
        request, "triage/pivot.html", context | {"rows": [row | counts.get(row["entity"], {}) for row in rows]}
    )


def _lines_part(request: Request, lines: Lines, what: str) -> HttpResponseBase | None:
    if request.GET.get("part") == "lines":
        return render(request, "triage/all_lines.html", paged(request, lines, newest_first=True))
    if request.GET.get("part") == "lines.csv":
        return lines_download(request, lines, f"{what} in {lines.source}")
    return None


def _peers(trained: TrainedModel | None, name: str) -> list[str]:
    peers_of = trained and getattr(load_model(trained).features, "peers_of", None)
    return peers_of(name)[:PEERS_SHOWN] if peers_of else []
