import polars as pl
import pytest

from geoanomaly_web.jobs.models import Job
from geoanomaly_web.sources.models import Source
from geoanomaly_web.training import pruning
from geoanomaly_web.training.schedules import NIGHTLY, set_schedule
from geoanomaly_web.training.tasks import retrain_on_schedule
from geoanomaly_web.triage.verdicts import judge
from tests.support.jobs import run_jobs
from tests.support.sources import (
    alerts_sent,
    between,
    exports,
    feed,
    fitted_candidate,
    fitted_source,
    items_of,
    office_log,
)

LOG = office_log(days=12)


@pytest.fixture
def source(workspace):
    source = fitted_source(workspace, between(LOG, 0, 8), {"detector": "gaussian"})
    feed(source, between(LOG, 8, 9))
    return source


def retrain(source):
    retrain_on_schedule(source.pk)
    run_jobs()
    return Source.objects.get(pk=source.pk).schedule.last_outcome


def confirm_an_export(source, day=8):
    feed(source, exports(LOG, day, ["user0"]))
    judge([source.cases.get(entity="user0", status="open")], "malicious", None)
    run_jobs()


def test_a_good_candidate_is_adopted_and_a_run_with_nothing_new_is_skipped(source):
    assert retrain(source) == "Adopted model 3."
    assert (source.active_model.recipe["detector"], source.active_model.facts["items"]) == (
        "gaussian",
        items_of(source).height,
    )
    assert retrain(source) == "Skipped: nothing has changed since model 3."


def test_a_verdict_is_a_change_and_stays_out_of_the_baseline(source):
    confirm_an_export(source)
    retrain(source)
    assert source.active_model.facts["items"] == items_of(source).height - 1
    judge(list(source.cases.filter(verdict="malicious")), "expected", None)
    assert retrain(source) == "Adopted model 4."


def test_a_candidate_that_would_miss_a_confirmed_incident_is_refused_and_people_are_told(source, viewer):
    confirm_an_export(source)
    feed(source, pl.concat([between(LOG, 9, 12), *(exports(LOG, day) for day in (9, 10, 11))]))
    with alerts_sent() as alerts:
        assert retrain(source).startswith("Refused model 3. It would miss 1 confirmed incident")
        assert retrain(source).startswith("Skipped")
    assert source.active_model.number == 2
    assert ["user0" in text for _, text in alerts] == [True]
    assert "would miss 1 confirmed incident" in viewer.get(f"/sources/{source.pk}/models/").text


def test_a_candidate_that_would_flood_the_queue_is_refused(workspace):
    source = fitted_source(
        workspace, pl.concat([LOG, *(exports(LOG, day) for day in (0, 2, 4, 6))]), {"detector": "gaussian"}
    )
    set_schedule(source, NIGHTLY, 3, None)  # too short to hold any of the exports
    assert "It would open" in retrain(source)


def test_events_before_the_training_span_teach_nothing_but_are_still_scored(source):
    scored = items_of(source).height
    set_schedule(source, NIGHTLY, 6, None)
    assert retrain(source) == "Adopted model 3."
    assert (source.active_model.span[0].day, items_of(source).height) == (4, scored)


def test_runs_that_pile_up_are_one_run(source):
    for _ in range(3):
        retrain_on_schedule(source.pk)
    assert source.jobs.filter(kind="retrain").count() == 1


def test_rolling_back_scores_the_events_that_came_after_that_model(source, analyst, viewer):
    earlier, scored = source.trained_models.get(number=1), items_of(source).height
    assert viewer.post(f"/models/{earlier.pk}/roll-back/").status_code == 403
    analyst.post(f"/models/{earlier.pk}/roll-back/")
    run_jobs()
    assert (source.active_model, items_of(source).height) == (earlier, scored)


def test_rolling_back_stops_at_a_confirmed_incident_that_would_be_lost(workspace, analyst):
    source = fitted_source(workspace, between(LOG, 0, 8), {"detector": "gaussian", "off": ["other actions"]})
    blind = source.active_model
    analyst.post(f"/models/{source.trained_models.get(number=1).pk}/roll-back/")
    confirm_an_export(source, day=7)
    analyst.post(f"/models/{blind.pk}/roll-back/")
    run_jobs(may_fail=True)
    assert "would miss 1 confirmed incident" in Job.objects.get(state="failed").error
    assert analyst.post(f"/models/{blind.pk}/roll-back/").url.endswith(f"/{blind.pk}/")
    assert source.active_model.number == 1


def test_old_candidates_and_killed_fits_give_up_their_files(source, monkeypatch):
    monkeypatch.setitem(pruning.KEPT, "candidate", 1)
    (source.folder / "models" / "killed").mkdir()
    first, second = (fitted_candidate(source, {"detector": "gaussian", "window": window}) for window in ("2h", "3h"))
    first.refresh_from_db()
    assert (first.status, first.folder.exists(), second.folder.exists()) == ("discarded", False, True)
    assert len(list(source.folder.glob("models/*"))) == 3
