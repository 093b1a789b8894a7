import polars as pl

from tests.detectors.features.activity.office import Scan, at, does, office


def test_night_work_is_flagged_with_the_usual_hours():
    scan = Scan(does("u0", "read", 22, 3, times=3))
    assert scan.is_flagged("u0", 22, 3)
    assert scan.reasons("u0", 22, 3)["odd hour"].text == "3 events at 03:00 UTC; usually active 09:00 to 17:00"


def test_hours_are_told_in_the_sources_zone():
    scan = Scan(does("u0", "read", 22, 3), timezone="Asia/Tokyo")
    assert scan.reasons("u0", 22, 3)["odd hour"].text == "1 event at 12:00 JST; usually active 18:00 to 02:00"


def test_weekend_work_is_named():
    reason = Scan(does("u0", "read", 20)).reasons("u0", 20)["odd day"]
    assert reason.text == "1 event on a Sunday; usually active Monday to Friday"


def test_a_clock_change_is_quiet_even_if_the_zone_is_not_known():
    time = pl.col("time")
    scan = Scan(base=office().with_columns(pl.when(time >= at(21)).then(time.dt.offset_by("-1h")).otherwise(time)))
    assert not scan.alarms()
    assert not scan.model.notes


def test_a_failed_attempt_at_night_is_not_the_owners_night_work():
    assert "odd hour" not in Scan(does("u0", "login", 22, 3, failed=True)).reasons("u0", 22, 3)
