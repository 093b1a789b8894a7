from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponseBase
from django_htmx.http import HttpResponseClientRefresh


class SignInRequired(LoginRequiredMiddleware):
    """Send strangers to the login page, and put each member in the workspace that they chose."""

    def process_request(self, request: Any) -> None:
        if not request.user.is_authenticated:
            return
        request.memberships = list(request.user.memberships.select_related("workspace").order_by("pk"))
        by_id = {str(membership.workspace_id): membership for membership in request.memberships}
        # Links in notifications name their workspace, and so does the switcher.
        if request.GET.get("workspace") in by_id:
            request.session["workspace"] = request.GET["workspace"]
        request.membership = by_id.get(request.session.get("workspace"), next(iter(by_id.values()), None))
        request.workspace = request.membership and request.membership.workspace

    def handle_no_permission(self, request: HttpRequest, view_func: Any) -> Any:
        # htmx would follow a redirect and paste the login page into the middle of the old one.
        response: HttpResponseBase = super().handle_no_permission(request, view_func)
        return HttpResponseClientRefresh() if "HX-Request" in request.headers else response
