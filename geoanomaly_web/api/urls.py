from django.contrib.auth.decorators import login_not_required
from django.urls import URLPattern, include, path

from geoanomaly_web.api import tokens
from geoanomaly_web.api.root import api

# The calls ask for a token instead of a login. The reference page and its schema keep the login.
calls, app, namespace = api.urls
for call in calls:
    if isinstance(call, URLPattern) and call.name not in ("openapi-json", "openapi-view", "api-root"):
        login_not_required(call.callback)

pages = [
    path("", tokens.tokens, name="tokens"),
    path("<int:token_id>/revoke/", tokens.revoke, name="revoke"),
]
urlpatterns = [path("api/v1/", (calls, app, namespace)), path("settings/tokens/", include((pages, "api")))]
