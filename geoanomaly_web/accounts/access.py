"""The two things that every view does first: check the member's role, and fetch through their workspace."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase, HttpResponseNotAllowed
from django.shortcuts import get_object_or_404
from django_htmx.middleware import HtmxDetails

from geoanomaly_web.accounts.models import Membership, Owned, Role, User, Workspace

Row = TypeVar("Row", bound=Owned)
View = Callable[..., HttpResponseBase]


class Request(HttpRequest):
    """A request from a member, as the middleware leaves it."""

    user: User
    membership: Membership
    memberships: list[Membership]
    workspace: Workspace
    htmx: HtmxDetails


def allow(get: Role | None = None, post: Role | None = None) -> Callable[[View], View]:
    """State the least role for each method that a view takes."""
    roles = {method: role for method, role in {"GET": get, "HEAD": get, "POST": post}.items() if role}

    def guard(view: View) -> View:
        @wraps(view)
        def guarded(request: Request, **arguments: Any) -> HttpResponseBase:
            if request.method not in roles:
                return HttpResponseNotAllowed(roles)
            require(request.membership, roles[request.method])
            return view(request, **arguments)

        vars(guarded)["roles"] = roles
        return guarded

    return guard


def require(membership: Membership | None, role: Role) -> None:
    if membership is None:
        raise PermissionDenied("Your account is in no workspace. Ask an administrator for an invitation.")
    if membership.role < role:
        raise PermissionDenied(f"This needs the {role.label} role. Ask an administrator of {membership.workspace}.")


def owned(request: Request, rows: type[Row] | QuerySet[Row]) -> QuerySet[Row]:
    """The rows of the request's workspace."""
    queryset = rows if isinstance(rows, QuerySet) else rows._default_manager.all()
    return queryset.filter(**{queryset.model.workspace_path: request.workspace})


def fetch(request: Request, rows: type[Row] | QuerySet[Row], pk: int) -> Row:
    """One row of the request's workspace; any other is not found."""
    return get_object_or_404(owned(request, rows), pk=pk)
