from django.urls import path

from geoanomaly_web.notifications import views

app_name = "notifications"
urlpatterns = [
    path("settings/notifications/", views.destinations, name="destinations"),
    path("settings/notifications/<int:destination_id>/test/", views.send_test, name="test"),
    path("settings/notifications/<int:destination_id>/remove/", views.remove, name="remove"),
]
