import hashlib
import secrets

from django.db import models

from geoanomaly_web.accounts.models import Membership, Owned, Role


class Scope(models.TextChoices):
    READ = "read", "read: sources, jobs, cases, labels and thresholds"
    UPLOAD = "upload", "upload: send logs and follow their jobs"
    TRIAGE = "triage", "triage: give verdicts and create label sets"
    TUNE = "tune", "tune: set thresholds"

    @property
    def role(self) -> Role:
        return Role.VIEWER if self == Scope.READ else Role.ANALYST


class Token(Owned):
    """Acts as one member in one workspace, within its scopes. It ends with the membership."""

    workspace_path = "membership__workspace"

    membership = models.ForeignKey(Membership, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    scopes = models.JSONField()
    digest = models.CharField(max_length=64, unique=True)
    created = models.DateTimeField(auto_now_add=True)
    last_used = models.DateTimeField(null=True)

    def issue(self) -> str:
        """Save the token under a new secret, which only the caller ever sees."""
        secret = f"geo_{secrets.token_urlsafe(32)}"
        self.digest = digest_of(secret)
        self.save()
        return secret


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()  # a random secret needs no slow hash
