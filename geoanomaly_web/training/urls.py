from django.urls import path

from geoanomaly_web.training import views

app_name = "training"
urlpatterns = [
    path("sources/<int:source_id>/models/", views.models, name="models"),
    path("sources/<int:source_id>/retrain/", views.retrain, name="retrain"),
    path("models/<int:trained_model_id>/roll-back/", views.roll_back, name="roll_back"),
]
