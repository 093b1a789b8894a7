import polars as pl
import pytest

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


@pytest.mark.parametrize("window", ["90m", "6h", "1d"])
def test_a_long_window_does_not_hide_its_night(window):
    scan = Scan(does("u0", "read", 22, 1.2, times=3), window=window)
    reason = scan.reasons("u0", 22, 0)["odd hour"]
    assert scan.items.top_k(1, by="raw").equals(scan.item("u0", 22, 0))
    assert reason.text.startswith("3 events at 01:00 UTC; usually active 09:00 to 1")
    assert scan.lines(reason).height == 3


def test_someone_who_often_works_late_is_less_strange_at_another_hour_of_the_night():
    evenings = [does("u2", "read", day, 20 + day % 3) for day in (0, 1, 2, 3, 4, 7, 8, 9, 10, 11)]
    scan = Scan(*evenings, does("u2", "read", 22, 3), does("u0", "read", 22, 3))
    assert scan.raw("u0", 22, 3) > scan.raw("u2", 22, 3) + 1


def test_one_account_that_never_sleeps_does_not_open_the_night_to_its_peers():
    robot = [does("robot", "read", day, hour) for day in range(28) for hour in range(24)]
    assert Scan(*robot, does("u0", "read", 22, 3), base=office(4)).is_flagged("u0", 22, 3)
