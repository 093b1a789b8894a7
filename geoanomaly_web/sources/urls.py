from django.urls import path

from geoanomaly_web.sources.views import mapping, overview, settings, uploading

app_name = "sources"
urlpatterns = [
    path("sources/", overview.source_list, name="list"),
    path("sources/pulse/", overview.pulse, name="pulse"),
    path("sources/upload/", uploading.upload, name="upload"),
    path("sources/demo/", uploading.demo, name="demo"),
    path("sources/receipts/", uploading.receipts, name="receipts"),
    path("sources/<int:source_id>/", overview.detail, name="detail"),
    path("sources/<int:source_id>/daily/", overview.daily, name="daily"),
    path("sources/<int:source_id>/mapping/", mapping.mapping, name="mapping"),
    path("sources/<int:source_id>/settings/", settings.settings, name="settings"),
    path("sources/<int:source_id>/rename/", settings.rename, name="rename"),
    path("sources/<int:source_id>/watch/", settings.watch, name="watch"),
    path("sources/<int:source_id>/retention/", settings.retention, name="retention"),
    path("sources/<int:source_id>/erase/", settings.erase, name="erase"),
    path("sources/<int:source_id>/delete/", settings.delete, name="delete"),
    path("uploads/<int:upload_id>/", uploading.receipt, name="receipt"),
    path("uploads/<int:upload_id>/withdraw/", uploading.withdraw, name="withdraw"),
    path("uploads/<int:upload_id>/day-order/", mapping.day_order, name="day_order"),
]
