import polars as pl

from tests.detectors.features.activity.office import Scan, at, office


def test_an_account_that_wakes_after_months_is_flagged():
    away = (pl.col("entity") == "u0") & pl.col("time").is_between(at(12), at(84))
    scan = Scan(base=office(6, 91).filter(~away))
    assert scan.is_flagged("u0", 84, 9)
    assert scan.reasons("u0", 84, 9)["dormant"].text == "Active again after 73 days of silence"


def test_a_gap_in_the_whole_log_wakes_nobody():
    scan = Scan(base=office(4, 91).filter(~pl.col("time").is_between(at(12), at(84))))
    assert not scan.alarms()
