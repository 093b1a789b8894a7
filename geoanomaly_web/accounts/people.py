"""Who is in a workspace, and in which role."""

from datetime import timedelta

from django.conf import settings
from django.core import signing
from django.db import transaction
from django.urls import reverse

from detectors.core.errors import InputError
from geoanomaly_web.accounts import audit
from geoanomaly_web.accounts.models import Invitation, Membership, Role, User, Workspace

INVITATION_LIFE = timedelta(days=7)
SALT = "invitation"


@transaction.atomic
def create_workspace(name: str, user: User) -> Workspace:
    workspace = Workspace.objects.create(name=name)
    Membership.objects.create(workspace=workspace, user=user, role=Role.ADMINISTRATOR)
    audit.record(workspace, user, audit.Topic.ACCESS, "Created the workspace")
    return workspace


def invite(workspace: Workspace, email: str, role: Role, user: User) -> str:
    """The link that lets one person in."""
    invitation = workspace.invitations.create(email=email, role=role, invited_by=user)
    audit.record(workspace, user, audit.Topic.ACCESS, f"Invited {email} as {role.label}")
    return settings.PUBLIC_URL + reverse("accounts:join", args=[signing.dumps(invitation.pk, salt=SALT)])


def invitation_of(token: str) -> Invitation | None:
    try:
        return Invitation.objects.filter(pk=signing.loads(token, salt=SALT, max_age=INVITATION_LIFE)).first()
    except signing.BadSignature:
        return None


@transaction.atomic
def accept(invitation: Invitation, user: User) -> None:
    deleted, _ = Invitation.objects.filter(pk=invitation.pk).delete()
    if not deleted:
        raise InputError("This invitation has been used.")
    user.save()
    membership, _ = invitation.workspace.memberships.get_or_create(user=user, defaults={"role": invitation.role})
    text = f"Joined as {membership.get_role_display()}, by the invitation for {invitation.email}"
    audit.record(invitation.workspace, user, audit.Topic.ACCESS, text)


@transaction.atomic
def change_role(membership: Membership, role: Role | None, user: User) -> None:
    """Give a member another role or, with none, remove them."""
    workspace = membership.workspace
    administrators = list(workspace.memberships.select_for_update().filter(role=Role.ADMINISTRATOR))
    if role != Role.ADMINISTRATOR:
        if administrators == [membership]:
            raise InputError("A workspace needs an administrator. Make someone else one first.")
        # Or a former administrator could come back through a link of their own.
        workspace.invitations.filter(invited_by=membership.user).delete()
    if role:
        membership.role = role
        membership.save(update_fields=["role"])
    else:
        membership.delete()
    text = f"Changed the role of {membership.user} to {role.label}" if role else f"Removed {membership.user}"
    audit.record(workspace, user, audit.Topic.ACCESS, text)
