import polars as pl

from tests.detectors.features.activity.office import Scan, does, office


def test_a_burst_is_flagged_and_leads_to_its_own_lines():
    scan = Scan(does("u0", "password_reset", 2), does("u0", "password_reset", 22, times=14))
    reason = scan.reasons("u0", 22)["burst"]
    assert scan.is_flagged("u0", 22)
    assert reason.text == "14 password resets in an hour; usually 0 to 2"
    assert reason.feature == "password_reset"
    assert scan.lines(reason)["action"].to_list() == ["password_reset"] * 14


def test_a_count_is_judged_against_the_entitys_own_past():
    busy = [does("u0", "export", day, times=40) for day in range(23)]
    quiet = [does("u2", "export", day) for day in range(22)]
    scan = Scan(*busy, *quiet, does("u2", "export", 22, times=40))
    assert scan.is_flagged("u2", 22)
    assert "u0" not in scan.alarms()


def test_an_entity_without_a_past_is_judged_against_everyone():
    scan = Scan(does("stranger", "download", 22, times=90))
    assert scan.is_flagged("stranger", 22)
    assert scan.reasons("stranger", 22)["burst"].text.startswith("90 downloads in an hour; others usually have ")


def test_a_repeated_line_counts_as_often_as_it_says():
    scan = Scan(does("u0", "login", 22, failed=True, weight=60))
    assert scan.reasons("u0", 22)["failures"].text.startswith("60 failed logins from 10.0.0.165 in an hour; usually ")


def test_a_large_transfer_in_one_event_is_flagged():
    scan = Scan(does("u0", "download", 22, bytes=4.2e9))
    assert scan.is_flagged("u0", 22)
    assert scan.reasons("u0", 22)["volume"].text.startswith("4.2 GB in an hour; usually ")


def test_many_different_hosts_in_one_hour_are_named():
    visits = [does("u0", "read", 22, host=f"pc-u{number}") for number in range(12)]
    assert Scan(*visits).reasons("u0", 22)["variety"].text.startswith("12 different hosts in an hour; usually 1")


def test_a_drop_in_activity_is_quiet():
    slack = (pl.col("entity") == "u0") & (pl.col("time").dt.day() > 16) & (pl.int_range(pl.len()) % 15 > 0)
    assert not Scan(base=office().filter(~slack)).alarms()


def test_a_service_account_is_quiet_from_its_first_hour_until_it_changes():
    hourly = [does("svc", "sync", day, hour, weight=300) for day in range(28) for hour in range(0, 24, 2)]
    nightly = [does("svc", "sync", day, 3, weight=5000, bytes=9e9) for day in range(28)]
    weekly = [does("svc", "download", day, 5, weight=400) for day in range(6, 28, 7)]
    scan = Scan(*hourly, *nightly, *weekly, does("svc", "sync", 22, 10, weight=900_000))
    assert scan.flagged.filter(entity="svc")["start"].to_list() == scan.item("svc", 22)["start"].to_list()


def test_a_reason_invents_no_figure_for_others_who_never_did_it():
    reason = Scan(does("stranger", "export", 22, times=90)).reasons("stranger", 22)["burst"]
    assert reason.text == "90 exports in an hour; hardly anyone else has any"
