"""The one-time link that creates the first account. It stops working as soon as there is one."""

from django.conf import settings
from django.db import transaction
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac

from geoanomaly_web.accounts import audit
from geoanomaly_web.accounts.models import Membership, Role, User, Workspace


def setup_link() -> str | None:
    return None if User.objects.exists() else settings.PUBLIC_URL + reverse("accounts:setup", args=[_token()])


def opens_setup(token: str) -> bool:
    return constant_time_compare(token, _token()) and not User.objects.exists()


def first_workspace() -> Workspace:
    return Workspace.objects.order_by("pk").first() or Workspace.objects.get_or_create(name="Main")[0]


@transaction.atomic
def make_owner(user: User) -> None:
    user.is_superuser = True
    user.save()
    workspace = first_workspace()
    Membership.objects.create(workspace=workspace, user=user, role=Role.ADMINISTRATOR)
    audit.record(workspace, user, audit.Topic.ACCESS, "Created the first account")


def _token() -> str:
    return salted_hmac("first account", "", algorithm="sha256").hexdigest()[:32]
