import pytest

from geoanomaly_web.accounts.models import AuditEntry
from geoanomaly_web.explore.thresholds import IncidentsLost, set_threshold
from geoanomaly_web.triage.labels import label_item
from geoanomaly_web.triage.models import Case
from tests.support.jobs import run_jobs
from tests.support.sources import items_of


def save(client, source, **fields):
    answer = client.post(f"/tune/{source.pk}/threshold/", fields)
    run_jobs()
    source.refresh_from_db()
    return answer


def test_saving_records_who_and_why_and_the_queue_follows(analyst, source):
    before = Case.objects.filter(status="open").count()
    assert save(analyst, source, score=1.2, reason="A quiet week", back="explore").url == f"/explore/{source.pk}/"
    saved = source.thresholds.get()
    assert (source.threshold, saved.score, saved.actor, saved.reason) == (
        1.2,
        1.2,
        analyst.user.username,
        "A quiet week",
    )
    assert "to 1 in 16: A quiet week" in AuditEntry.objects.get(topic="threshold").text
    assert Case.objects.filter(status="open").count() > before


def test_a_blank_score_restores_the_default_and_the_history_keeps_both(analyst, source):
    save(analyst, source, score=2)
    save(analyst, source, reason="Restored the default")
    assert source.threshold is None
    assert [saved.score for saved in source.thresholds.all()] == [None, 2]


@pytest.mark.parametrize("score", ["0", "-1", "101", "nan", "inf", "four"])
def test_what_is_no_score_is_refused(analyst, source, score):
    assert save(analyst, source, score=score).status_code == 400
    assert not source.thresholds.exists()


def test_a_threshold_that_loses_an_incident_names_it_and_waits_for_consent(analyst, source, incident):
    assert str(incident) in save(analyst, source, score=100).text
    assert source.threshold is None
    save(analyst, source, score=100, accept_losses="yes")
    assert source.threshold == 100
    assert "giving up 1 confirmed incident" in AuditEntry.objects.get(topic="threshold").text


def test_the_slider_and_the_save_agree_on_where_an_incident_is_lost(viewer, source, incident):
    (named,) = viewer.get(f"/explore/{source.pk}/judged/").json()["incidents"]["named"]
    assert (named["name"], named["url"]) == (str(incident), incident.get_absolute_url())
    set_threshold(source, named["score"], None, "")
    with pytest.raises(IncidentsLost):
        set_threshold(source, named["score"] + 1e-9, None, "")


def test_a_viewer_can_move_the_slider_but_not_save(viewer, source):
    assert "Save threshold" not in viewer.get(f"/tune/{source.pk}/").text
    assert save(viewer, source, score=2).status_code == 403


def test_a_larger_budget_suggests_a_lower_threshold_inside_its_range(viewer, source):
    tight, loose = (viewer.get(f"/tune/{source.pk}/suggestions/", {"budget": cases}).context for cases in (0.5, 4))
    assert loose["by_budget"].low <= loose["by_budget"].threshold <= loose["by_budget"].high
    assert loose["by_budget"].threshold < tight["by_budget"].threshold
    assert tight["by_labels"] is None


def test_verdicts_suggest_a_threshold_between_the_malicious_and_the_expected(viewer, source, incident):
    items = items_of(source).sort("score", descending=True)
    label_item(source, items.row(20, named=True), "expected", None)
    suggestion = viewer.get(f"/tune/{source.pk}/suggestions/", {"budget": 1}).context["by_labels"]
    assert items["score"][20] < suggestion.threshold < items["score"][0]
