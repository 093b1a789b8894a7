from django.urls import path

from geoanomaly_web.triage.views import cases, entities, items, labels, queue, rules

app_name = "triage"
urlpatterns = [
    path("", queue.queue, name="queue"),
    path("queue/pulse/", queue.pulse, name="pulse"),
    path("queue/act/", queue.act, name="act"),
    path("queue/undo/", queue.undo, name="undo"),
    path("queue/cases.csv", queue.export, name="export"),
    path("cases/<int:case_id>/", cases.case, name="case"),
    path("cases/<int:case_id>/next/", cases.neighbour, name="neighbour"),
    path("cases/<int:case_id>/peek/", cases.peek, name="peek"),
    path("cases/<int:case_id>/lines.csv", cases.lines_csv, name="lines_csv"),
    path("cases/<int:case_id>/report.html", cases.report, name="report"),
    path("sources/<int:source_id>/item/", items.item, name="item"),
    path("sources/<int:source_id>/entity/", entities.entity, name="entity"),
    path("sources/<int:source_id>/pivot/", entities.pivot, name="pivot"),
    path("sources/<int:source_id>/rules/", rules.all_rules, name="rules"),
    path("rules/<int:rule_id>/end/", rules.end, name="end_rule"),
    path("labels/", labels.all_sets, name="label_sets"),
    path("labels/<int:label_set_id>/", labels.one_set, name="label_set"),
    path("labels/<int:label_set_id>/import/", labels.import_file, name="import_labels"),
    path("labels/<int:label_set_id>/labels.csv", labels.export, name="export_labels"),
    path("labels/<int:label_set_id>/rename/", labels.rename, name="rename_label_set"),
    path("labels/<int:label_set_id>/delete/", labels.delete, name="delete_label_set"),
    path("labels/remove/<int:label_id>/", labels.remove_label, name="remove_label"),
    path("labels/learning/<int:source_id>/", labels.learning, name="learning"),
]
