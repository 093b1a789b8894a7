from django.urls import path

from geoanomaly_web.jobs import views

app_name = "jobs"
urlpatterns = [
    path("healthz", views.health, name="health"),
    path("settings/status/", views.status, name="status"),
    path("jobs/<int:job_id>/", views.progress, name="progress"),
    path("jobs/<int:job_id>/cancel/", views.cancel, name="cancel"),
    path("jobs/<int:job_id>/retry/", views.retry, name="retry"),
]
