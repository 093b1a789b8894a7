from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import OperationalError
from django.utils import timezone
from ninja.security import HttpBearer

from geoanomaly_web.accounts.access import require
from geoanomaly_web.api.models import Scope, Token, digest_of

USE_NOTED_EVERY = timedelta(minutes=1)  # so that reading does not queue for the database's write lock


class Bearer(HttpBearer):
    """Admits a token that has any of the given scopes, and leaves the request as a member's would be."""

    def __init__(self, *scopes: Scope) -> None:
        super().__init__()
        self.scopes = scopes

    def authenticate(self, request: Any, token: str) -> Token | None:
        tokens = Token.objects.filter(digest=digest_of(token), membership__user__is_active=True)
        if not (found := tokens.select_related("membership__user", "membership__workspace").first()):
            return None
        if not (granted := [scope for scope in self.scopes if scope in found.scopes]):
            raise PermissionDenied(f"This call needs a token with the {' or '.join(self.scopes)} scope.")
        require(found.membership, min(scope.role for scope in granted))
        if not found.last_used or found.last_used < timezone.now() - USE_NOTED_EVERY:
            with suppress(OperationalError):  # a full disk must not stop reading
                tokens.update(last_used=timezone.now())
        request.membership = found.membership
        request.user, request.workspace = found.membership.user, found.membership.workspace
        return found
