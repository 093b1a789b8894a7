from typing import ClassVar

from django.conf import settings
from django.contrib.auth.models import AbstractUser
from django.db import models


class User(AbstractUser):
    """A superuser owns the installation: they create workspaces and see its status."""


class Role(models.IntegerChoices):
    """Each role may do all that the ones before it may."""

    VIEWER = 1, "viewer"
    ANALYST = 2, "analyst"
    ADMINISTRATOR = 3, "administrator"


class Workspace(models.Model):
    name = models.CharField(max_length=100, unique=True)

    def __str__(self) -> str:
        return self.name

    def link_to(self, path: str) -> str:
        """A full URL that opens in this workspace, whichever one the reader was last in."""
        return f"{settings.PUBLIC_URL}{path}{'&' if '?' in path else '?'}workspace={self.pk}"


class Owned(models.Model):
    """A row that belongs to one workspace, and is only ever fetched through it."""

    workspace_path: ClassVar[str] = "workspace"

    class Meta:
        abstract = True


class Membership(Owned):
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.PositiveSmallIntegerField(choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["workspace", "user"], name="one_role_in_a_workspace")]

    @property
    def is_analyst(self) -> bool:
        return self.role >= Role.ANALYST

    @property
    def is_administrator(self) -> bool:
        return self.role >= Role.ADMINISTRATOR


class Invitation(Owned):
    """A place in a workspace, waiting for whoever opens its link. Deleted when it is taken."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="invitations")
    email = models.EmailField()
    role = models.PositiveSmallIntegerField(choices=Role, default=Role.ANALYST)
    invited_by = models.ForeignKey(User, models.CASCADE)
    created = models.DateTimeField(auto_now_add=True)


class AuditEntry(Owned):
    class Topic(models.TextChoices):
        VERDICT = "verdict"
        THRESHOLD = "threshold"
        RULE = "rule"
        MODEL = "model"
        EXPORT = "export"
        ACCESS = "access"
        DATA = "data"

    workspace = models.ForeignKey(Workspace, models.CASCADE)
    at = models.DateTimeField(auto_now_add=True)
    actor = models.CharField(max_length=150, blank=True)  # a name, so that the entry outlives the account
    topic = models.CharField(max_length=20, choices=Topic)
    text = models.TextField()
