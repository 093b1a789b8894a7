from django.test import Client

from geoanomaly_web.accounts.models import Membership, Role, User
from tests.support.server import PASSWORD


def member(workspace, role=Role.ANALYST, name=None):
    """A test client, signed in as a new member. Its account is `.user`."""
    user = User.objects.create_user(name or f"{role.label}-of-{workspace.pk}", password=PASSWORD)
    Membership.objects.create(workspace=workspace, user=user, role=role)
    client = Client()
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    client.user = user
    return client
