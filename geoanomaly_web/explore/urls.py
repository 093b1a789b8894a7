from django.urls import path

from geoanomaly_web.explore.views import choosing, compare, explore, plots, review, threshold, trials

app_name = "explore"
urlpatterns = [
    path("explore/", choosing.explore_home, name="explore_home"),
    path("explore/<int:source_id>/", explore.explore, name="explore"),
    path("explore/<int:source_id>/ladder/", plots.ladder, name="ladder"),
    path("explore/<int:source_id>/bell/", plots.bell, name="bell"),
    path("explore/<int:source_id>/hill/", plots.hill, name="hill"),
    path("explore/<int:source_id>/map/", plots.cluster_map, name="map"),
    path("explore/<int:source_id>/labelled/", plots.labelled, name="labelled"),
    path("explore/<int:source_id>/judged/", plots.judged, name="judged"),
    path("tune/", choosing.tune_home, name="tune_home"),
    path("tune/<int:source_id>/", threshold.tune, name="tune"),
    path("tune/<int:source_id>/threshold/", threshold.save, name="save_threshold"),
    path("tune/<int:source_id>/suggestions/", threshold.suggestions, name="suggestions"),
    path("tune/<int:source_id>/review/", review.review, name="review"),
    path("tune/<int:source_id>/review/verdict/", review.verdict, name="review_verdict"),
    path("tune/<int:source_id>/trials/", trials.trials, name="trials"),
    path("tune/<int:source_id>/parameters/", trials.parameters, name="parameters"),
    path("tune/<int:source_id>/compare/", compare.compare, name="compare"),
    path("tune/jobs/<int:job_id>/", trials.fitting, name="fitting"),
    path("tune/models/<int:trained_model_id>/", trials.candidate, name="candidate"),
]
