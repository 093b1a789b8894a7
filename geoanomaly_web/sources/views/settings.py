from django.contrib import messages
from django.forms import BaseForm
from django.http import HttpResponse
from django.shortcuts import redirect, render

from geoanomaly_web.accounts import audit
from geoanomaly_web.accounts.access import Request, allow, fetch
from geoanomaly_web.accounts.models import Role
from geoanomaly_web.sources import removal, watching
from geoanomaly_web.sources.forms import EraseForm, NameForm, RetentionForm, WatchForm
from geoanomaly_web.sources.models import Source


@allow(get=Role.VIEWER)
def settings(request: Request, source_id: int) -> HttpResponse:
    return _page(request, fetch(request, Source, source_id))


@allow(post=Role.ANALYST)
def rename(request: Request, source_id: int) -> HttpResponse:
    source = fetch(request, Source, source_id)
    form = NameForm(request.POST, instance=fetch(request, Source, source_id))
    if not form.is_valid():
        return _page(request, source, name_form=form)
    form.instance.save(update_fields=["name"])
    audit.record(request.workspace, request.user, audit.Topic.DATA, f"Renamed the source {source} to {form.instance}")
    return _done(request, source, "Renamed.")


@allow(post=Role.ADMINISTRATOR)
def watch(request: Request, source_id: int) -> HttpResponse:
    source, form = fetch(request, Source, source_id), WatchForm(request.POST)
    if not form.is_valid():
        return _page(request, source, watch_form=form)
    watching.watch(source, form.cleaned_data["pattern"], request.user)
    return _done(
        request, source, "The folder is being watched." if source.watch_pattern else "The folder is not watched."
    )


@allow(post=Role.ADMINISTRATOR)
def retention(request: Request, source_id: int) -> HttpResponse:
    source, form = fetch(request, Source, source_id), RetentionForm(request.POST)
    if not form.is_valid():
        return _page(request, source, retention_form=form)
    removal.set_retention(source, days := form.cleaned_data["days"], request.user)
    return _done(request, source, f"Events are kept for {days} days." if days else "Events are kept for good.")


@allow(post=Role.ADMINISTRATOR)
def erase(request: Request, source_id: int) -> HttpResponse:
    source, form = fetch(request, Source, source_id), EraseForm(request.POST)
    if form.is_valid() and not removal.is_known(source, form.cleaned_data["entity"]):
        form.add_error("entity", f"{source} has no {source.entity_noun} of this name.")
    if not form.is_valid():
        return _page(request, source, erase_form=form)
    removal.erase(source, form.cleaned_data["entity"], request.user)
    return _done(request, source, "Erasing. The source is then fitted again.")


@allow(post=Role.ADMINISTRATOR)
def delete(request: Request, source_id: int) -> HttpResponse:
    source = fetch(request, Source, source_id)
    removal.delete_source(source, request.user)
    messages.success(request, f"Deleted {source}.")
    return redirect("sources:list")


def _done(request: Request, source: Source, text: str) -> HttpResponse:
    messages.success(request, text)
    return redirect("sources:settings", source.pk)


def _page(request: Request, source: Source, **refused: BaseForm) -> HttpResponse:
    forms = {
        "name_form": NameForm(instance=source),
        "watch_form": WatchForm(initial={"pattern": source.watch_pattern}),
        "retention_form": RetentionForm(initial={"days": source.retention_days}),
        "erase_form": EraseForm(),
    }
    context = {"source": source, "folder": watching.folder_of(source), **forms, **refused}
    return render(request, "sources/settings.html", context)
