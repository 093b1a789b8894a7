import polars as pl

from tests.detectors.features.activity.office import Scan, at, does, office


def test_a_first_country_is_flagged_and_leads_to_its_own_lines():
    scan = Scan(does("u0", "read", 22, times=2, country="KP"))
    reason = scan.reasons("u0", 22)["new value"]
    assert scan.is_flagged("u0", 22)
    assert reason.text.startswith("First use of country “KP” in 1")
    assert reason.text.endswith("active hours; nobody else has used it")
    assert scan.lines(reason)["f:country"].to_list() == ["KP", "KP"]


def test_a_host_that_peers_use_is_less_strange_than_one_that_only_others_use():
    users = {"team-server": (2, 4, 6, 8), "other-server": (1, 3, 5, 7)}
    habits = [does(f"u{n}", "download", day, host=host) for host in users for n in users[host] for day in range(4)]
    visits = does("u0", "read", 22, host="team-server"), does("u10", "read", 22, host="other-server")
    scan = Scan(*habits, *visits)
    assert scan.raw("u10", 22) > scan.raw("u0", 22) + 0.2


def test_a_new_host_says_little_of_someone_who_visits_new_hosts_daily():
    rounds = [does("u2", "read", day, hour, host=f"pc-{day}-{hour}") for day in range(23) for hour in (10, 14)]
    scan = Scan(*rounds, does("u0", "read", 22, host="pc-new"))
    assert scan.raw("u0", 22) > scan.raw("u2", 22) + 1.5


def test_a_new_network_stands_out_where_addresses_change_daily():
    leased = office().with_columns(pl.format("10.0.0.{}", pl.col("time").dt.day()).alias("f:address"))
    scan = Scan(does("u0", "read", 22, address="198.51.100.7"), base=leased)
    reason = scan.reasons("u0", 22)["new value"]
    assert "network “198.51.100.0/24”" in reason.text
    assert scan.lines(reason)["f:address"].to_list() == ["198.51.100.7"]


def test_a_first_action_is_named():
    assert "First use of action “grant”" in Scan(does("u0", "grant", 22)).reasons("u0", 22)["new action"].text


def test_a_blank_is_no_new_value():
    blank = does("u0", "read", 22, host=None, country=None, address=None, bytes=None, latitude=None)
    assert Scan(blank).reasons("u0", 22).keys() <= {"ordinary"}


def test_a_failed_attempt_does_not_make_its_country_familiar():
    knocks = [does("u0", "login", day, failed=True, country="KP") for day in range(22)]
    assert (
        "First use of country"
        in Scan(*knocks, does("u0", "read", 22, country="KP")).reasons("u0", 22)["new value"].text
    )


def test_a_new_laptop_is_old_news_by_the_next_day():
    replaced = (pl.col("entity") == "u0") & (pl.col("time") >= at(21))
    scan = Scan(base=office().with_columns(pl.when(replaced).then(pl.lit("new")).otherwise("f:host").alias("f:host")))
    assert "new value" in scan.reasons("u0", 21, 9)
    assert scan.items.filter(pl.col("entity") == "u0", pl.col("start") >= at(22))["raw"].max() < 3


def test_a_newcomers_first_days_are_quiet_even_on_the_night_shift():
    shifts = office(seed=1).filter(pl.col("entity") == "u1", pl.col("time") >= at(14))
    own = {
        "entity": pl.lit("new"),
        "f:host": pl.lit("pc-new"),
        "f:address": pl.lit("10.9.9.9"),
        "f:country": pl.lit("PT"),
    }
    assert not Scan(shifts.with_columns(pl.col("time").dt.offset_by("12h"), **own)).alarms()
