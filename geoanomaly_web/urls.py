from django.urls import include, path

from geoanomaly_web.pages import errors

urlpatterns = [
    path("", include("geoanomaly_web.triage.urls")),
    path("", include("geoanomaly_web.sources.urls")),
    path("", include("geoanomaly_web.training.urls")),
    path("", include("geoanomaly_web.explore.urls")),
    path("", include("geoanomaly_web.jobs.urls")),
    path("", include("geoanomaly_web.accounts.urls")),
    path("", include("geoanomaly_web.notifications.urls")),
    path("", include("geoanomaly_web.api.urls")),
]

handler400 = errors.bad_request
handler403 = errors.forbidden
handler404 = errors.not_found
handler500 = errors.server_error
