"""Error pages that name their cause. The `#cause` element is what page.js shows when an htmx request fails."""

from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin

from detectors.core.errors import InputError
from geoanomaly_web.jobs import full_disk


def error_page(status: int, title: str, cause: str) -> HttpResponse:
    return HttpResponse(render_to_string("error.html", {"title": title, "cause": cause}), status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, DisallowedHost):
        return error_page(400, "Unknown host name", "To serve under this name, set GEOANOMALY_URL to it and restart.")
    return error_page(400, "Bad request", "The request is malformed, cut off or too large.")


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_page(403, "Not allowed", str(exception))


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    return error_page(403, "This form is out of date", f"Reload the page and try again. {reason}")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_page(404, "Not found", "There is no such page in this workspace. It may have been deleted.")


def server_error(request: HttpRequest) -> HttpResponse:
    return error_page(500, "Something broke", "That is a fault in geoanomaly. The server's log has the details.")


class ExplainErrors(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if isinstance(exception, InputError):
            return error_page(400, "That cannot be done", str(exception))
        return error_page(507, "Nothing was saved", full_disk.CAUSE) if full_disk.make_room_after(exception) else None
