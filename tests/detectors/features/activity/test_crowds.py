import polars as pl
import pytest

from tests.detectors.features.activity.office import Scan, at, does, office

EVERYONE = [f"u{number}" for number in range(12)]


def from_day_21(column, value):
    return office().with_columns(pl.when(pl.col("time") >= at(21)).then(value).otherwise(column).alias(column))


CHANGES = {
    "one new proxy": lambda: from_day_21("f:address", pl.lit("192.0.2.1")),
    "a new laptop each": lambda: from_day_21("f:host", "new-" + pl.col("f:host")),
    "renamed actions": lambda: from_day_21("action", pl.col("action") + " v2"),
    "a client that logs twenty times as much": lambda: from_day_21(
        "weight", pl.col("weight") * pl.when("failed").then(pl.lit(1, pl.UInt32)).otherwise(20)
    ),
    "a night of stocktaking": lambda: pl.concat([office(), *(does(user, "download", 21, 2) for user in EVERYONE)]),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_that_reaches_everyone_is_one_notice_and_no_alarm(change):
    scan = Scan(base=CHANGES[change]())
    assert not scan.alarms()
    assert [notice.start.date() for notice in scan.model.features.notices(scan.items)] == [at(21).date()]
    assert len(scan.model.notes) == 1
    assert "changed in the same way at once" in scan.model.notes[0]


def test_a_change_for_everyone_does_not_hide_one_entitys_own():
    scan = Scan(does("u0", "download", 22, times=90), base=CHANGES["one new proxy"]())
    assert scan.alarms() == {"u0"}


def test_one_intruder_in_three_accounts_is_no_crowd():
    scan = Scan(*(does(user, "read", 22, country="KP", host="kali") for user in EVERYONE[:3]))
    assert scan.alarms() == set(EVERYONE[:3])
