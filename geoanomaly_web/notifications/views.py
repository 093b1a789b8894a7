from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from geoanomaly_web.accounts import audit
from geoanomaly_web.accounts.access import Request, allow, fetch, owned
from geoanomaly_web.accounts.models import Role
from geoanomaly_web.notifications import outbox
from geoanomaly_web.notifications.forms import DestinationForm
from geoanomaly_web.notifications.message import Message
from geoanomaly_web.notifications.models import Delivery, Destination
from geoanomaly_web.pages.paging import page_of


@allow(get=Role.ADMINISTRATOR, post=Role.ADMINISTRATOR)
def destinations(request: Request) -> HttpResponse:
    form = DestinationForm(request.POST or None, instance=Destination(workspace=request.workspace))
    if form.is_valid():
        audit.record(request.workspace, request.user, audit.Topic.ACCESS, f"Added the destination {form.save()}")
        return redirect("notifications:destinations")
    context = {
        "form": form,
        "destinations": owned(request, Destination).order_by("pk"),
        "page": page_of(request, owned(request, Delivery).select_related("destination").order_by("-pk"), 25),
    }
    return render(request, "notifications/destinations.html", context)


@allow(post=Role.ADMINISTRATOR)
def send_test(request: Request, destination_id: int) -> HttpResponse:
    url = request.workspace.link_to(reverse("notifications:destinations"))
    outbox.send(fetch(request, Destination, destination_id), Message("test", f"A test from {request.user}", url))
    messages.success(request, "A test is on its way. The delivery log shows how it goes.")
    return redirect("notifications:destinations")


@allow(post=Role.ADMINISTRATOR)
def remove(request: Request, destination_id: int) -> HttpResponse:
    destination = fetch(request, Destination, destination_id)
    destination.delete()
    audit.record(request.workspace, request.user, audit.Topic.ACCESS, f"Removed the destination {destination}")
    return redirect("notifications:destinations")
