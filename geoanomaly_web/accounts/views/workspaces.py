from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import redirect, render

from geoanomaly_web.accounts import audit, people
from geoanomaly_web.accounts.access import Request, allow, owned
from geoanomaly_web.accounts.forms import WorkspaceForm
from geoanomaly_web.accounts.models import AuditEntry, Role, Workspace
from geoanomaly_web.pages.paging import page_of


@allow(get=Role.ADMINISTRATOR, post=Role.ADMINISTRATOR)
def workspace(request: Request) -> HttpResponse:
    form = WorkspaceForm(request.POST or None, instance=Workspace.objects.get(pk=request.workspace.pk))
    if form.is_valid():
        audit.record(form.save(), request.user, audit.Topic.ACCESS, f"Renamed the workspace to {form.instance}")
        messages.success(request, "Saved.")
        return redirect("accounts:workspace")
    return render(request, "accounts/workspace.html", {"form": form, "new": WorkspaceForm(prefix="new")})


@allow(post=Role.VIEWER)
def create(request: Request) -> HttpResponse:
    if not request.user.is_superuser:
        raise PermissionDenied("Only the installation's owner creates workspaces.")
    new = WorkspaceForm(request.POST, prefix="new")
    if new.is_valid():
        return redirect(f"/?workspace={people.create_workspace(new.instance.name, request.user).pk}")
    return render(request, "accounts/workspace.html", {"form": WorkspaceForm(instance=request.workspace), "new": new})


@allow(get=Role.ADMINISTRATOR)
def audit_trail(request: Request) -> HttpResponse:
    entries = owned(request, AuditEntry).order_by("-pk")
    if (topic := request.GET.get("topic")) in audit.Topic.values:
        entries = entries.filter(topic=topic)
    return render(request, "accounts/audit.html", {"page": page_of(request, entries), "topics": audit.Topic.values})
