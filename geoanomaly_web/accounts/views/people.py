from django.conf import settings
from django.contrib import messages
from django.core.mail import send_mail
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string

from detectors.core.errors import InputError
from geoanomaly_web.accounts import audit, people
from geoanomaly_web.accounts.access import Request, allow, fetch, owned
from geoanomaly_web.accounts.forms import InvitationForm, RoleForm
from geoanomaly_web.accounts.models import Invitation, Membership, Role


@allow(get=Role.ADMINISTRATOR, post=Role.ADMINISTRATOR)
def members(request: Request) -> HttpResponse:
    form, link = InvitationForm(request.POST or None), None
    if form.is_valid():
        link = people.invite(request.workspace, form.instance.email, Role(form.instance.role), request.user)
        if settings.CAN_SEND_MAIL:
            _mail_invitation(request, form.instance.email, link)
        form = InvitationForm()
    context = {
        "members": owned(request, Membership).select_related("user").order_by("user__username"),
        "invitations": owned(request, Invitation).order_by("-created"),
        "roles": Role.choices,
        "form": form,
        "link": link,
    }
    return render(request, "accounts/people.html", context)


@allow(post=Role.ADMINISTRATOR)
def change_role(request: Request, membership_id: int) -> HttpResponse:
    membership, form = fetch(request, Membership, membership_id), RoleForm(request.POST)
    if not form.is_valid():
        raise InputError("Choose a role.")
    people.change_role(membership, form.cleaned_data["role"], request.user)
    messages.success(request, f"{membership.user} now has the {membership.get_role_display()} role.")
    return redirect("/" if membership.user == request.user else "accounts:people")


@allow(post=Role.ADMINISTRATOR)
def remove(request: Request, membership_id: int) -> HttpResponse:
    people.change_role(fetch(request, Membership, membership_id), None, request.user)
    return redirect("accounts:people")


@allow(post=Role.ADMINISTRATOR)
def revoke(request: Request, invitation_id: int) -> HttpResponse:
    invitation = fetch(request, Invitation, invitation_id)
    invitation.delete()
    audit.record(request.workspace, request.user, audit.Topic.ACCESS, f"Revoked the invitation for {invitation.email}")
    return redirect("accounts:people")


def _mail_invitation(request: Request, email: str, link: str) -> None:
    body = render_to_string("accounts/invitation.txt", {"link": link}, request)
    try:
        send_mail("You are invited to geoanomaly", body, None, [email])
        messages.success(request, f"The invitation was mailed to {email}.")
    except OSError as error:
        messages.warning(request, f"The mail could not be sent ({error}). Pass the link on yourself.")
