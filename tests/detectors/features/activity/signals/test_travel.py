from tests.detectors.features.activity.office import SYDNEY, Scan, does


def test_two_continents_within_hours_are_flagged_with_both_lines():
    scan = Scan(does("u0", "read", 21, 22), does("u0", "read", 22, 1, **SYDNEY))
    reason = scan.reasons("u0", 22, 1)["travel"]
    assert scan.is_flagged("u0", 22, 1)
    assert reason.text == "Moved from DE to AU, 16,100 km in 3 hours: faster than any flight"
    assert scan.lines(reason)["f:country"].to_list() == ["DE", "AU"]


def test_a_flight_is_no_impossible_travel():
    assert "travel" not in Scan(does("u0", "read", 26, 20, **SYDNEY)).reasons("u0", 26, 20)


def test_a_proxy_that_has_always_been_used_is_quiet():
    assert not Scan(*(does("u0", "read", day, 12, **SYDNEY) for day in range(28) if day % 7 < 5)).alarms()
